#ifndef OBJECTS_WORKTREE_STATUS_BRANCH_H
#define OBJECTS_WORKTREE_STATUS_BRANCH_H

/* Where HEAD is, and how that stands to its upstream. */

#include "objects/repo/repo.h"

/* Zero-initialise. Names are short, as "main" and "origin/main". */
struct branch_status {
	char *name;	    /* NULL if HEAD is detached */
	struct vcs_oid tip; /* zero if it is unborn */
	char *upstream;	    /* NULL if there is none */
	bool upstream_is_gone;
	size_t ahead;
	size_t behind;
	const char *operation; /* one that git has left unfinished, as "merge"; or NULL */
};

MUST_CHECK int branch_status_read(struct branch_status *out, struct vcs_repo *repo,
				  struct vcs_error *err);
void branch_status_release(struct branch_status *branch);

#endif
