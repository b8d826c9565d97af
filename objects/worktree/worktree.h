#ifndef OBJECTS_WORKTREE_WORKTREE_H
#define OBJECTS_WORKTREE_WORKTREE_H

/* A work tree with its index. Paths are relative to its top. */

#include <sys/stat.h>

#include "objects/repo/caseless.h"
#include "objects/repo/index/index.h"
#include "objects/repo/intake/shelter.h"
#include "objects/worktree/pathspec.h"

/* Zero-initialise. */
struct worktree {
	struct vcs_repo *repo;
	int top_fd;
	struct index index;
	struct newfile lock;
	struct shelter shelter; /* for the objects that are made from it */
	unsigned threads;
	bool trusts_modes; /* core.fileMode */
	bool has_symlinks; /* core.symlinks */
	bool trusts_ctime;
	bool ignores_case;
	/* Set by worktree_compare() if it brought stat data up to date, which is worth saving. */
	bool refreshed;
	bool files_written; /* for the post-index-change hook to be told */
};

/* Reads the index, or GIT_INDEX_FILE, under its lock if @lock. A sparse index is refused. */
MUST_CHECK int worktree_open(struct worktree *tree, struct vcs_repo *repo, bool lock,
			     unsigned threads, struct vcs_error *err);
/* The same for reading a submodule, in which the environment has no say. */
MUST_CHECK int worktree_open_nested(struct worktree *tree, struct vcs_repo *repo,
				    struct vcs_error *err);
/* Replaces the index file and gives up the lock. Entries just made should be INDEX_UP_TO_DATE. */
MUST_CHECK int worktree_save_index(struct worktree *tree, struct vcs_error *err);
void worktree_release(struct worktree *tree);

/* Adds the paths of the index, and sorts them; without core.ignoreCase, none. */
MUST_CHECK int worktree_caseless_paths(struct caseless_set *out, const struct worktree *tree,
				       struct vcs_error *err);
/* Fails if a file at @path would take the place of another among @paths. */
MUST_CHECK int worktree_check_clash(const struct caseless_set *paths, struct span path,
				    struct vcs_error *err);

struct index_stat index_stat_from(const struct stat *info);
/* The mode to record for a file or link; @entry is what the index has there, or NULL. */
uint32_t worktree_mode(const struct worktree *tree, const struct stat *info,
		       const struct index_entry *entry);
/* Replaces @out with the contents of a regular file, or the target of a symbolic link. */
MUST_CHECK int worktree_read(struct buffer *out, const struct worktree *tree, const char *path,
			     const struct stat *info, struct vcs_error *err);
/* Whether the directory @path has a valid ".git" of its own. */
bool worktree_is_repository(const struct worktree *tree, const char *path);
/* The commit checked out there; VCS_ENOTFOUND if it has none yet. */
MUST_CHECK int worktree_submodule_head(struct vcs_oid *out, const struct worktree *tree,
				       const char *path, struct vcs_error *err);

enum file_state {
	FILE_CLEAN, /* or not looked at */
	FILE_MODIFIED,
	FILE_TYPE_CHANGED,
	FILE_DELETED, /* or in its place is a directory, or it lies beyond a symbolic link */
};

/*
 * Sets an enum file_state in *@states, for free(), for each entry of the index, on all threads.
 * Only entries that @pathspec matches are looked at, and not those marked skip-worktree or
 * assume-valid. One that is in conflict or only intended is never clean.
 */
MUST_CHECK int worktree_compare(uint8_t **states, struct worktree *tree,
				const struct pathspec *pathspec, struct vcs_error *err);

struct untracked_options {
	const struct pathspec *pathspec;
	bool whole_directories; /* list a directory with nothing tracked as "dir/" */
	bool with_ignored;	/* treat ignored files as any others */
	/* If given, it gets the directories that may not be listed, which are then no error. */
	struct string_list *unreadable;
};

/*
 * Appends the files and links that the index lacks, sorted as git sorts them. A nested repository
 * is listed as "dir/". @ignored, if given, gets the matching paths that were passed over.
 */
MUST_CHECK int worktree_untracked(struct string_list *out, struct string_list *ignored,
				  const struct worktree *tree,
				  const struct untracked_options *options, struct vcs_error *err);

#endif
