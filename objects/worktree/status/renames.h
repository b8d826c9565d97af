#ifndef OBJECTS_WORKTREE_STATUS_RENAMES_H
#define OBJECTS_WORKTREE_STATUS_RENAMES_H

#include "objects/worktree/status/status.h"

/* Marks the renames and copies on @side. The change of a renamed file may be left with no code. */
MUST_CHECK int status_find_renames(struct status *status, enum status_side side,
				   const struct status_options *options, struct vcs_error *err);

#endif
