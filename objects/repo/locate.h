#ifndef OBJECTS_REPO_LOCATE_H
#define OBJECTS_REPO_LOCATE_H

/* Finds a repository's directories, before its config is read. */

#include "lib/file.h"
#include "objects/repo/config/config.h"

/* Paths are absolute and without symbolic links; an empty one is not set. */
struct repo_location {
	struct path git_dir;
	struct path common_dir;
	struct path git_file;	 /* the ".git" file that led here */
	struct path work_tree;	 /* what it is unless the config or GIT_WORK_TREE says otherwise */
	struct path current_dir; /* set by discovery alone */
	bool named_by_environment;
	bool found_bare; /* discovery came upon the git directory itself, not upon a ".git" */
};

/* See repo_open() and repo_discover(). */
MUST_CHECK int repo_locate_at(struct repo_location *out, const char *path, struct vcs_error *err);
MUST_CHECK int repo_locate_around(struct repo_location *out, struct vcs_error *err);

/* What follows @dir and its slash in @path: "" for @dir itself, NULL if @path is elsewhere. */
const char *path_within(const char *path, const char *dir);

/* git's rule: the user owns the repository, names it in GIT_DIR or lists it in safe.directory. */
bool repo_is_trusted(const struct repo_location *at, const struct config *config);
/* Fails if safe.bareRepository forbids using a repository that discovery found at @at. */
MUST_CHECK int repo_check_bare_allowed(const struct repo_location *at, struct vcs_error *err);

#endif
