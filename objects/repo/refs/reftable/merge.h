#ifndef OBJECTS_REPO_REFS_REFTABLE_MERGE_H
#define OBJECTS_REPO_REFS_REFTABLE_MERGE_H

/* Reads several tables as one: for each key, the record of the newest table that has it. */

#include "objects/repo/refs/reftable/scan.h"

/* Set the first members and zero the rest. */
struct reftable_merge {
	const struct reftable *tables; /* oldest first */
	size_t count;
	bool keep_deletions;

	const struct reftable_record *record; /* valid until the next move; NULL at the end */
	const struct reftable *source;	      /* of @record */

	struct reftable_scan *scans;
	size_t *heap; /* of the scans that are not done; the lowest key, then the newest, on top */
	size_t heap_size;
	struct buffer passed_key;
	struct codec codec;
};

/* Moves to the first record of @section whose key is not below @key. May be called again. */
MUST_CHECK int reftable_merge_seek(struct reftable_merge *merge, enum reftable_section section,
				   struct span key, struct vcs_error *err);
MUST_CHECK int reftable_merge_next(struct reftable_merge *merge, struct vcs_error *err);
void reftable_merge_release(struct reftable_merge *merge);

/* In the logs: whether the current record belongs to the ref @name. */
static inline bool reftable_merge_is_in_log(const struct reftable_merge *merge, const char *name)
{
	return merge->record && !strcmp(reftable_log_name(merge->record), name);
}

/* Sets all but the name of the ref @name, or gives VCS_ENOTFOUND and no message. */
MUST_CHECK int reftable_merge_find_ref(struct ref *out, struct reftable_merge *merge,
				       const char *name, struct vcs_error *err);

#endif
