#ifndef OBJECTS_WORKTREE_ADD_NAMED_H
#define OBJECTS_WORKTREE_ADD_NAMED_H

/* What became of the paths that the user named. */

#include "objects/worktree/add/stage.h"

/* Fails for the first item that matches neither the index nor @untracked, unless git lets it by. */
MUST_CHECK int named_check_found(const struct worktree *tree, const struct stage_options *options,
				 const struct string_list *untracked, struct vcs_error *err);
/* Reports those of the sorted @ignored that an item spells out, or leads through. */
void named_report_ignored(const struct stage_options *options, const struct string_list *ignored);

#endif
