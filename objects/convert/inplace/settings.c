#include "objects/convert/inplace/settings.h"

#include "objects/repo/config/config.h"
#include "objects/repo/config/edit.h"
#include "objects/repo/format.h"

#define VERSION_KEY "core.repositoryformatversion"
#define FORMAT_KEY "extensions.objectFormat"
#define COMPAT_KEY "extensions.compatObjectFormat"
/* git prints the name of an extension that it does not know, and nothing else of ours. */
#define GUARD_KEY "extensions.unfinished-vcs-convert-run-it-again"

int settings_read(struct buffer *out, const char *dir, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, dir, "config", err);

	buffer_clear(out);
	if (!rc)
		rc = file_read(out, path.text, err);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int settings_hash(const struct vcs_hash **out, const char *dir, struct vcs_error *err)
{
	struct repo_format format;
	int rc = repo_format_read(&format, dir, dir, err);

	*out = format.hash;
	return rc;
}

static int load(struct config **out, const char *dir, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, dir, "config", err);

	return rc ? rc : config_load_file(out, path.text, err);
}

/* A NULL @value removes @key. */
static int assign(struct buffer *text, const char *key, const char *value, struct vcs_error *err)
{
	return value ? config_text_set(text, "config", key, value, err) :
		       config_text_unset(text, "config", key, err);
}

int settings_convert(struct buffer *out, const char *dir, const struct vcs_hash *hash,
		     struct vcs_error *err)
{
	int rc = settings_read(out, dir, err);

	if (!rc)
		rc = assign(out, VERSION_KEY, "1", err);
	/* SHA-1 is the default; without the key, tools older than the extension can read it too. */
	if (!rc)
		rc = assign(out, FORMAT_KEY, hash == hash_sha1() ? NULL : hash->name, err);
	return rc ? rc : assign(out, COMPAT_KEY, NULL, err);
}

/* The version stays 1, which suits whatever extensions have been turned on since. */
static int take_format(struct buffer *text, const char *backup, struct vcs_error *err)
{
	static const char *const keys[] = { FORMAT_KEY, COMPAT_KEY, "extensions.refStorage" };
	struct config *old = NULL;
	int rc = load(&old, backup, err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(keys); i++) {
		const char *value = NULL;

		rc = config_get_string(&value, old, keys[i], err);
		if (!rc)
			rc = assign(text, keys[i], value, err);
	}
	config_free(old);
	return rc;
}

int settings_revert(struct buffer *out, const char *dir, const struct vcs_hash *hash,
		    const char *backup, struct vcs_error *err)
{
	struct buffer unedited = { 0 };
	int rc = settings_convert(&unedited, backup, hash, err);

	if (!rc)
		rc = settings_read(out, dir, err);
	if (!rc)
		rc = span_equal(buffer_span(out), buffer_span(&unedited)) ?
			     settings_read(out, backup, err) :
			     take_format(out, backup, err);
	buffer_release(&unedited);
	return rc;
}

int settings_make_guard(struct buffer *out, const char *name, struct vcs_error *err)
{
	int rc;

	buffer_append_string(
		out, "# `vcs convert` is replacing this repository. If it was interrupted, run it\n"
		     "# again: that finishes the job and brings the real config back.\n");
	rc = buffer_check(out, err);
	if (!rc)
		rc = assign(out, VERSION_KEY, "1", err);
	return rc ? rc : assign(out, GUARD_KEY, name, err);
}

int settings_find_guard(bool *found, const char *dir, const char *name, struct vcs_error *err)
{
	struct config *config = NULL;
	const char *value = NULL;
	int rc = load(&config, dir, err);

	if (!rc)
		rc = config_get_string(&value, config, GUARD_KEY, err);
	*found = value != NULL;
	if (value && strcmp(value, name) != 0)
		rc = error_set(err, VCS_ELOCKED,
			       "%s is part of another, unfinished conversion; run that again in %s",
			       dir, strcmp(value, ".") != 0 ? "its superproject" : dir);
	config_free(config);
	return rc;
}
