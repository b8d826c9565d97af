#include "objects/repo/record/hooks.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/process.h"

/* Through the shell, since git lets a script do without its "#!" line. */
#define LAUNCHER "/bin/sh", "-c", "exec \"$0\" \"$@\" >&2"
#define LAUNCHER_WORDS 3
#define LOCATION_VARIABLES 3

static int refuse_configured(const struct config *config, const char *name, struct vcs_error *err)
{
	for (size_t i = 0; i < config->count; i++) {
		const struct config_entry *entry = &config->entries[i];

		if (string_starts_with(entry->key, "hook.") &&
		    string_ends_with(entry->key, ".event") && entry->value &&
		    !strcmp(entry->value, name))
			return config_entry_blame(
				entry,
				error_set(
					err, VCS_EUNSUPPORTED,
					"vcs runs only hooks that are files; make this one a file"),
				err);
	}
	return 0;
}

static const char *hook_directory(const struct vcs_repo *repo)
{
	return repo->work_tree ? repo->work_tree : repo->git_dir;
}

/* @out is empty if there is no such hook. */
static int find_hook(struct path *out, const struct vcs_repo *repo, const char *name,
		     struct vcs_error *err)
{
	struct path configured, dir;
	int rc = refuse_configured(repo->config, name, err);

	if (!rc)
		rc = path_join(&configured, repo->common_dir, "hooks", err);
	if (!rc)
		rc = config_get_path(&configured, repo->config, "core.hooksPath", err);
	if (!rc)
		rc = path_join(&dir, hook_directory(repo), configured.text, err);
	if (!rc)
		rc = path_join(out, dir.text, name, err);
	if (rc)
		return rc;
	if (!*configured.text || access(out->text, X_OK) || !path_is_file(out->text))
		*out->text = '\0';
	else if (!repo->trusted)
		return error_set(
			err, VCS_EUNSUPPORTED,
			"%s is not run, since the repository is someone else's; if you trust it, add it to safe.directory",
			out->text);
	return 0;
}

int hook_exists(bool *out, const struct vcs_repo *repo, const char *name, struct vcs_error *err)
{
	struct path path;
	int rc = find_hook(&path, repo, name, err);

	*out = !rc && *path.text;
	return rc;
}

/* The hook starts in another directory, where the caller's relative paths would mislead it. */
static int describe_location(struct string_list *env, const struct vcs_repo *repo,
			     struct vcs_error *err)
{
	int rc = string_list_adopt(
		env, string_format("GIT_PREFIX=%s", repo->prefix ? repo->prefix : ""), err);

	if (rc || (!getenv("GIT_DIR") && !getenv("GIT_WORK_TREE")))
		return rc;
	rc = string_list_adopt(env, string_format("GIT_DIR=%s", repo->git_dir), err);
	if (!rc && repo->work_tree)
		rc = string_list_adopt(env, string_format("GIT_WORK_TREE=%s", repo->work_tree),
				       err);
	return rc;
}

static int launch(int *status, const struct vcs_repo *repo, const char *path,
		  const struct hook *hook, struct vcs_error *err)
{
	const char *argv[LAUNCHER_WORDS + 1 + HOOK_MAX_ARGS + 1] = { LAUNCHER, path };
	const char *env[LOCATION_VARIABLES + HOOK_MAX_ENV + 1] = { 0 };
	const struct process process = { argv, env, hook_directory(repo), .input = hook->input };
	struct string_list location = { 0 };
	int rc = describe_location(&location, repo, err);

	for (size_t i = 0; i < HOOK_MAX_ARGS; i++)
		argv[LAUNCHER_WORDS + 1 + i] = hook->args[i];
	for (size_t i = 0; i < location.count; i++)
		env[i] = location.items[i];
	for (size_t i = 0; i < HOOK_MAX_ENV; i++)
		env[location.count + i] = hook->env[i];
	if (!rc)
		rc = process_run(status, &process, err);
	string_list_release(&location);
	return rc;
}

int hook_run(const struct vcs_repo *repo, const struct hook *hook, struct vcs_error *err)
{
	struct path path;
	int status = 0, rc = find_hook(&path, repo, hook->name, err);

	if (!rc && *path.text)
		rc = launch(&status, repo, path.text, hook, err);
	if (!rc && status)
		rc = error_set(err, VCS_ECONFLICT, "the hook %s exited with status %d", path.text,
			       status);
	return rc;
}
