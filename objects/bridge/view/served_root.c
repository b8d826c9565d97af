#include "objects/bridge/view/served_root.h"

#include "objects/bridge/wire/packet.h"
#include "objects/repo/locate.h"

static int open_located(struct vcs_repo **out, struct repo_location *at, const char *path,
			struct vcs_error *err)
{
	struct vcs_repo *repo;
	int rc = repo_open(&repo, path, err);

	if (rc)
		return rc;
	/* git's servers look for the git directory in safe.directory, not for the work tree. */
	at->work_tree.text[0] = '\0';
	repo->trusted = repo->trusted || repo_is_trusted(at, repo->config);
	if (strcmp(repo->git_dir, at->git_dir.text) != 0 ||
	    strcmp(repo->common_dir, at->common_dir.text) != 0)
		rc = error_set(err, VCS_ECONFLICT, "%s moved while it was opened; try again", path);
	else if (!repo->trusted)
		rc = error_set(err, VCS_EUNSUPPORTED,
			       "%s belongs to another user; to serve it, run on the server: "
			       "git config --global --add safe.directory %s",
			       repo->git_dir, repo->git_dir);
	if (rc)
		repo_free(repo);
	else
		*out = repo;
	return rc;
}

int served_open(struct vcs_repo **out, const char *path, bool strict, struct vcs_error *err)
{
	struct repo_location at;
	struct path real;
	int rc = repo_locate_at(&at, path, err);

	*out = NULL;
	if (!rc && strict &&
	    (path_resolve(&real, path, NULL) ||
	     (strcmp(real.text, at.git_dir.text) != 0 && strcmp(real.text, at.git_file.text) != 0)))
		rc = error_set(err, VCS_ENOTFOUND, "%s is not itself a git directory", path);
	return rc ? rc : open_located(out, &at, path, err);
}

static bool climbs(const char *path)
{
	while (*(path += strspn(path, "/"))) {
		size_t size = strcspn(path, "/");

		if (span_is(span_of(path, size), ".."))
			return true;
		path += size;
	}
	return false;
}

static bool has_entry(const char *dir, const char *name)
{
	struct path path;

	return !path_join(&path, dir, name, NULL) && path_exists(path.text);
}

static bool is_confined(const struct repo_location *at, const char *root)
{
	const struct path *const parts[] = { &at->git_dir, &at->common_dir, &at->git_file,
					     &at->work_tree };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i]->text[0] && !path_within(parts[i]->text, root))
			return false;
	/* git, given the git directory, would follow this instead. */
	return !has_entry(at->git_dir.text, ".git");
}

int served_open_under(struct vcs_repo **out, const char *root, const char *path, const char *marker,
		      struct vcs_error *err)
{
	struct path real_root, joined;
	struct repo_location at;
	int rc = path_resolve(&real_root, root, err);

	*out = NULL;
	if (rc)
		return error_wrap(err, rc, "the server's root");
	if (climbs(path) || path_format(&joined, NULL, "%s/%s", real_root.text, path) ||
	    repo_locate_at(&at, joined.text, NULL) || !is_confined(&at, real_root.text) ||
	    (marker && !has_entry(at.git_dir.text, marker)))
		return error_set(err, VCS_ENOTFOUND, "no repository is served at '%s'",
				 peer_text(span_of_string(path)).text);
	return open_located(out, &at, joined.text, err);
}
