#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "objects/repo/locate.h"

/* Under sudo, root also stands for the user who called it. */
static bool is_ours(const struct path *path, uid_t user)
{
	const char *sudo_user = user ? NULL : getenv("SUDO_UID");
	struct span digits = span_of_string(sudo_user ? sudo_user : "");
	struct stat info;
	uint64_t caller;

	if (!path->text[0])
		return true;
	if (lstat(path->text, &info))
		return false;
	return info.st_uid == user ||
	       (cursor_take_decimal(&caller, &digits) && !digits.size && info.st_uid == caller);
}

static bool entry_covers(const struct config_entry *entry, const char *dir)
{
	struct path listed, real;
	const char *below;
	bool subtree;

	if (!strcmp(entry->value, "*"))
		return true;
	if (config_entry_path(&listed, entry, NULL) ||
	    (listed.text[0] != '/' && strcmp(listed.text, ".") != 0))
		return false;
	subtree = string_ends_with(listed.text, "/*");
	if (subtree)
		listed.text[strlen(listed.text) - 1] = '\0';
	if (path_resolve(&real, listed.text, NULL))
		return false;
	below = path_within(dir, real.text);
	return below && subtree == (*below != '\0');
}

static bool is_listed(const struct config *config, const char *dir)
{
	bool listed = false;

	for (const struct config_entry *entry = config_next(config, "safe.directory", NULL); entry;
	     entry = config_next(config, "safe.directory", entry)) {
		/* A repository cannot vouch for itself. */
		if (entry->scope == CONFIG_LOCAL || entry->scope == CONFIG_WORKTREE)
			continue;
		/* An empty value starts the list afresh. */
		listed = entry->value && *entry->value && (listed || entry_covers(entry, dir));
	}
	return listed;
}

bool repo_is_trusted(const struct repo_location *at, const struct config *config)
{
	uid_t user = geteuid();

	return at->named_by_environment ||
	       (is_ours(&at->git_dir, user) && is_ours(&at->work_tree, user) &&
		is_ours(&at->git_file, user)) ||
	       is_listed(config, at->work_tree.text[0] ? at->work_tree.text : at->git_dir.text);
}

/* git checks out no ".git", so nothing in one can have come with a clone. */
static bool belongs_to_work_tree(const char *git_dir)
{
	return string_ends_with(git_dir, "/.git") || strstr(git_dir, "/.git/worktrees/") ||
	       strstr(git_dir, "/.git/modules/");
}

static int check_bare_rule(const struct config_entry *rule, const char *git_dir,
			   struct vcs_error *err)
{
	const char *value;
	int rc = config_entry_string(&value, rule, err);

	if (rc || !strcmp(value, "all"))
		return rc;
	if (strcmp(value, "explicit") != 0)
		rc = error_set(err, VCS_EINVALID, "'%s' is neither all nor explicit", value);
	else
		rc = error_set(
			err, VCS_EUNSUPPORTED,
			"it forbids using the bare repository %s unasked; if you trust that, name it in GIT_DIR",
			git_dir);
	return config_entry_blame(rule, rc, err);
}

int repo_check_bare_allowed(const struct repo_location *at, struct vcs_error *err)
{
	const struct config_entry *rule;
	struct config *config;
	int rc;

	if (!at->found_bare || belongs_to_work_tree(at->git_dir.text))
		return 0;
	/* Without the repository, which must have no say, not even through an includeIf. */
	rc = config_load(&config, NULL, err);
	rule = rc ? NULL : config_find(config, "safe.bareRepository");
	if (rule)
		rc = check_bare_rule(rule, at->git_dir.text, err);
	config_free(config);
	return rc;
}
