#ifndef OBJECTS_CONVERT_PRESERVE_TRANSFER_H
#define OBJECTS_CONVERT_PRESERVE_TRANSFER_H

/* One run over a source's files. For objects/convert/preserve/ alone. */

#include "objects/convert/preserve/entry.h"
#include "objects/convert/preserve/relocate.h"
#include "objects/convert/report.h"
#include "objects/repo/repo.h"

struct transfer {
	struct convert_report *report;
	const struct vcs_repo *source;
	struct relocation move;
	const char *dir; /* where the copy is now */
	bool dry_run;
	bool is_new;

	struct string_list names;
	struct preserve_record earlier;
	struct preserve_record record;
	struct string_list barred;  /* directories that the copy has something else for */
	struct string_list touched; /* directories to sync */
	struct string_list pinned;  /* by the file last looked at; see struct relocation */
};

/* The source's @name as the copy should have it. */
MUST_CHECK int transfer_find_wanted(struct file_entry *out, struct transfer *self, const char *name,
				    struct vcs_error *err);
/* Writes @path, unless this is a dry run, and counts it. */
MUST_CHECK int transfer_put(struct transfer *self, const char *path, struct file_entry *model,
			    struct vcs_error *err);
/* Has the directory of @path synced later. */
MUST_CHECK int transfer_note_change(struct transfer *self, const char *path, struct vcs_error *err);
/* @key is empty for a whole file. */
MUST_CHECK int transfer_warn_of_clash(struct transfer *self, const char *name, const char *key,
				      struct vcs_error *err);

/* Removes what the earlier record has and the sorted @names lack. */
MUST_CHECK int transfer_drop_files(struct transfer *self, struct vcs_error *err);
MUST_CHECK int transfer_file(struct transfer *self, const char *name, struct vcs_error *err);
MUST_CHECK int transfer_large_file(struct transfer *self, const char *name, struct vcs_error *err);
MUST_CHECK int transfer_config(struct transfer *self, struct vcs_error *err);

#endif
