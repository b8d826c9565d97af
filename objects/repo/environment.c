#include "objects/repo/environment.h"

#include <stdlib.h>

#define REF_BACKEND "GIT_REFERENCE_BACKEND"

const char *repo_variable(const struct vcs_repo *repo, const char *name)
{
	return repo->discovered ? getenv(name) : NULL;
}

/* git moves to the top of the work tree if it was started within it. */
const char *repo_base_dir(const struct vcs_repo *repo)
{
	if (repo->discovered && !repo->prefix)
		return NULL;
	return repo->work_tree ? repo->work_tree : repo->git_dir;
}

int repo_variable_path(struct path *out, const struct vcs_repo *repo, const char *value,
		       struct vcs_error *err)
{
	const char *base = repo_base_dir(repo);
	struct path dir;
	int rc = path_resolve(&dir, base ? base : ".", err);

	return rc ? rc : path_join(out, dir.text, value, err);
}

/* Never VCS_ENOTFOUND, which would tell the caller that there is no repository. */
static int resolve_directory(struct path *out, const char *path, const char *setting,
			     struct vcs_error *err)
{
	if (path_is_directory(path) && !path_resolve(out, path, NULL))
		return 0;
	return error_set(err, VCS_EINVALID, "%s names %s, which is no directory; correct it",
			 setting, path);
}

int repo_locate_refs(struct vcs_repo *repo, const struct ref_storage *configured,
		     struct vcs_error *err)
{
	const char *text = getenv(REF_BACKEND);
	struct ref_storage chosen = *configured;
	struct path joined, real;
	int rc = text ? ref_storage_parse(&chosen, text, err) : 0;

	if (rc)
		return error_wrap(err, rc, REF_BACKEND);
	/* The variable may be meant for this repository; ignoring it could give the wrong refs. */
	if (!repo->discovered && (chosen.format != configured->format ||
				  strcmp(chosen.dir.text, configured->dir.text) != 0))
		return error_set(
			err, VCS_EUNSUPPORTED,
			REF_BACKEND
			" differs from the config of %s, and applies only to the repository around the current directory; unset it, and set extensions.refStorage where it is meant",
			repo->common_dir);
	repo->ref_format = chosen.format;
	if (!chosen.dir.text[0])
		return 0;
	rc = path_join(&joined, repo->common_dir, chosen.dir.text, err);
	if (!rc)
		rc = resolve_directory(&real, joined.text,
				       text ? REF_BACKEND : "extensions.refStorage", err);
	if (rc)
		return rc;
	repo->refs_dir = strdup(real.text);
	return repo->refs_dir ? 0 : error_no_memory(err);
}

static int locate_objects(struct path *out, const struct vcs_repo *repo, const char *named,
			  struct vcs_error *err)
{
	struct path joined;
	int rc;

	if (!named)
		return path_join(out, repo->common_dir, "objects", err);
	if (!*named)
		return error_set(err, VCS_EINVALID, "GIT_OBJECT_DIRECTORY is empty; unset it");
	rc = repo_variable_path(&joined, repo, named, err);
	return rc ? rc : resolve_directory(out, joined.text, "GIT_OBJECT_DIRECTORY", err);
}

int repo_open_objects(struct vcs_repo *repo, struct vcs_error *err)
{
	const char *named = repo_variable(repo, "GIT_OBJECT_DIRECTORY");
	const char *base = repo_base_dir(repo);
	const struct extra_alternates extra = {
		repo_variable(repo, "GIT_ALTERNATE_OBJECT_DIRECTORIES"), base ? base : "."
	};
	struct path objects;
	int rc = locate_objects(&objects, repo, named, err);

	repo->objects_from_environment = named || (extra.list && *extra.list);
	repo->quarantined = repo_variable(repo, "GIT_QUARANTINE_PATH");
	return rc ? rc : odb_open_borrowing(&repo->odb, objects.text, extra, repo->hash, err);
}

int repo_check_unquarantined(const struct vcs_repo *repo, const char *action, struct vcs_error *err)
{
	if (!repo->quarantined)
		return 0;
	return error_set(
		err, VCS_EUNSUPPORTED,
		"cannot %s inside a quarantine (GIT_QUARANTINE_PATH), whose objects git may yet discard; do it in the post-receive hook",
		action);
}
