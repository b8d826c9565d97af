#ifndef OBJECTS_WORKTREE_CHECKOUT_WALKER_H
#define OBJECTS_WORKTREE_CHECKOUT_WALKER_H

/*
 * The only way that checkout reaches a file: one directory at a time from the top of the work
 * tree, through no symbolic link and never into the repository, whatever that is called.
 */

#include "objects/worktree/worktree.h"

/* Threads may share it. */
struct fence {
	int top_fd;
	struct stat forbidden[3]; /* the git, common and objects directories */
};

MUST_CHECK int fence_init(struct fence *out, const struct worktree *tree, struct vcs_error *err);

/* Fails with VCS_ECORRUPT unless @path may be given to a walker and created with @mode. */
MUST_CHECK int path_check_safe(struct span path, uint32_t mode, struct vcs_error *err);

/* For one thread; set @fence and zero the rest. It is quickest when paths come sorted. */
struct walker {
	const struct fence *fence;
	struct buffer dir; /* the open directory with its slash; empty at the top */
	int fd;
};

struct place {
	int dir_fd;	  /* borrowed until the next call; -1 if there is no such directory */
	const char *name; /* within it */
	/* If not empty, the leading part of the path that is there but is no directory. */
	struct span blocker;
};

/* Opens the directory that holds @path. With @create it is made, and a blocker is an error. */
MUST_CHECK int walker_find(struct place *out, struct walker *walker, const char *path, bool create,
			   struct vcs_error *err);
/* As walker_find(), and what is there; @info->st_mode is 0 if nothing is. */
MUST_CHECK int walker_stat(struct stat *info, struct place *out, struct walker *walker,
			   const char *path, struct vcs_error *err);
void walker_release(struct walker *walker);

#endif
