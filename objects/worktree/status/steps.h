#ifndef OBJECTS_WORKTREE_STATUS_STEPS_H
#define OBJECTS_WORKTREE_STATUS_STEPS_H

/* What status_collect() does, in order. A step may leave a change that has no code. */

#include "objects/worktree/status/status.h"

/* @status->tree is open. A submodule that is checked out gets a change even if its HEAD is right.
 */
MUST_CHECK int status_find_changes(struct status *status, const struct status_options *options,
				   struct vcs_error *err);
MUST_CHECK int status_look_into_submodules(struct status *status,
					   const struct status_options *options,
					   struct vcs_error *err);
MUST_CHECK int status_find_renames(struct status *status, enum status_side side,
				   const struct status_options *options, struct vcs_error *err);

static inline bool change_is_empty(const struct status_change *change)
{
	return change->codes[SIDE_STAGED] == ' ' && change->codes[SIDE_UNSTAGED] == ' ';
}

/* Whether it is a submodule in the index, whose directory is a repository. */
bool status_is_submodule(const struct status *status, const struct status_change *change);

#endif
