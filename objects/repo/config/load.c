/* Reads the files of each scope, and those that they include, in git's order. */

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/ascii.h"
#include "objects/repo/config/internal.h"

/* A word in single quotes, which are left for a moment to write \' or \!. */
static bool take_quoted(struct buffer *out, struct span *in)
{
	struct span part;

	if (!cursor_skip_prefix(in, "'"))
		return false;
	while (cursor_take_until(&part, in, '\'')) {
		buffer_append_span(out, part);
		if (cursor_skip_prefix(in, "\\''"))
			buffer_append_byte(out, '\'');
		else if (cursor_skip_prefix(in, "\\!'"))
			buffer_append_byte(out, '!');
		else
			return true;
	}
	return false;
}

static bool at_word_end(struct span in)
{
	return !in.size || ascii_is_space(in.data[0]);
}

/*
 * One setting of GIT_CONFIG_PARAMETERS, in which `git -c` hands them to what it runs: 'KEY'='VALUE'
 * or 'KEY'=; before git 2.31, 'KEY=VALUE' or 'KEY'. The key is as typed; @text holds the strings.
 */
static bool config_take_parameter(struct config_item *out, struct buffer *text, struct span *in)
{
	size_t key_size;

	buffer_clear(text);
	if (!take_quoted(text, in))
		return false;
	key_size = strcspn(buffer_string(text), "=");
	if (cursor_skip_prefix(in, "=")) {
		key_size = text->size;
		if (!at_word_end(*in)) {
			buffer_append_byte(text, '=');
			if (!take_quoted(text, in))
				return false;
		}
	}
	if (!at_word_end(*in))
		return false;
	while (in->size && at_word_end(*in))
		cursor_skip(in, 1);
	*out = (struct config_item){ .key = buffer_string(text) };
	if (!text->failed && key_size < text->size) {
		text->data[key_size] = '\0';
		out->value = out->key + key_size + 1;
	}
	return true;
}

#define SYSTEM_CONFIG "/etc/gitconfig"
/* The depth is git's. The total stops ten short files from including each other for years. */
#define MAX_INCLUDE_DEPTH 10
#define MAX_INCLUDES 10000

struct config_source {
	struct buffer text;
	struct config_parser parser;
};

struct loader {
	struct config *config;
	struct include_context *includes; /* NULL if they are not followed */
	size_t include_count;
	enum config_scope scope;
	struct config_source open[1 + MAX_INCLUDE_DEPTH]; /* each is included by the one before */
	size_t depth;
};

static int add_origin(const char **out, struct config *config, const char *name,
		      struct vcs_error *err)
{
	int rc = string_list_add(&config->origins, name, err);

	if (!rc)
		*out = config->origins.items[config->origins.count - 1];
	return rc;
}

/* People point a scope at /dev/null to turn it off, and su leaves HOME unreadable. */
static bool counts_as_absent(const struct loader *loader, const char *path)
{
	struct path real;

	if (loader->scope <= CONFIG_GLOBAL && !loader->depth && access(path, R_OK) &&
	    errno == EACCES)
		return true;
	return !path_resolve(&real, path, NULL) && !strcmp(real.text, "/dev/null");
}

static int push_file(struct loader *loader, const char *path, struct vcs_error *err)
{
	struct config_source source = { 0 };
	int rc = file_read(&source.text, path, err);

	if (!rc)
		rc = add_origin(&source.parser.origin, loader->config, path, err);
	if (rc) {
		buffer_release(&source.text);
		return rc == VCS_ENOTFOUND || counts_as_absent(loader, path) ? 0 : rc;
	}
	source.parser.text = buffer_span(&source.text);
	loader->open[loader->depth++] = source;
	return 0;
}

static void pop_file(struct loader *loader)
{
	struct config_source *source = &loader->open[--loader->depth];

	config_parser_release(&source->parser);
	buffer_release(&source->text);
}

static int follow_include(struct loader *loader, const struct config_entry *entry,
			  struct vcs_error *err)
{
	struct path path;
	bool applies;
	int rc = config_include_applies(&applies, loader->includes, entry, err);

	if (!rc && applies)
		rc = config_include_path(&path, entry, err);
	if (rc || !applies)
		return rc;
	if (loader->depth > MAX_INCLUDE_DEPTH)
		rc = error_set(err, VCS_ELIMIT, "includes nest more than %d deep; look for a cycle",
			       MAX_INCLUDE_DEPTH);
	else if (++loader->include_count > MAX_INCLUDES)
		rc = error_set(err, VCS_ELIMIT, "more than %d files are included", MAX_INCLUDES);
	else
		rc = push_file(loader, path.text, err);
	return config_entry_blame(entry, rc, err);
}

static int add_entry(struct loader *loader, const struct config_item *item, const char *origin,
		     struct vcs_error *err)
{
	struct config *config = loader->config;
	int rc = config_add(config, item, origin, loader->scope, err);

	if (!rc && loader->includes)
		rc = follow_include(loader, &config->entries[config->count - 1], err);
	return rc;
}

static int read_open_files(struct loader *loader, struct vcs_error *err)
{
	int rc = 0;

	while (loader->depth) {
		struct config_parser *parser = &loader->open[loader->depth - 1].parser;
		struct config_item item;

		if (!rc)
			rc = config_parser_next(&item, parser, err);
		if (rc || item.kind == CONFIG_ITEM_END)
			pop_file(loader);
		else if (item.kind == CONFIG_ITEM_ENTRY)
			rc = add_entry(loader, &item, parser->origin, err);
	}
	return rc;
}

static int load_file(struct loader *loader, enum config_scope scope, const char *path,
		     struct vcs_error *err)
{
	int rc;

	loader->scope = scope;
	rc = push_file(loader, path, err);
	return rc ? rc : read_open_files(loader, err);
}

static int load_file_in(struct loader *loader, enum config_scope scope, const char *dir,
			const char *name, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, dir, name, err);

	return rc ? rc : load_file(loader, scope, path.text, err);
}

static int load_system(struct loader *loader, struct vcs_error *err)
{
	const char *path = getenv("GIT_CONFIG_SYSTEM");
	bool skip = false;
	int rc = config_env_bool(&skip, "GIT_CONFIG_NOSYSTEM", err);

	return rc || skip ? rc : load_file(loader, CONFIG_SYSTEM, path ? path : SYSTEM_CONFIG, err);
}

static int load_global(struct loader *loader, struct vcs_error *err)
{
	const char *path = getenv("GIT_CONFIG_GLOBAL");
	const char *xdg = getenv("XDG_CONFIG_HOME");
	const char *home = getenv("HOME");
	int rc = 0;

	if (path)
		return load_file(loader, CONFIG_GLOBAL, path, err);
	if (xdg && *xdg)
		rc = load_file_in(loader, CONFIG_GLOBAL, xdg, "git/config", err);
	else if (home)
		rc = load_file_in(loader, CONFIG_GLOBAL, home, ".config/git/config", err);
	if (!rc && home)
		rc = load_file_in(loader, CONFIG_GLOBAL, home, ".gitconfig", err);
	return rc;
}

/* @key_variable and @value_variable are where the two came from. */
static int load_setting(struct loader *loader, struct config_item item, const char *key_variable,
			const char *value_variable, struct vcs_error *err)
{
	struct buffer key = { 0 };
	const char *origin;
	int rc = config_key_normalise(&key, item.key, err);

	if (rc)
		error_prepend(err, "%s", key_variable);
	item.key = buffer_string(&key);
	if (!rc)
		rc = add_origin(&origin, loader->config, value_variable, err);
	if (!rc)
		rc = add_entry(loader, &item, origin, err);
	buffer_release(&key);
	return rc ? rc : read_open_files(loader, err);
}

static int load_variable(struct loader *loader, uint64_t number, struct vcs_error *err)
{
	char key_name[48], value_name[48];
	struct config_item item = { 0 };

	snprintf(key_name, sizeof(key_name), "GIT_CONFIG_KEY_%" PRIu64, number);
	snprintf(value_name, sizeof(value_name), "GIT_CONFIG_VALUE_%" PRIu64, number);
	item.key = getenv(key_name);
	item.value = getenv(value_name);
	if (!item.key || !item.value)
		return error_set(err, VCS_EINVALID, "%s is not set, but GIT_CONFIG_COUNT counts it",
				 item.key ? value_name : key_name);
	return load_setting(loader, item, key_name, value_name, err);
}

static int load_parameters(struct loader *loader, struct vcs_error *err)
{
	static const char name[] = "GIT_CONFIG_PARAMETERS";
	const char *value = getenv(name);
	struct span in = span_of_string(value ? value : "");
	struct buffer text = { 0 };
	int rc = 0;

	while (!rc && in.size) {
		struct config_item item;

		if (!config_take_parameter(&item, &text, &in))
			rc = error_set(err, VCS_EINVALID,
				       "%s: expected 'KEY'='VALUE', as `git -c` sets it; unset it",
				       name);
		if (!rc)
			rc = buffer_check(&text, err);
		if (!rc)
			rc = load_setting(loader, item, name, name, err);
	}
	buffer_release(&text);
	return rc;
}

static int load_environment(struct loader *loader, struct vcs_error *err)
{
	const char *text = getenv("GIT_CONFIG_COUNT");
	struct span digits = span_of_string(text ? text : "");
	uint64_t count = 0;
	int rc = 0;

	if (digits.size && (!cursor_take_decimal(&count, &digits) || digits.size))
		return error_set(err, VCS_EINVALID, "GIT_CONFIG_COUNT: '%s' is not a count", text);
	loader->scope = CONFIG_ENVIRONMENT;
	for (uint64_t i = 0; !rc && i < count; i++)
		rc = load_variable(loader, i, err);
	return rc ? rc : load_parameters(loader, err);
}

static int hand_over(struct config **out, struct loader *loader, int rc)
{
	*out = rc ? NULL : loader->config;
	if (rc)
		config_free(loader->config);
	return rc;
}

static int load_scopes(struct config **out, struct include_context *includes, struct vcs_error *err)
{
	struct loader loader = { .config = calloc(1, sizeof(**out)), .includes = includes };
	const struct config_repo *repo = includes->repo;
	int rc = loader.config ? 0 : error_no_memory(err);

	if (!rc) {
		loader.config->base_dir = repo ? repo->base_dir : NULL;
		rc = load_system(&loader, err);
	}
	if (!rc)
		rc = load_global(&loader, err);
	if (!rc && repo)
		rc = load_file_in(&loader, CONFIG_LOCAL, repo->common_dir, "config", err);
	if (!rc && repo && repo->worktree_config)
		rc = load_file_in(&loader, CONFIG_WORKTREE, repo->git_dir, "config.worktree", err);
	if (!rc)
		rc = load_environment(&loader, err);
	return hand_over(out, &loader, rc);
}

int config_load(struct config **out, const struct config_repo *repo, struct vcs_error *err)
{
	struct include_context includes = { .repo = repo };
	int rc = load_scopes(out, &includes, err);

	/* A condition may ask for a remote that only a later file defines. */
	if (!rc && includes.wants_remotes) {
		struct config *first_pass = *out;

		includes.remotes = first_pass;
		rc = load_scopes(out, &includes, err);
		config_free(first_pass);
	}
	return rc;
}

int config_load_file(struct config **out, const char *path, struct vcs_error *err)
{
	struct loader loader = { .config = calloc(1, sizeof(**out)) };
	int rc = loader.config ? load_file(&loader, CONFIG_LOCAL, path, err) : error_no_memory(err);

	return hand_over(out, &loader, rc);
}
