#include "objects/repo/repo.h"

#include <stdlib.h>

#include "objects/repo/config/config.h"
#include "objects/repo/foreign_alternates.h"
#include "objects/repo/format.h"
#include "objects/repo/locate.h"
#include "objects/repo/precompose.h"
#include "objects/repo/refs/refs.h"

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

static int repo_locate_refs(struct vcs_repo *repo, const struct ref_storage *configured,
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

static int repo_open_objects(struct vcs_repo *repo, struct vcs_error *err)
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

/* A work tree that is gone, such as that of a removed submodule, keeps its unresolved path. */
static int set_work_tree(struct vcs_repo *repo, const char *base, const char *path,
			 struct vcs_error *err)
{
	struct path joined, real;
	int rc = path_join(&joined, base, path, err);

	if (rc)
		return rc;
	repo->work_tree = strdup(path_resolve(&real, joined.text, NULL) ? joined.text : real.text);
	return repo->work_tree ? 0 : error_no_memory(err);
}

static int choose_work_tree(struct vcs_repo *repo, const struct repo_location *at,
			    const struct repo_format *format, struct vcs_error *err)
{
	const char *named = repo_variable(repo, "GIT_WORK_TREE");

	if (named && !*named)
		return error_set(err, VCS_EINVALID, "GIT_WORK_TREE is empty; unset it");
	if (named)
		return set_work_tree(repo, at->current_dir.text, named, err);
	if (format->bare)
		return 0;
	if (format->work_tree.text[0])
		return set_work_tree(repo, repo->git_dir, format->work_tree.text, err);
	if (!at->work_tree.text[0])
		return 0;
	repo->work_tree = strdup(at->work_tree.text);
	return repo->work_tree ? 0 : error_no_memory(err);
}

static int set_prefix(struct vcs_repo *repo, const char *current_dir, struct vcs_error *err)
{
	const char *below =
		repo->work_tree && *current_dir ? path_within(current_dir, repo->work_tree) : NULL;

	if (!below)
		return 0;
	repo->prefix = string_format("%s%s", below, *below ? "/" : "");
	return repo->prefix ? 0 : error_no_memory(err);
}

static char *head_name(const void *repo)
{
	char *name;

	return refs_resolve_name(&name, repo, "HEAD", NULL) ? NULL : name;
}

static int find_promisor_remote(struct vcs_repo *repo, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && !repo->partial_clone && i < repo->config->count; i++) {
		const struct config_entry *entry = &repo->config->entries[i];

		if (string_starts_with(entry->key, "remote.") &&
		    string_ends_with(entry->key, ".promisor"))
			rc = config_entry_bool(&repo->partial_clone, entry, err);
	}
	return rc;
}

static int load_config(struct vcs_repo *repo, const struct repo_format *format,
		       struct vcs_error *err)
{
	const struct config_repo source = {
		.git_dir = repo->git_dir,
		.common_dir = repo->common_dir,
		.work_tree = repo->work_tree,
		.base_dir = repo_base_dir(repo),
		.worktree_config = format->worktree_config,
		.head_name = head_name,
		.context = repo,
	};
	int rc = config_load(&repo->config, &source, err);

	repo->bare = !repo->work_tree;
	if (!rc && repo->bare)
		rc = config_get_bool(&repo->bare, repo->config, "core.bare", err);
	return rc ? rc : find_promisor_remote(repo, err);
}

int repo_check_unswapped(const struct vcs_repo *repo, struct vcs_error *err)
{
	struct repo_format now;
	int rc = repo_format_read(&now, repo->git_dir, repo->common_dir, err);

	/* During a swap, the config is a guard that holds an unknown extension. */
	if (rc == VCS_EUNSUPPORTED || (!rc && now.hash != repo->hash))
		return error_set(
			err, VCS_ECONFLICT,
			"%s was converted in place while this command ran; run it again once the conversion has finished",
			repo->common_dir);
	return rc;
}

static int check_before_publishing(const void *repo, struct vcs_error *err)
{
	return repo_check_unswapped(repo, err);
}

static int set_up(struct vcs_repo *repo, const struct repo_location *at, struct vcs_error *err)
{
	struct repo_format format;
	int rc = repo_format_read(&format, at->git_dir.text, at->common_dir.text, err);

	if (rc)
		return rc;
	repo->hash = format.hash;
	repo->compat_hash = format.compat_hash;
	repo->discovered = at->current_dir.text[0];
	repo->partial_clone = format.partial_clone;
	repo->precious_objects = format.precious_objects;
	repo->git_dir = strdup(at->git_dir.text);
	repo->common_dir = strdup(at->common_dir.text);
	if (!repo->git_dir || !repo->common_dir)
		return error_no_memory(err);

	rc = choose_work_tree(repo, at, &format, err);
	if (!rc)
		rc = set_prefix(repo, at->current_dir.text, err);
	if (!rc)
		rc = repo_locate_refs(repo, &format.refs, err);
	if (!rc)
		rc = load_config(repo, &format, err);
	if (!rc && repo->prefix)
		rc = precompose(&repo->prefix, repo->config, err);
	if (!rc) {
		repo->trusted = repo_is_trusted(at, repo->config);
		rc = sharing_from_config(&repo->sharing, repo->config, err);
	}
	repo->sharing.check = check_before_publishing;
	repo->sharing.context = repo;
	if (!rc)
		rc = repo_open_objects(repo, err);
	if (!rc)
		odb_set_sharing(repo->odb, &repo->sharing);
	return rc ? rc : foreign_alternates_mark(repo->odb, err);
}

static int open_location(struct vcs_repo **out, const struct repo_location *at,
			 struct vcs_error *err)
{
	struct vcs_repo *repo = calloc(1, sizeof(*repo));
	int rc = repo ? set_up(repo, at, err) : error_no_memory(err);

	if (rc)
		repo_free(repo);
	else
		*out = repo;
	return rc;
}

int repo_open(struct vcs_repo **out, const char *path, struct vcs_error *err)
{
	struct repo_location at;
	int rc = repo_locate_at(&at, path, err);

	*out = NULL;
	return rc ? rc : open_location(out, &at, err);
}

int repo_discover(struct vcs_repo **out, struct vcs_error *err)
{
	struct repo_location at;
	int rc = repo_locate_around(&at, err);

	*out = NULL;
	if (!rc)
		rc = repo_check_bare_allowed(&at, err);
	return rc ? rc : open_location(out, &at, err);
}

void repo_free(struct vcs_repo *repo)
{
	if (!repo)
		return;
	map_set_free(repo->maps);
	if (repo->odb)
		odb_free(repo->odb);
	config_free(repo->config);
	string_list_release(&repo->table_lenders);
	free(repo->git_dir);
	free(repo->common_dir);
	free(repo->work_tree);
	free(repo->prefix);
	free(repo->refs_dir);
	free(repo);
}

int repo_check_accepts_objects(const struct vcs_repo *repo, struct vcs_error *err)
{
	if (!repo->compat_hash)
		return 0;
	return error_set(
		err, VCS_EUNSUPPORTED,
		"%s/config sets extensions.compatObjectFormat, so git needs each new object in its loose-object-idx, which vcs does not keep; write with git, or run `git config --unset extensions.compatObjectFormat`",
		repo->common_dir);
}

int repo_maps(const struct map_set **out, struct vcs_repo *repo, struct vcs_error *err)
{
	int rc = repo->maps ? 0 : repo_reopen_maps(repo, err);

	*out = repo->maps;
	return rc;
}

int repo_reopen_maps(struct vcs_repo *repo, struct vcs_error *err)
{
	struct map_set *fresh;
	int rc = map_set_open_borrowing(&fresh, repo->common_dir, &repo->table_lenders, repo->hash,
					err);

	if (!rc) {
		map_set_free(repo->maps);
		repo->maps = fresh;
	}
	return rc;
}

int repo_borrow_tables(struct vcs_repo *repo, const char *common_dir, struct vcs_error *err)
{
	int rc = string_list_add(&repo->table_lenders, common_dir, err);

	if (rc)
		return rc;
	rc = repo_reopen_maps(repo, err);
	if (rc)
		free(repo->table_lenders.items[--repo->table_lenders.count]);
	return rc;
}
