#ifndef OBJECTS_WORKTREE_ADD_STAGE_H
#define OBJECTS_WORKTREE_ADD_STAGE_H

/* Updates the index from the work tree. */

#include "lib/parallel.h"
#include "objects/worktree/worktree.h"

enum stage_event {
	STAGE_ADDED,
	STAGE_REMOVED,
	STAGE_EMBEDDED,	  /* a nested repository became a gitlink; it is also reported as added */
	STAGE_IGNORED,	  /* the pathspec names it outright, but it is ignored and was left out */
	STAGE_UNREADABLE, /* a directory that may not be listed, and was passed over */
};

struct stage_options {
	struct pathspec *pathspec;
	bool tracked_only;
	bool with_ignored;
	bool dry_run;			 /* store no object, so the index must not be saved */
	const struct progress *progress; /* may be NULL */
	/* May be NULL. Called in git's order, once all objects are stored. */
	void (*report)(void *context, enum stage_event event, const char *path);
	void *context;
};

/* Stores the blobs and changes @tree's index in memory. VCS_ENOTFOUND if a path names nothing. */
MUST_CHECK int stage_changes(struct worktree *tree, const struct stage_options *options,
			     struct vcs_error *err);

#endif
