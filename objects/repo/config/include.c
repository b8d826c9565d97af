/* Which files a config includes. */

#include <stdlib.h>

#include "lib/wildmatch.h"
#include "objects/repo/config/internal.h"

/* The part of "@section" SUBSECTION "@name" in the middle; both bring their own dot. */
static bool subsection_of(struct span *out, const char *key, const char *section, const char *name)
{
	*out = span_of_string(key);
	if (!cursor_skip_prefix(out, section) || !string_ends_with(key + strlen(section), name))
		return false;
	out->size -= strlen(name);
	return true;
}

/* Appends the real path of @dir so that a glob takes it literally. */
static void append_directory(struct buffer *glob, const char *dir)
{
	struct path real;

	if (!path_resolve(&real, dir, NULL))
		dir = real.text;
	if (!strcmp(dir, "/"))
		return;
	for (; *dir; dir++) {
		if (strchr("*?[\\", *dir))
			buffer_append_byte(glob, '\\');
		buffer_append_byte(glob, (uint8_t)*dir);
	}
}

/* A pattern that ends in a slash covers everything below. */
static void append_pattern(struct buffer *glob, const char *pattern)
{
	buffer_printf(glob, "%s%s", pattern, string_ends_with(pattern, "/") ? "**" : "");
}

static int make_directory_glob(struct buffer *glob, const char *pattern,
			       const struct config_entry *entry, struct vcs_error *err)
{
	size_t first_size = strcspn(pattern, "/");
	struct path first, dir;
	int rc = path_format(&first, err, "%.*s", (int)first_size, pattern);

	if (!rc && pattern[0] == '~' && !config_expand_home(&dir, first.text, NULL)) {
		append_directory(glob, dir.text);
		pattern += first_size;
	} else if (!rc && string_starts_with(pattern, GIT_PREFIX_MARK)) {
		rc = config_expand_path(&dir, GIT_PREFIX_MARK, err);
		if (!rc)
			append_directory(glob, dir.text);
		pattern += first_size;
	} else if (!rc && string_starts_with(pattern, "./") && entry->line) {
		rc = path_resolve(&first, entry->origin, err);
		if (!rc)
			rc = path_parent(&dir, first.text, err);
		if (!rc)
			append_directory(glob, dir.text);
		pattern++;
	} else if (pattern[0] != '/') {
		buffer_append_string(glob, *pattern ? "**/" : "**");
	}
	append_pattern(glob, pattern);
	return rc ? rc : buffer_check(glob, err);
}

/* @git_dir as the shell spells it, if the user came to it through a symbolic link. */
static bool spell_as_shell(struct path *out, const char *git_dir)
{
	const char *logical = getenv("PWD");
	struct path real;

	return logical && !path_resolve(&real, logical, NULL) &&
	       string_starts_with(git_dir, real.text) && strchr("/", git_dir[strlen(real.text)]) &&
	       !path_format(out, NULL, "%s%s", logical, git_dir + strlen(real.text));
}

/* @alias is another spelling of @dir, or NULL. */
static int test_directory(bool *out, const char *dir, const char *alias, const char *pattern,
			  unsigned flags, const struct config_entry *entry, struct vcs_error *err)
{
	struct buffer glob = { 0 };
	int rc = make_directory_glob(&glob, pattern, entry, err);

	flags |= WILDMATCH_PATHNAME;
	*out = !rc && (wildmatch(buffer_string(&glob), dir, flags) ||
		       (alias && wildmatch(buffer_string(&glob), alias, flags)));
	buffer_release(&glob);
	return rc;
}

static int test_gitdir(bool *out, const char *git_dir, const char *pattern, unsigned flags,
		       const struct config_entry *entry, struct vcs_error *err)
{
	struct path alias;

	return test_directory(out, git_dir, spell_as_shell(&alias, git_dir) ? alias.text : NULL,
			      pattern, flags, entry, err);
}

static int test_branch(bool *out, const struct config_repo *repo, const char *pattern,
		       struct vcs_error *err)
{
	char *head = repo->head_name(repo->context);
	struct buffer glob = { 0 };
	int rc;

	buffer_append_string(&glob, "refs/heads/");
	append_pattern(&glob, pattern);
	rc = buffer_check(&glob, err);
	*out = !rc && head && wildmatch(buffer_string(&glob), head, WILDMATCH_PATHNAME);
	buffer_release(&glob);
	free(head);
	return rc;
}

static bool has_remote(struct include_context *context, const char *pattern)
{
	context->wants_remotes = !context->remotes;
	for (size_t i = 0; context->remotes && i < context->remotes->count; i++) {
		const struct config_entry *entry = &context->remotes->entries[i];
		struct span remote;

		if (entry->value && subsection_of(&remote, entry->key, "remote.", ".url") &&
		    wildmatch(pattern, entry->value, WILDMATCH_PATHNAME))
			return true;
	}
	return false;
}

static const char *after(const char *text, const char *prefix)
{
	return string_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

/* As in git, a condition of an unknown kind does not hold. */
static int test_condition(bool *out, struct include_context *context, const char *condition,
			  const struct config_entry *entry, struct vcs_error *err)
{
	const struct config_repo *repo = context->repo;
	const char *gitdir = after(condition, "gitdir:");
	const char *folded = after(condition, "gitdir/i:");
	const char *tree = after(condition, "worktree:");
	const char *folded_tree = after(condition, "worktree/i:");
	const char *branch = after(condition, "onbranch:");
	const char *url = after(condition, "hasconfig:remote.*.url:");

	if (repo && gitdir)
		return test_gitdir(out, repo->git_dir, gitdir, 0, entry, err);
	if (repo && folded)
		return test_gitdir(out, repo->git_dir, folded, WILDMATCH_CASEFOLD, entry, err);
	if (repo && repo->work_tree && (tree || folded_tree))
		return test_directory(out, repo->work_tree, NULL, tree ? tree : folded_tree,
				      tree ? 0 : WILDMATCH_CASEFOLD, entry, err);
	if (repo && branch)
		return test_branch(out, repo, branch, err);
	*out = url && has_remote(context, url);
	return 0;
}

int config_include_applies(bool *out, struct include_context *context,
			   const struct config_entry *entry, struct vcs_error *err)
{
	struct span subsection;
	char *condition;
	int rc;

	*out = !strcmp(entry->key, "include.path");
	if (!subsection_of(&subsection, entry->key, "includeif.", ".path"))
		return 0;
	condition = string_from_span(subsection);
	rc = condition ? test_condition(out, context, condition, entry, err) : error_no_memory(err);
	free(condition);
	return config_entry_blame(entry, rc, err);
}

int config_include_path(struct path *out, const struct config_entry *entry, struct vcs_error *err)
{
	struct path named, dir;
	const char *text;
	int rc = config_entry_string(&text, entry, err);

	if (rc)
		return rc;
	/* Every include is optional, and git knows no ":(optional)" here. */
	rc = config_expand_path(&named, text, err);
	if (!rc && !entry->line && named.text[0] != '/')
		rc = error_set(err, VCS_EINVALID, "outside a file the path must be absolute");
	if (!rc)
		rc = path_parent(&dir, entry->origin, err);
	if (!rc)
		rc = path_join(out, dir.text, named.text, err);
	return config_entry_blame(entry, rc, err);
}
