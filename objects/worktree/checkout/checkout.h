#ifndef OBJECTS_WORKTREE_CHECKOUT_CHECKOUT_H
#define OBJECTS_WORKTREE_CHECKOUT_CHECKOUT_H

/*
 * Brings files from the repository into the work tree. Everything that can be checked is, before
 * anything changes. If writing fails even so, the index says what was done.
 */

#include "objects/worktree/checkout/head.h"
#include "objects/worktree/pathspec.h"

/* Zero-initialise. The lists are sorted. */
struct checkout_report {
	/* What is in the way, when a call fails with VCS_ECONFLICT. */
	struct string_list changed;
	struct string_list untracked;

	struct string_list carried; /* local changes kept: a status letter, then the path */
	size_t written;
};

void checkout_report_release(struct checkout_report *report);

/* Makes @move, carrying local changes along as git does; @force discards them instead. */
MUST_CHECK int checkout_switch(struct checkout_report *report, struct vcs_repo *repo,
			       const struct head_move *move, bool force, struct vcs_error *err);
/* Fails where that would without @force, and changes nothing. */
MUST_CHECK int checkout_check_switch(struct checkout_report *report, struct vcs_repo *repo,
				     const struct head_move *move, struct vcs_error *err);

/*
 * Restores what @pathspec matches from the tree @source, or for NULL from the index. Changes to
 * those paths are discarded; whatever else is in their way only with @force.
 */
MUST_CHECK int checkout_paths(struct checkout_report *report, struct vcs_repo *repo,
			      const struct vcs_oid *source, struct pathspec *pathspec, bool force,
			      struct vcs_error *err);

#endif
