#ifndef OBJECTS_CONVERT_INPLACE_LEFT_H
#define OBJECTS_CONVERT_INPLACE_LEFT_H

/* Submodules that keep their hash while their superproject is converted. */

#include "objects/convert/job.h"

/*
 * Appends the resolved common directory of each submodule of @common_dir that @options leave, by
 * name or by path, and those of its own submodules. A name that fits none is VCS_EINVALID.
 */
MUST_CHECK int left_submodules_find(struct string_list *out, const char *common_dir,
				    const struct convert_options *options, struct vcs_error *err);
/* Tells how to live with those that are checked out in the source of @job, which has run. */
MUST_CHECK int advise_on_left_submodules(struct convert_report *report, const struct job *job,
					 struct vcs_error *err);

#endif
