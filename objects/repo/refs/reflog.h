#ifndef OBJECTS_REPO_REFS_REFLOG_H
#define OBJECTS_REPO_REFS_REFLOG_H

/* The past values of refs, whichever format stores them. */

#include "objects/repo/refs/refs.h"

struct reflog_entry {
	struct vcs_oid old_id; /* zero where the ref was created; likewise @new_id */
	struct vcs_oid new_id;
	char *who;	       /* "Name <email> 1600000000 +0000" */
	char *message;	       /* without a final newline; NULL if there is none */
	uint64_t update_index; /* in a reftable; otherwise 0 */
};

/* Oldest first. A log may exist and be empty. */
struct reflog {
	char *name;
	struct reflog_entry *entries;
	size_t count;
	size_t capacity;
};

/* Owns its logs, sorted by name; zero-initialise. */
struct reflog_list {
	struct reflog *logs;
	size_t count;
	size_t capacity;
};

/* *@out is valid until the next log is added. */
MUST_CHECK int reflog_list_add(struct reflog **out, struct reflog_list *list, const char *name,
			       struct vcs_error *err);
/* Takes the strings of @entry over, also on failure. A NULL @who is a failed allocation. */
MUST_CHECK int reflog_adopt(struct reflog *log, struct reflog_entry entry, struct vcs_error *err);
void reflog_list_sort(struct reflog_list *list);
void reflog_list_release(struct reflog_list *list);

#endif
