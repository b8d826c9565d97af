#include "lib/owner.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/dir_tree.h"

static int find_model(struct stat *out, const struct stat *own, const char *model,
		      struct vcs_error *err)
{
	struct path dir, parent;
	int rc;

	if (!stat(model, out) && S_ISDIR(out->st_mode) == S_ISDIR(own->st_mode))
		return 0;
	rc = path_parent(&dir, model, err);
	while (!rc && (stat(dir.text, out) || !S_ISDIR(out->st_mode))) {
		if (strlen(dir.text) == 1)
			return error_from_errno(err, "cannot read %s", model);
		rc = path_parent(&parent, dir.text, err);
		dir = parent;
	}
	if (!rc && !S_ISDIR(own->st_mode))
		out->st_mode &= own->st_mode & S_IWUSR ? 0666 : 0444;
	return rc;
}

int owner_imitate(const char *path, const char *model, struct vcs_error *err)
{
	struct stat own, wanted;
	int rc;

	if (lstat(path, &own))
		return error_from_errno(err, "cannot read %s", path);
	rc = find_model(&wanted, &own, model, err);
	if (rc)
		return rc;
	if ((own.st_uid != wanted.st_uid || own.st_gid != wanted.st_gid) &&
	    lchown(path, wanted.st_uid, wanted.st_gid) &&
	    (errno != EPERM || (lchown(path, (uid_t)-1, wanted.st_gid) && errno != EPERM)))
		return error_from_errno(err, "cannot set the owner of %s", path);
	if (!S_ISLNK(own.st_mode) && (own.st_mode ^ wanted.st_mode) & 07777 &&
	    chmod(path, wanted.st_mode & 07777) && errno != EPERM)
		return error_from_errno(err, "cannot set the mode of %s", path);
	return 0;
}

int owner_imitate_tree(const char *dir, const char *model_dir, struct vcs_error *err)
{
	struct string_list paths = { 0 };
	int rc = string_list_add(&paths, ".", err);

	if (!rc)
		rc = paths_add_descendants(&paths, dir, err);
	/* Last to first, so that a directory is not given away before what it holds. */
	for (size_t i = paths.count; !rc && i--;) {
		struct path path, model;

		rc = path_join(&path, dir, paths.items[i], err);
		if (!rc)
			rc = path_join(&model, model_dir, paths.items[i], err);
		if (!rc)
			rc = owner_imitate(path.text, model.text, err);
	}
	string_list_release(&paths);
	return rc;
}
