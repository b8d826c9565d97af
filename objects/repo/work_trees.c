#include "objects/repo/work_trees.h"

int work_tree_prefixes(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	struct string_list ids = { 0 };
	struct path dir, head;
	int rc = string_list_add(out, "", err);

	if (!rc)
		rc = path_join(&dir, common_dir, "worktrees", err);
	if (!rc)
		rc = dir_list_optional(&ids, dir.text, err);
	for (size_t i = 0; !rc && i < ids.count; i++) {
		rc = path_format(&head, err, "%s/%s/HEAD", dir.text, ids.items[i]);
		if (!rc && path_exists(head.text))
			rc = string_list_adopt(out, string_format("worktrees/%s/", ids.items[i]),
					       err);
	}
	string_list_release(&ids);
	return rc;
}

int work_tree_git_dir(struct path *out, const char *common_dir, const char *prefix,
		      struct vcs_error *err)
{
	int rc = path_format(out, err, "%s/%s", common_dir, prefix);

	if (!rc)
		out->text[strlen(out->text) - 1] = '\0';
	return rc;
}

int work_tree_git_dirs(struct string_list *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct string_list prefixes = { 0 };
	struct path dir;
	int rc = string_list_add(out, repo->common_dir, err);

	if (!rc)
		rc = work_tree_prefixes(&prefixes, repo->common_dir, err);
	for (size_t i = 1; !rc && i < prefixes.count; i++) {
		rc = work_tree_git_dir(&dir, repo->common_dir, prefixes.items[i], err);
		if (!rc)
			rc = string_list_add(out, dir.text, err);
	}
	string_list_release(&prefixes);
	return rc;
}

const char *path_in_work_tree(const char *path)
{
	const char *slash = string_starts_with(path, "worktrees/") ?
				    strchr(path + strlen("worktrees/"), '/') :
				    NULL;

	return slash ? slash + 1 : path;
}
