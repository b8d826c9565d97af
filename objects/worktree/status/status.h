#ifndef OBJECTS_WORKTREE_STATUS_STATUS_H
#define OBJECTS_WORKTREE_STATUS_STATUS_H

/* How HEAD, the index and the work tree differ. */

#include "objects/worktree/worktree.h"

enum submodule_change {
	SUBMODULE_NEW_COMMITS = 1 << 0,
	SUBMODULE_MODIFIED = 1 << 1,
	SUBMODULE_UNTRACKED = 1 << 2,
};

enum status_side {
	SIDE_STAGED,   /* from HEAD to the index */
	SIDE_UNSTAGED, /* from the index to the work tree */
	SIDE_COUNT,
};

struct status_change {
	const char *path;
	const char *from;		 /* the source of a rename or copy, or NULL */
	const struct index_entry *head;	 /* or NULL */
	const struct index_entry *entry; /* or NULL */
	char codes[SIDE_COUNT];		 /* git's letters; a space for no change */
	bool in_conflict;
	uint8_t submodule; /* enum submodule_change */
};

enum untracked_mode {
	UNTRACKED_NO,
	UNTRACKED_NORMAL, /* a directory with nothing tracked stands for its files */
	UNTRACKED_ALL,
};

enum rename_mode {
	RENAMES_NO,
	RENAMES_FIND,
	RENAMES_AND_COPIES,
};

struct status_options {
	const struct pathspec *pathspec;
	enum untracked_mode untracked;
	enum rename_mode renames;
	/* Files are compared by likeness only up to its square in pairs; 0 is no limit. */
	int64_t rename_limit;
};

/* Zero-initialise. Paths are relative to the top of the work tree, and sorted. */
struct status {
	struct worktree tree;
	struct index head;
	bool unborn;
	struct status_change *changes;
	size_t count;
	size_t capacity;
	struct string_list untracked;
	struct string_list unreadable; /* directories that could not be searched for those */
};

/* Sets all but the pathspec as the config of @repo says. */
MUST_CHECK int status_options_read(struct status_options *out, const struct vcs_repo *repo,
				   struct vcs_error *err);
MUST_CHECK int status_collect(struct status *out, struct vcs_repo *repo,
			      const struct status_options *options, struct vcs_error *err);
/*
 * Saves the stat data that was found stale, unless GIT_OPTIONAL_LOCKS forbids it. That only speeds
 * up later commands, so a lock that is held, or any other failure, is passed over.
 */
void status_refresh_index(const struct status *status);
void status_release(struct status *status);

/* Marks the renames and copies on @side. The change of a renamed file may be left with no code. */
MUST_CHECK int status_find_renames(struct status *status, enum status_side side,
				   const struct status_options *options, struct vcs_error *err);

#endif
