/* Whether the work trees of submodules have changes of their own. */

#include "objects/worktree/status/steps.h"

#define ANY_CHANGE (SUBMODULE_NEW_COMMITS | SUBMODULE_MODIFIED | SUBMODULE_UNTRACKED)

/* The "ignore" setting of the submodule at @path, from the config or else from .gitmodules. */
static int find_setting(const char **out, const struct config *modules, const struct config *config,
			const char *path, struct vcs_error *err)
{
	int rc = config_get_string(out, config, "diff.ignoreSubmodules", err);

	for (size_t i = 0; !rc && i < modules->count; i++) {
		const struct config_entry *entry = &modules->entries[i];
		struct path key;

		if (!entry->value || strcmp(entry->value, path) != 0 ||
		    !string_starts_with(entry->key, "submodule.") ||
		    !string_ends_with(entry->key, ".path"))
			continue;
		rc = path_format(&key, err, "%.*s.ignore",
				 (int)(strlen(entry->key) - strlen(".path")), entry->key);
		if (!rc)
			rc = config_get_string(out, modules, key.text, err);
		if (!rc)
			rc = config_get_string(out, config, key.text, err);
	}
	return rc;
}

/* The kinds of change that count for the submodule at @path. *@modules is read when first needed.
 */
static int find_wanted(unsigned *out, struct config **modules, const struct vcs_repo *repo,
		       const char *path, struct vcs_error *err)
{
	const char *ignore = "none";
	struct path file;
	int rc = path_join(&file, repo->work_tree, ".gitmodules", err);

	if (!rc && !*modules)
		rc = config_load_file(modules, file.text, err);
	if (!rc)
		rc = find_setting(&ignore, *modules, repo->config, path, err);
	*out = ANY_CHANGE;
	if (!strcmp(ignore, "all"))
		*out = 0;
	else if (!strcmp(ignore, "dirty"))
		*out = SUBMODULE_NEW_COMMITS;
	else if (!strcmp(ignore, "untracked"))
		*out = SUBMODULE_NEW_COMMITS | SUBMODULE_MODIFIED;
	return rc;
}

static int add_pending(struct string_list *pending, const struct vcs_repo *repo, const char *path,
		       struct vcs_error *err)
{
	return string_list_adopt(pending, string_format("%s/%s", repo->work_tree, path), err);
}

static int sum_up(unsigned *found, struct string_list *pending, const struct status *status,
		  struct vcs_error *err)
{
	struct config *modules = NULL;
	int rc = 0;

	*found |= status->untracked.count ? SUBMODULE_UNTRACKED : 0;
	for (size_t i = 0; !rc && i < status->count; i++) {
		const struct status_change *change = &status->changes[i];
		unsigned wanted = ANY_CHANGE;

		if (status_is_submodule(status, change)) {
			rc = find_wanted(&wanted, &modules, status->tree.repo, change->path, err);
			if (!rc && wanted & SUBMODULE_MODIFIED)
				rc = add_pending(pending, status->tree.repo, change->path, err);
		}
		if (wanted ? !change_is_empty(change) : change->codes[SIDE_STAGED] != ' ')
			*found |= SUBMODULE_MODIFIED;
	}
	config_free(modules);
	return rc;
}

static int inspect_one(unsigned *found, struct string_list *pending, const char *dir,
		       unsigned wanted, struct vcs_error *err)
{
	struct status_options options = { .pathspec = &(const struct pathspec){ 0 } };
	struct vcs_repo *repo = NULL;
	struct status status = { 0 };
	int rc = repo_open(&repo, dir, err);

	/* Only a deeper work tree is followed, so that core.worktree cannot lead in a circle. */
	if (!rc && repo->work_tree && !strcmp(repo->work_tree, dir)) {
		rc = status_options_read(&options, repo, err);
		if (!(wanted & SUBMODULE_UNTRACKED))
			options.untracked = UNTRACKED_NO;
		if (!rc)
			rc = worktree_open_nested(&status.tree, repo, err);
		if (!rc)
			rc = status_find_changes(&status, &options, err);
		if (!rc)
			rc = sum_up(found, pending, &status, err);
	}
	status_release(&status);
	repo_free(repo);
	return rc ? error_wrap(err, rc, "submodule %s", dir) : 0;
}

static int inspect(struct status_change *change, const struct vcs_repo *repo, unsigned wanted,
		   struct vcs_error *err)
{
	unsigned found = change->codes[SIDE_UNSTAGED] == 'M' ? SUBMODULE_NEW_COMMITS : 0;
	struct string_list pending = { 0 };
	int rc = wanted & SUBMODULE_MODIFIED ? add_pending(&pending, repo, change->path, err) : 0;

	for (size_t i = 0; !rc && i < pending.count; i++)
		rc = inspect_one(&found, &pending, pending.items[i], wanted, err);
	change->submodule = (uint8_t)(found & wanted);
	change->codes[SIDE_UNSTAGED] = change->submodule ? 'M' : ' ';
	string_list_release(&pending);
	return rc;
}

int status_look_into_submodules(struct status *status, const struct status_options *options,
				struct vcs_error *err)
{
	struct config *modules = NULL;
	int rc = 0;

	for (size_t i = 0; !rc && i < status->count; i++) {
		struct status_change *change = &status->changes[i];
		unsigned wanted;

		if (change->codes[SIDE_UNSTAGED] == 'T' &&
		    worktree_is_repository(&status->tree, change->path))
			change->submodule = SUBMODULE_NEW_COMMITS;
		if (!status_is_submodule(status, change))
			continue;
		rc = find_wanted(&wanted, &modules, status->tree.repo, change->path, err);
		if (options->untracked == UNTRACKED_NO)
			wanted &= ~(unsigned)SUBMODULE_UNTRACKED;
		if (!rc)
			rc = inspect(change, status->tree.repo, wanted, err);
	}
	config_free(modules);
	return rc;
}
