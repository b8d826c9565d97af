#include "objects/repo/format.h"

#define MAX_VERSION 1
#define EXTENSION_PREFIX "extensions."

struct extension {
	const char *name;
	int64_t since_version;
	/* NULL if it changes nothing that we read or write. */
	int (*apply)(struct repo_format *format, const struct config_entry *entry,
		     struct vcs_error *err);
};

static int unsupported(const struct config_entry *entry, const char *what, struct vcs_error *err)
{
	error_write(
		err, VCS_EUNSUPPORTED,
		"this version of vcs does not know the %s, so it cannot use the repository safely",
		what);
	return config_entry_blame(entry, VCS_EUNSUPPORTED, err);
}

static int unsupported_value(const struct config_entry *entry, const char *kind,
			     struct vcs_error *err)
{
	struct path what;
	int rc = path_format(&what, err, "%s '%.200s'", kind, entry->value);

	return rc ? rc : unsupported(entry, what.text, err);
}

static int read_hash(const struct vcs_hash **out, const struct config_entry *entry,
		     struct vcs_error *err)
{
	const char *name;
	int rc = config_entry_string(&name, entry, err);

	if (rc)
		return rc;
	*out = hash_by_name(name);
	if (!*out || !((*out)->flags & HASH_OBJECT_FORMAT))
		return unsupported_value(entry, "object format", err);
	return 0;
}

static int apply_object_format(struct repo_format *format, const struct config_entry *entry,
			       struct vcs_error *err)
{
	return read_hash(&format->hash, entry, err);
}

static int apply_compat_format(struct repo_format *format, const struct config_entry *entry,
			       struct vcs_error *err)
{
	return read_hash(&format->compat_hash, entry, err);
}

int ref_storage_parse(struct ref_storage *out, const char *text, struct vcs_error *err)
{
	const char *mark = strstr(text, "://");
	struct span name = span_of(text, mark ? (size_t)(mark - text) : strlen(text));
	const char *dir = mark ? mark + strlen("://") : "";

	if (span_is(name, "files"))
		out->format = REF_FORMAT_FILES;
	else if (span_is(name, "reftable"))
		out->format = REF_FORMAT_REFTABLE;
	else
		return error_set(
			err, VCS_EUNSUPPORTED,
			"this version of vcs does not know the ref format '%.*s', only files and reftable",
			SPAN_ARG(name));
	return path_format(&out->dir, err, "%s", dir);
}

static int apply_ref_storage(struct repo_format *format, const struct config_entry *entry,
			     struct vcs_error *err)
{
	const char *text;
	int rc = config_entry_string(&text, entry, err);

	return rc ? rc :
		    config_entry_blame(entry, ref_storage_parse(&format->refs, text, err), err);
}

static int apply_worktree_config(struct repo_format *format, const struct config_entry *entry,
				 struct vcs_error *err)
{
	return config_entry_bool(&format->worktree_config, entry, err);
}

static int apply_precious_objects(struct repo_format *format, const struct config_entry *entry,
				  struct vcs_error *err)
{
	return config_entry_bool(&format->precious_objects, entry, err);
}

static int apply_partial_clone(struct repo_format *format, const struct config_entry *entry,
			       struct vcs_error *err)
{
	const char *remote;

	format->partial_clone = true;
	return config_entry_string(&remote, entry, err);
}

static const struct extension extensions[] = {
	{ "noop", 0, NULL },
	{ "partialclone", 0, apply_partial_clone },
	{ "preciousobjects", 0, apply_precious_objects },
	{ "worktreeconfig", 0, apply_worktree_config },
	{ "compatobjectformat", 1, apply_compat_format },
	{ "noop-v1", 1, NULL },
	{ "objectformat", 1, apply_object_format },
	{ "refstorage", 1, apply_ref_storage },
	{ "relativeworktrees", 1, NULL },
	{ "submodulepathconfig", 1, NULL },
};

static int apply_extension(struct repo_format *format, const struct config_entry *entry,
			   struct vcs_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++) {
		const struct extension *extension = &extensions[i];

		if (strcmp(entry->key + strlen(EXTENSION_PREFIX), extension->name) != 0)
			continue;
		if (format->version >= extension->since_version)
			return extension->apply ? extension->apply(format, entry, err) : 0;
		error_write(err, VCS_EINVALID, "it needs core.repositoryformatversion = 1");
		return config_entry_blame(entry, VCS_EINVALID, err);
	}
	/* Version 0 is older than extensions, so there an unknown one means nothing. */
	return format->version ? unsupported(entry, "extension", err) : 0;
}

static int read_layout(struct repo_format *format, const struct config *config,
		       struct vcs_error *err)
{
	const char *work_tree = NULL;
	int rc = config_get_bool(&format->bare, config, "core.bare", err);

	if (!rc)
		rc = config_get_string(&work_tree, config, "core.worktree", err);
	if (!rc && work_tree)
		rc = path_format(&format->work_tree, err, "%s", work_tree);
	return rc;
}

static int read_settings(struct repo_format *format, const struct config *config, bool linked,
			 struct vcs_error *err)
{
	const struct config_entry *version = config_find(config, "core.repositoryformatversion");
	int rc = version ? config_entry_int(&format->version, version, err) : 0;

	if (rc || !version || format->version < 0)
		return rc;
	if (format->version > MAX_VERSION)
		return unsupported_value(version, "repository format version", err);
	for (size_t i = 0; !rc && i < config->count; i++)
		if (string_starts_with(config->entries[i].key, EXTENSION_PREFIX))
			rc = apply_extension(format, &config->entries[i], err);
	/* The shared file describes the main work tree, unless each has a file of its own. */
	if (!rc && (!linked || format->worktree_config))
		rc = read_layout(format, config, err);
	return rc;
}

static int load(struct config **out, const char *dir, const char *name, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, dir, name, err);

	return rc ? rc : config_load_file(out, path.text, err);
}

int repo_format_read(struct repo_format *out, const char *git_dir, const char *common_dir,
		     struct vcs_error *err)
{
	struct config *shared = NULL, *own = NULL;
	int rc = load(&shared, common_dir, "config", err);

	*out = (struct repo_format){ .version = -1, .hash = hash_sha1() };
	if (!rc)
		rc = read_settings(out, shared, strcmp(git_dir, common_dir) != 0, err);
	if (!rc && out->worktree_config)
		rc = load(&own, git_dir, "config.worktree", err);
	if (!rc && own)
		rc = read_layout(out, own, err);
	config_free(shared);
	config_free(own);
	return rc;
}
