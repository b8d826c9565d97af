#ifndef OBJECTS_REPO_CREATE_H
#define OBJECTS_REPO_CREATE_H

#include "objects/repo/repo.h"

struct repo_layout {
	const struct vcs_hash *hash;
	bool bare;
	/* That HEAD names, without "refs/heads/"; NULL for the user's default. */
	const char *branch;
	enum ref_format ref_format;
	/* Each of these may be NULL. */
	const char *work_tree;	 /* for core.worktree */
	const char *shared;	 /* for core.sharedRepository */
	const char *base_config; /* a file, if it is there, for the config to start from */
};

/*
 * Makes @git_dir, which may exist, an empty repository; all of it is synced. A repository that is
 * already there keeps its HEAD, contents and settings; under another hash it is VCS_ECONFLICT.
 */
MUST_CHECK int repo_create(const char *git_dir, const struct repo_layout *layout,
			   struct vcs_error *err);

/*
 * repo_create() as `git init` would do it for this user: with their default ref format, their
 * template and their core.sharedRepository.
 */
MUST_CHECK int repo_init(const char *git_dir, const struct repo_layout *layout,
			 struct vcs_error *err);

#endif
