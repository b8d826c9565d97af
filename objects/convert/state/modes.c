#include "objects/convert/state/modes.h"

#include <sys/stat.h>

#include "lib/file.h"
#include "objects/convert/state/state.h"

#define PERMISSION_BITS 07777

static bool stat_like(struct stat *out, const char *path, const struct stat *like)
{
	return !stat(path, out) && S_ISDIR(out->st_mode) == S_ISDIR(like->st_mode);
}

static int copy_mode(const char *path, const struct stat *info, const char *old_dir,
		     const char *name, struct vcs_error *err)
{
	struct path old_path, model;
	struct stat old;
	int rc = path_join(&old_path, old_dir, name, err);

	if (!rc)
		rc = path_join(&model, old_dir, S_ISDIR(info->st_mode) ? "." : "HEAD", err);
	if (rc || !(stat_like(&old, old_path.text, info) || stat_like(&old, model.text, info)))
		return rc;
	if (old.st_mode != info->st_mode && chmod(path, old.st_mode & PERMISSION_BITS))
		return error_from_errno(err, "cannot set the permissions of %s", path);
	return 0;
}

/* Appends what is inside to @pending, which holds @name. */
static int visit(struct string_list *pending, const char *name, const char *new_dir,
		 const char *old_dir, struct vcs_error *err)
{
	struct string_list inside = { 0 };
	struct stat info;
	struct path path;
	int rc = path_join(&path, new_dir, name, err);

	if (rc)
		return rc;
	if (lstat(path.text, &info))
		return error_from_errno(err, "cannot examine %s", path.text);
	if (S_ISDIR(info.st_mode))
		rc = dir_list(&inside, path.text, err);
	for (size_t i = 0; !rc && i < inside.count; i++)
		rc = string_list_adopt(pending, string_format("%s/%s", name, inside.items[i]), err);
	string_list_release(&inside);
	return rc ? rc : copy_mode(path.text, &info, old_dir, name, err);
}

int state_copy_modes(const char *new_dir, const char *old_dir, struct vcs_error *err)
{
	struct string_list pending = { 0 };
	int rc = state_list_paths(&pending, new_dir, err);

	for (size_t i = 0; !rc && i < pending.count; i++)
		rc = visit(&pending, pending.items[i], new_dir, old_dir, err);
	string_list_release(&pending);
	return rc;
}
