#include "objects/bridge/client/clone.h"

#include <stdlib.h>

#include "lib/dir_tree.h"
#include "lib/newfile.h"
#include "objects/bridge/wire/url.h"
#include "objects/repo/config/edit.h"
#include "objects/repo/lfs.h"

static int has_objects(bool *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	const char *store = odb_store_path(repo->odb, 0);
	struct string_list names = { 0 };
	struct path packs;
	int rc = path_join(&packs, store, "pack", err);

	if (!rc)
		rc = dir_list_optional(&names, packs.text, err);
	*out = names.count;
	string_list_release(&names);
	if (!rc && !*out)
		rc = dir_list(&names, store, err);
	for (size_t i = 0; i < names.count; i++)
		*out |= strlen(names.items[i]) == 2;
	string_list_release(&names);
	return rc;
}

/* `git clone -c` may have added other refspecs, but the one for branches comes last of all. */
static bool fetches_branches(const struct config *config, const char *key)
{
	const struct config_entry *entry = NULL;

	while ((entry = config_next(config, key, entry))) {
		struct span spec = span_of_string(entry->value ? entry->value : "");

		cursor_skip_prefix(&spec, "+");
		if (entry->scope == CONFIG_LOCAL &&
		    (span_starts_with(spec, "refs/heads/") || span_starts_with(spec, "refs/*")))
			return true;
	}
	return false;
}

/* Since 2.44, HEAD holds a name that no branch can have until the hash is known. */
static bool has_stub_for_head(const struct vcs_repo *repo)
{
	struct buffer text = { 0 };
	struct path path;
	bool is_stub;

	if (repo->ref_format == REF_FORMAT_REFTABLE)
		return !dir_has(refs_common_dir(repo), "reftable");
	is_stub = !path_join(&path, repo->git_dir, "HEAD", NULL) &&
		  !file_read(&text, path.text, NULL) && !repo->refs_dir &&
		  span_is(buffer_span(&text), "ref: refs/heads/.invalid\n");
	buffer_release(&text);
	return is_stub;
}

int clone_detect(bool *out, const struct vcs_repo *repo, const char *remote_name,
		 struct vcs_error *err)
{
	const char *git_dir = repo_variable(repo, "GIT_DIR");
	struct path url_key, fetch_key;
	bool in_use = true;
	int rc = path_format(&url_key, err, "remote.%s.url", remote_name);

	*out = false;
	if (!rc)
		rc = path_format(&fetch_key, err, "remote.%s.fetch", remote_name);
	/* A fetch has begun FETCH_HEAD by now, and git gives a repository that it found as ".git".
	 */
	if (rc || !config_find(repo->config, url_key.text) || !git_dir ||
	    dir_has(repo->git_dir, "FETCH_HEAD"))
		return rc;
	if (has_stub_for_head(repo) ||
	    (*git_dir == '/' && !fetches_branches(repo->config, fetch_key.text)))
		rc = has_objects(&in_use, repo, err);
	*out = !rc && !in_use;
	return rc;
}

static int parse_hash(const struct vcs_hash **out, const char *name, struct vcs_error *err)
{
	*out = hash_by_name(name);
	if (*out == hash_sha1() || *out == hash_sha256())
		return 0;
	return error_set(err, VCS_EINVALID, "git cannot clone under '%s'; choose sha1 or sha256",
			 name);
}

static int read_hash(const struct vcs_hash **out, const struct config_entry *entry,
		     struct vcs_error *err)
{
	const char *name = NULL;
	int rc = config_entry_string(&name, entry, err);

	if (rc)
		return rc;
	rc = parse_hash(out, name, err);
	return rc ? config_entry_blame(entry, rc, err) : 0;
}

/* A submodule is of use only under the hash of the repository whose modules/ it lies in. */
static const struct vcs_hash *superproject_hash(const struct vcs_repo *repo)
{
	const struct vcs_hash *hash = NULL;

	for (const char *at = repo->git_dir; !hash && (at = strstr(at, "/modules/")); at++) {
		struct vcs_repo *outer = NULL;
		struct path dir;

		if (!path_format(&dir, NULL, "%.*s", (int)(at - repo->git_dir), repo->git_dir) &&
		    !repo_open(&outer, dir.text, NULL) && !strcmp(outer->git_dir, dir.text))
			hash = outer->hash;
		repo_free(outer);
	}
	return hash;
}

static int choose_hash(const struct vcs_hash **out, const struct vcs_repo *repo,
		       struct vcs_error *err)
{
	const struct config_entry *ours = config_find(repo->config, "vcs.objectformat");
	const struct config_entry *gits = config_find(repo->config, "init.defaultobjectformat");
	const char *variable = getenv("GIT_DEFAULT_HASH");
	int rc;

	if ((*out = superproject_hash(repo)))
		return 0;
	*out = hash_sha256();
	if (ours || (gits && !variable))
		return read_hash(out, ours ? ours : gits, err);
	rc = variable ? parse_hash(out, variable, err) : 0;
	return rc ? error_wrap(err, rc, "GIT_DEFAULT_HASH") : 0;
}

/* git does this for a plain path: later commands run in another directory. */
static int anchor_path(struct buffer *text, const char *origin, const struct remote *remote,
		       struct vcs_error *err)
{
	const struct config_entry *entry;
	struct path key, value, real;
	int rc = path_format(&key, err, "remote.%s.url", remote->name);

	if (rc || !url_is_path(remote->url) || strchr("/~", *remote->url))
		return rc;
	entry = config_find(remote->config, key.text);
	rc = path_format(&value, err, HELPER_PREFIX "%s", remote->url);
	if (rc || !entry || !entry->value || strcmp(entry->value, value.text) != 0)
		return rc;
	rc = path_resolve(&real, ".", err);
	/* What is not there may be short for PATH.git. */
	if (!rc && path_resolve(&value, remote->url, NULL))
		rc = path_join(&value, real.text, remote->url, err);
	if (!rc)
		rc = path_format(&real, err, HELPER_PREFIX "%s", value.text);
	return rc ? rc : config_text_set(text, origin, key.text, real.text, err);
}

/* git-lfs cannot derive its server from a helper's URL, and the checkout is about to need it. */
static int name_lfs_server(struct buffer *text, const char *origin, const struct remote *remote,
			   struct vcs_error *err)
{
	struct path key, endpoint;
	int rc = path_format(&key, err, "remote.%s.lfsurl", remote->name);

	if (rc || config_find(remote->config, key.text) ||
	    (!config_find(remote->config, "filter.lfs.process") &&
	     !config_find(remote->config, "filter.lfs.smudge")))
		return rc;
	rc = lfs_endpoint(&endpoint, remote->url, ".", err);
	return rc ? rc : config_text_set(text, origin, key.text, endpoint.text, err);
}

/* git writes the same once it has the refs, but 2.39 does not if there are none. */
static int set_hash(struct buffer *text, const char *origin, const struct vcs_repo *repo,
		    struct vcs_error *err)
{
	const struct vcs_hash *hash = NULL;
	int rc = choose_hash(&hash, repo, err);

	if (rc || hash == repo->hash)
		return rc;
	if (hash == hash_sha1())
		return config_text_unset(text, origin, "extensions.objectformat", err);
	rc = config_text_set(text, origin, "core.repositoryformatversion", "1", err);
	return rc ? rc : config_text_set(text, origin, "extensions.objectformat", hash->name, err);
}

int clone_configure(const struct vcs_repo *repo, const struct remote *remote, struct vcs_error *err)
{
	struct newfile lock = { .skip_sync = true };
	struct buffer text = { 0 };
	struct path path;
	int rc = path_join(&path, repo->common_dir, "config", err);

	if (!rc)
		rc = newfile_lock(&lock, path.text, err);
	if (!rc)
		rc = file_read(&text, path.text, err);
	if (!rc)
		rc = set_hash(&text, path.text, repo, err);
	if (!rc)
		rc = anchor_path(&text, path.text, remote, err);
	if (!rc)
		rc = name_lfs_server(&text, path.text, remote, err);
	if (!rc)
		rc = newfile_write(&lock, text.data, text.size, err);
	if (!rc)
		rc = newfile_commit(&lock, NULL, err);
	newfile_release(&lock);
	buffer_release(&text);
	return rc;
}
