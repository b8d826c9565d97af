#ifndef OBJECTS_REPO_WORK_TREES_H
#define OBJECTS_REPO_WORK_TREES_H

/* The main work tree and the linked ones, by their git directories. */

#include "lib/file.h"
#include "objects/repo/repo.h"

/* Appends what goes before each one's own paths in @common_dir: "", then "worktrees/ID/". */
MUST_CHECK int work_tree_prefixes(struct string_list *out, const char *common_dir,
				  struct vcs_error *err);
/* The git directory of the work tree at @prefix, without a final slash. */
MUST_CHECK int work_tree_git_dir(struct path *out, const char *common_dir, const char *prefix,
				 struct vcs_error *err);
/* Appends the common directory, then the git directory of each linked one. */
MUST_CHECK int work_tree_git_dirs(struct string_list *out, const struct vcs_repo *repo,
				  struct vcs_error *err);
/* What follows "worktrees/ID/" in @path, or all of it. */
const char *path_in_work_tree(const char *path);

#endif
