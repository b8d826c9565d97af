#include "objects/repo/refs/location.h"

#include "objects/repo/refs/name.h"

int refs_work_tree_dir(struct path *out, const struct vcs_repo *repo, const char *git_dir,
		       struct vcs_error *err)
{
	if (!repo->refs_dir)
		return path_format(out, err, "%s", git_dir);
	if (!strcmp(git_dir, repo->common_dir))
		return path_format(out, err, "%s", repo->refs_dir);
	return path_format(out, err, "%s/worktrees%s", repo->refs_dir, strrchr(git_dir, '/'));
}

int refs_dir_of(struct path *out, const char **name, const struct vcs_repo *repo,
		struct vcs_error *err)
{
	struct span work_tree;
	const char *ref;

	if (refname_split_worktree(&work_tree, &ref, *name)) {
		*name = ref;
		work_tree.size -= work_tree.size != 0; /* its slash */
		return path_format(out, err, "%s%s%.*s",
				   refname_is_pseudoref(ref) ? repo->common_dir :
							       refs_common_dir(repo),
				   work_tree.size ? "/" : "", SPAN_ARG(work_tree));
	}
	if (refname_is_pseudoref(*name))
		return path_format(out, err, "%s", repo->git_dir);
	return refs_work_tree_dir(
		out, repo, refname_is_per_worktree(*name) ? repo->git_dir : repo->common_dir, err);
}
