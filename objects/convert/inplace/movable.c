#include "objects/convert/inplace/swap.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "objects/repo/work_trees.h"

/* A rename between mounts fails as such even if its source is missing, bind mounts included. */
static bool on_same_mount(const char *dir, const char *other)
{
	struct path from, to;

	return path_join(&from, dir, ".vcs-no-such-file", NULL) ||
	       path_join(&to, other, ".vcs-no-such-file", NULL) || !rename(from.text, to.text) ||
	       errno != EXDEV;
}

static int check_movable(const struct repo_set *repos, const char *dir, const char *part,
			 struct vcs_error *err)
{
	struct path path;
	struct stat info;
	int rc = path_join(&path, dir, part, err);

	if (rc || lstat(path.text, &info))
		return rc;
	if (S_ISLNK(info.st_mode) && !part_is_head(part))
		return error_set(
			err, VCS_EUNSUPPORTED,
			"%s is a symbolic link, and other repositories may share what it leads to; put that in its place, or convert to a copy",
			path.text);
	if (!S_ISDIR(info.st_mode))
		return 0;
	if (!on_same_mount(path.text, repos->dir))
		return error_set(
			err, VCS_EUNSUPPORTED,
			"%s is on another file system than %s; move it there, or convert to a copy",
			path.text, repos->dir);
	return access(path.text, W_OK) ? error_from_errno(err, "cannot change %s", path.text) : 0;
}

int swap_check_movable(const struct repo_set *repos, const struct member *member,
		       struct vcs_error *err)
{
	static const char *const holders[] = { "config",       "objects", "objects/info",
					       "objects/pack", "refs",	  "vcs" };
	struct string_list paths = { 0 };
	int rc = check_movable(repos, repos->dir, member->name, err);

	if (!rc)
		rc = work_tree_prefixes(&paths, member->dir, err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(holders); i++)
		rc = string_list_add(&paths, holders[i], err);
	if (!rc)
		rc = parts_list(&paths, member->dir, err);
	for (size_t i = 0; !rc && i < paths.count; i++)
		rc = check_movable(repos, member->dir, paths.items[i], err);
	string_list_release(&paths);
	return rc;
}
