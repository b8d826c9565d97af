#include "objects/repo/hooks.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/process.h"

#define TO_STDERR "exec >&2; "
/* Where a repository was opened by its path, these describe another one. */
#define FORGET_LOCATION                                                              \
	"unset GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE "  \
	"GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_QUARANTINE_PATH " \
	"GIT_SHALLOW_FILE; "

/* In the order in which they run. */
struct hook_list {
	struct string_list names;    /* the last may be the path of a file */
	struct string_list commands; /* for the shell, one for each name but that of the file */
};

static void hook_list_release(struct hook_list *list)
{
	string_list_release(&list->names);
	string_list_release(&list->commands);
}

static bool lists_event(const struct config_entry *entry, const char *event)
{
	return entry->value && !strcmp(entry->value, event);
}

/* An empty value cancels a hook's events so far, and a repeated one moves it to the back. */
static bool is_superseded(const struct config *config, const struct config_entry *entry)
{
	for (const struct config_entry *later = config_next(config, entry->key, entry); later;
	     later = config_next(config, entry->key, later))
		if (lists_event(later, "") || lists_event(later, entry->value))
			return true;
	return false;
}

/* @name is "hook.NAME". */
static int add_configured(struct hook_list *list, const struct config *config, struct span name,
			  struct vcs_error *err)
{
	const char *command = NULL;
	bool enabled = true;
	struct path key;
	int rc = path_format(&key, err, "%.*s.enabled", SPAN_ARG(name));

	if (!rc)
		rc = config_get_bool(&enabled, config, key.text, err);
	if (rc || !enabled)
		return rc;
	rc = path_format(&key, err, "%.*s.command", SPAN_ARG(name));
	if (!rc)
		rc = config_get_string(&command, config, key.text, err);
	if (!rc && !command)
		return error_set(err, VCS_EINVALID, "%.*s.event is set, so set %s too",
				 SPAN_ARG(name), key.text);
	if (!rc)
		rc = string_list_add(&list->commands, command, err);
	return rc ? rc : string_list_add(&list->names, key.text, err);
}

static int find_configured(struct hook_list *list, const struct config *config, const char *event,
			   struct vcs_error *err)
{
	bool enabled = true;
	struct path switch_key;
	int rc = path_format(&switch_key, err, "hook.%s.enabled", event);

	if (!rc)
		rc = config_get_bool(&enabled, config, switch_key.text, err);
	for (size_t i = 0; !rc && enabled && i < config->count; i++) {
		const struct config_entry *entry = &config->entries[i];
		const char *key = entry->key;

		if (string_starts_with(key, "hook.") &&
		    string_ends_with(key + strlen("hook."), ".event") &&
		    lists_event(entry, event) && !is_superseded(config, entry))
			rc = add_configured(list, config,
					    span_of(key, strlen(key) - strlen(".event")), err);
	}
	return rc;
}

static const char *start_directory(const struct vcs_repo *repo, const struct hook_host *host)
{
	return repo->work_tree && !host ? repo->work_tree : repo->git_dir;
}

static int find_file(struct hook_list *list, const struct vcs_repo *repo, const char *event,
		     const struct hook_host *host, struct vcs_error *err)
{
	struct path configured, dir, file;
	int rc = path_join(&configured, repo->common_dir, "hooks", err);

	if (!rc)
		rc = config_get_path(&configured, repo->config, "core.hooksPath", err);
	if (!rc)
		rc = path_join(&dir, start_directory(repo, host), configured.text, err);
	if (!rc)
		rc = path_join(&file, dir.text, event, err);
	if (rc || !*configured.text || access(file.text, X_OK) || !path_is_file(file.text))
		return rc;
	return string_list_add(&list->names, file.text, err);
}

static int find_hooks(struct hook_list *list, const struct vcs_repo *repo, const char *event,
		      const struct hook_host *host, struct vcs_error *err)
{
	int rc = find_configured(list, repo->config, event, err);

	if (!rc)
		rc = find_file(list, repo, event, host, err);
	if (!rc && list->names.count && !repo->trusted)
		rc = error_set(
			err, VCS_EUNSUPPORTED,
			"%s is not run, since the repository is someone else's; if you trust it, add it to safe.directory",
			list->names.items[0]);
	return rc;
}

int hook_exists(bool *out, const struct vcs_repo *repo, const char *name, struct vcs_error *err)
{
	return hook_exists_for(out, repo, name, NULL, err);
}

int hook_exists_for(bool *out, const struct vcs_repo *repo, const char *name,
		    const struct hook_host *host, struct vcs_error *err)
{
	struct hook_list list = { 0 };
	int rc = find_hooks(&list, repo, name, host, err);

	*out = !rc && list.names.count;
	hook_list_release(&list);
	return rc;
}

/* The hook starts in another directory, where the caller's relative paths would mislead it. */
static int describe_location(struct string_list *env, const struct vcs_repo *repo,
			     struct vcs_error *err)
{
	int rc = string_list_adopt(
		env, string_format("GIT_PREFIX=%s", repo->prefix ? repo->prefix : ""), err);

	if (rc || (repo->discovered && !getenv("GIT_DIR") && !getenv("GIT_WORK_TREE")))
		return rc;
	rc = string_list_adopt(env, string_format("GIT_DIR=%s", repo->git_dir), err);
	if (!rc && repo->work_tree)
		rc = string_list_adopt(env, string_format("GIT_WORK_TREE=%s", repo->work_tree),
				       err);
	return rc;
}

/* A file goes through the shell too, since git lets a script do without its "#!" line. */
static int list_arguments(struct string_list *argv, const char *preamble, const char *name,
			  const char *command, const struct hook *hook, struct vcs_error *err)
{
	size_t more = hook->more_args ? hook->more_args->count : 0;
	int rc = string_list_add(argv, "/bin/sh", err);

	if (!rc)
		rc = string_list_add(argv, "-c", err);
	if (!rc)
		rc = string_list_adopt(argv,
				       string_format("%s%s%s", preamble,
						     command ? command : "exec \"$0\"",
						     hook->args[0] || more ? " \"$@\"" : ""),
				       err);
	if (!rc)
		rc = string_list_add(argv, name, err);
	for (size_t i = 0; !rc && i < HOOK_MAX_ARGS && hook->args[i]; i++)
		rc = string_list_add(argv, hook->args[i], err);
	for (size_t i = 0; !rc && i < more; i++)
		rc = string_list_add(argv, hook->more_args->items[i], err);
	return rc;
}

static int run_unhosted(int *status, struct process process, const struct vcs_repo *repo,
			const struct hook *hook, struct vcs_error *err)
{
	struct string_list env = { 0 };
	int rc = describe_location(&env, repo, err);

	for (size_t i = 0; !rc && i < HOOK_MAX_ENV && hook->env[i]; i++)
		rc = string_list_add(&env, hook->env[i], err);
	process.env = string_list_argv(&env);
	if (!rc)
		rc = process_run(status, &process, err);
	string_list_release(&env);
	return rc;
}

static int launch(int *status, const struct vcs_repo *repo, const char *name, const char *command,
		  const struct hook *hook, struct vcs_error *err)
{
	const struct hook_host *host = hook->host;
	const char *preamble = repo->discovered ? TO_STDERR : TO_STDERR FORGET_LOCATION;
	struct process process = { .dir = start_directory(repo, host), .input = hook->input };
	struct string_list argv = { 0 };
	int rc = list_arguments(&argv, host ? host->redirection : preamble, name, command, hook,
				err);

	process.argv = string_list_argv(&argv);
	if (!rc)
		rc = host ? host->run(status, host->context, &process, err) :
			    run_unhosted(status, process, repo, hook, err);
	string_list_release(&argv);
	return rc;
}

int hook_run(const struct vcs_repo *repo, const struct hook *hook, struct vcs_error *err)
{
	struct hook_list list = { 0 };
	int refusal = 0, rc = find_hooks(&list, repo, hook->name, hook->host, err);

	/* As in git, one that fails does not keep the rest from running. */
	for (size_t i = 0; !rc && i < list.names.count; i++) {
		const char *name = list.names.items[i];
		int status = 0;

		rc = launch(&status, repo, name,
			    i < list.commands.count ? list.commands.items[i] : NULL, hook, err);
		if (!rc && status && !refusal)
			refusal = error_set(err, VCS_ECONFLICT, "the hook %s exited with status %d",
					    name, status);
	}
	hook_list_release(&list);
	return rc ? rc : refusal;
}

void hook_notify(const struct vcs_repo *repo, const struct hook *hook)
{
	UNUSED int rc = hook_run(repo, hook, NULL);
}
