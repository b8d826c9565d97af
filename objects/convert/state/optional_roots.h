#ifndef OBJECTS_CONVERT_STATE_OPTIONAL_ROOTS_H
#define OBJECTS_CONVERT_STATE_OPTIONAL_ROOTS_H

/* Roots whose objects may be gone, such as those of a reflog. */

#include "objects/convert/job.h"

/* Set @job and zero the rest. */
struct roots {
	struct job *job;
	struct oid_set seen;
	struct pipeline_root *optional; /* those whose objects exist */
	size_t optional_count;
	size_t optional_capacity;
	size_t first_optional; /* among the job's roots, once they are there */
	struct string_list labels;
};

/* Takes @label over, as string_list_adopt() does; *@out lives as long as @roots. */
MUST_CHECK int roots_keep_label(const char **out, struct roots *roots, char *label,
				struct vcs_error *err);
/* @label is borrowed. */
MUST_CHECK int roots_add_optional(struct roots *roots, const struct vcs_oid *id, const char *label,
				  struct vcs_error *err);
/* Hands the optional roots to the job, in one run. */
MUST_CHECK int roots_finish(struct roots *roots, struct vcs_error *err);
/* Whether @job, which failed, meets no damage without the optional roots. It runs it again. */
bool roots_only_optional_are_damaged(const struct roots *roots, const struct job *job);
void roots_release(struct roots *roots);

/* After the job has run: the new id of @id, or @id padded if its object is gone. */
struct vcs_oid find_id_or_pad(const struct job *job, const struct vcs_oid *id);

#endif
