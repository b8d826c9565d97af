#ifndef OBJECTS_CONVERT_INPLACE_REMOTES_H
#define OBJECTS_CONVERT_INPLACE_REMOTES_H

#include "objects/convert/job.h"

/* Warns of each remote that git can no longer reach, with the commands that mend it. */
MUST_CHECK int advise_on_remotes(struct convert_report *report, const struct job *job,
				 bool is_submodule, struct vcs_error *err);

#endif
