#include "objects/convert/inplace/remotes.h"

#include "lib/dir_tree.h"
#include "lib/quote.h"
#include "objects/repo/lfs.h"
#include "objects/repo/locate.h"

#define HELPER_PREFIX "vcs::"

/* An entry remote.NAME.url or remote.NAME.pushurl. */
struct remote_address {
	const struct config_entry *entry;
	struct span name;
	bool is_push;
};

static bool read_address(struct remote_address *out, const struct config_entry *entry)
{
	const char *variable = strrchr(entry->key, '.');
	struct span name = span_of(entry->key, (size_t)(variable - entry->key));

	if (!cursor_skip_prefix(&name, "remote.") || !entry->value || !*entry->value)
		return false;
	*out = (struct remote_address){ entry, name, !strcmp(variable, ".pushurl") };
	return out->is_push || !strcmp(variable, ".url");
}

/* The helper reads no bundle, and calls no other helper. */
static bool can_be_bridged(const char *url)
{
	return !string_starts_with(url + strcspn(url, ":/["), "::") &&
	       !string_ends_with(url, ".bundle");
}

/* Reports end up in logs, and over HTTP even a user name may be a token. */
static bool holds_secret(const char *url)
{
	const char *host = strstr(url, "://");

	return host && string_starts_with(url, "http") &&
	       host[strlen("://") + strcspn(host + strlen("://"), "/@")] == '@';
}

static void append_word(struct buffer *text, const char *word)
{
	buffer_append_byte(text, ' ');
	quote_shell(text, span_of_string(word));
}

static const char *start_dir(const struct vcs_repo *repo)
{
	return repo->work_tree ? repo->work_tree : repo->git_dir;
}

static void append_git(struct buffer *text, const struct vcs_repo *repo)
{
	buffer_append_string(text, "git -C");
	append_word(text, start_dir(repo));
}

static void append_set_url(struct buffer *text, const struct vcs_repo *repo,
			   const struct remote_address *address)
{
	const struct config_entry *entry = address->entry;

	append_git(text, repo);
	buffer_printf(text, " remote set-url %s", address->is_push ? "--push " : "");
	quote_shell(text, address->name);
	if (!holds_secret(entry->value)) {
		buffer_append_string(text, " " HELPER_PREFIX);
		quote_shell(text, span_of_string(entry->value));
		return;
	}
	buffer_append_string(text, " \"" HELPER_PREFIX "$(");
	append_git(text, repo);
	buffer_append_string(text, " config");
	append_word(text, entry->key);
	buffer_append_string(text, ")\"");
}

/* `git remote set-url` takes neither one URL of several nor one that an included file sets. */
static bool is_simply_set(const struct vcs_repo *repo, const struct config_entry *entry)
{
	struct path own;

	return config_next(repo->config, entry->key, NULL) ==
		       config_find(repo->config, entry->key) &&
	       !path_join(&own, repo->common_dir, "config", NULL) &&
	       !strcmp(entry->origin, own.text);
}

static int warn_of_address(struct convert_report *report, const struct vcs_repo *repo,
			   const struct remote_address *address, struct vcs_error *err)
{
	const struct config_entry *entry = address->entry;
	struct buffer text = { 0 };

	buffer_printf(&text, "git cannot %s the remote %.*s while that still uses %s",
		      address->is_push ? "push to" : "fetch from or push to",
		      SPAN_ARG(address->name), repo->hash->name);
	if (can_be_bridged(entry->value) && is_simply_set(repo, entry)) {
		buffer_append_string(&text, "; to go on with it, run: ");
		append_set_url(&text, repo, address);
	} else if (can_be_bridged(entry->value)) {
		buffer_printf(&text,
			      "; to go on with it, put " HELPER_PREFIX
			      " before the URL on line %zu of %s",
			      entry->line, entry->origin);
	}
	return report_adopt_warning(report, WARNING_NORMAL, buffer_detach(&text), err);
}

static int advise_setting(struct convert_report *report, const struct vcs_repo *repo,
			  const char *purpose, const char *key, const char *value,
			  struct vcs_error *err)
{
	struct buffer text = { 0 };

	if (config_find(repo->config, key))
		return 0;
	buffer_printf(&text, "%s, also run: ", purpose);
	append_git(&text, repo);
	buffer_append_string(&text, " config");
	append_word(&text, key);
	append_word(&text, value);
	return report_adopt_warning(report, WARNING_NORMAL, buffer_detach(&text), err);
}

/* git-lfs cannot derive its server from a helper's URL. */
static int advise_on_lfs(struct convert_report *report, const struct vcs_repo *repo,
			 const struct remote_address *address, struct vcs_error *err)
{
	const char *url = address->entry->value;
	struct path key, endpoint;
	int rc;

	if (!can_be_bridged(url) || !dir_has(repo->common_dir, "lfs") ||
	    config_find(repo->config, "lfs.url") ||
	    config_next(repo->config, address->entry->key, NULL) != address->entry)
		return 0;
	rc = path_format(&key, err, "remote.%.*s.%s", SPAN_ARG(address->name),
			 address->is_push ? "lfspushurl" : "lfsurl");
	if (rc || config_find(repo->config, key.text))
		return rc;
	if (holds_secret(url))
		return report_warn(report, err,
				   "before that, set %s to the endpoint that `git lfs env` shows",
				   key.text);
	rc = lfs_endpoint(&endpoint, url, start_dir(repo), err);
	return rc ? rc :
		    advise_setting(report, repo, "to let git-lfs find its server", key.text,
				   endpoint.text, err);
}

/* Only a repository on this machine can be asked without a connection. */
static bool has_moved(const struct job *job, const char *url)
{
	struct span location = span_of_string(url);
	struct vcs_repo *remote = NULL;
	const char *together = job->input.options->migration_dir;
	struct path path, real;
	bool moved;

	/* The map that a partial clone needs comes from its converted server. */
	if (job->input.source->partial_clone && job->input.options->map_files.count)
		return true;
	cursor_skip_prefix(&location, "file://");
	if (path_join(&path, start_dir(job->input.source), (const char *)location.data, NULL))
		return false;
	if (together && !path_resolve(&real, path.text, NULL) && path_within(real.text, together))
		return true;
	moved = !repo_open(&remote, path.text, NULL) && remote->hash == job->known.to;
	repo_free(remote);
	return moved;
}

static bool has_submodules(const struct job *job)
{
	for (size_t i = 0; i < job->input.root_count; i++)
		if (job->roots[i].is_gitlink)
			return true;
	return false;
}

int advise_on_remotes(struct convert_report *report, const struct job *job, bool is_submodule,
		      struct vcs_error *err)
{
	const struct vcs_repo *repo = job->input.source;
	bool bridged = false;
	int rc = 0;

	/* git cannot run in such a repository at all: the latter is a removed submodule. */
	if (!(job->known.to->flags & HASH_GIT_READS) ||
	    (repo->work_tree && !path_is_directory(repo->work_tree)))
		return 0;
	for (size_t i = 0; !rc && i < repo->config->count; i++) {
		struct remote_address address;

		if (!read_address(&address, &repo->config->entries[i]) ||
		    string_starts_with(address.entry->value, HELPER_PREFIX) ||
		    has_moved(job, address.entry->value))
			continue;
		bridged = bridged || can_be_bridged(address.entry->value);
		rc = warn_of_address(report, repo, &address, err);
		if (!rc)
			rc = advise_on_lfs(report, repo, &address, err);
	}
	if (!rc && bridged && is_submodule)
		rc = advise_setting(report, repo, "to let `git submodule update` use that URL",
				    "protocol.vcs.allow", "always", err);
	if (!rc && bridged && has_submodules(job))
		rc = advise_setting(report, repo, "to fetch commits that move a submodule",
				    "vcs.fetchSubmodules", "true", err);
	return rc;
}
