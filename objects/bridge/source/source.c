#include "objects/bridge/source/source.h"

#include <stdlib.h>
#include <unistd.h>

#include "objects/bridge/client/fetch/mirror.h"
#include "objects/bridge/source/bundle.h"
#include "objects/bridge/wire/url.h"
#include "objects/convert/staging.h"

/* As in git, what is on disk goes first: a directory may have a colon in its name. */
static bool is_url(const char *text)
{
	struct path bare;

	return !url_is_path(text) && !path_exists(text) &&
	       (path_format(&bare, NULL, "%s.git", text) || !path_exists(bare.text));
}

/* The name is fixed, so that a later run clears what a killed one left. */
static int claim_dir_beside(struct local_source *source, const char *parent, const char *name,
			    struct vcs_error *err)
{
	const char *dir = source->dir.text;
	struct stat info;
	int rc = path_format(&source->dir, err, "%s/.%.200s.vcs-source", parent, name);

	if (!rc && mkdir(dir, 0700) && (lstat(dir, &info) || !S_ISDIR(info.st_mode)))
		rc = error_set(err, VCS_EIO, "cannot make the directory %s", dir);
	return rc ? rc : dir_lock_take(&source->lock, dir, "another conversion", err);
}

static int claim_temporary_dir(struct local_source *source, struct vcs_error *err)
{
	struct path pattern;
	int rc = path_join(&pattern, temporary_dir(), "vcs-source-XXXXXX", err);

	if (!rc && !mkdtemp(pattern.text))
		rc = error_from_errno(err, "cannot make a directory in %s", temporary_dir());
	if (rc)
		return rc;
	rc = path_resolve(&source->dir, pattern.text, err);
	if (!rc)
		rc = dir_lock_take(&source->lock, source->dir.text, "another conversion", err);
	if (rc)
		rmdir(pattern.text);
	return rc;
}

/* The copy goes beside the destination if it can: that disk has room, and TMPDIR may not. */
static int make_room(struct local_source *source, struct vcs_error *err)
{
	struct staging staging = { 0 };
	struct path parent;
	bool vacant;
	int rc = staging_plan(&vacant, &staging, source->destination, err);

	if (!rc && vacant && !source->options->dry_run)
		rc = staging_check_writable(&staging, err);
	if (!rc)
		rc = path_parent(&parent, staging.destination.text, err);
	if (rc)
		return rc;
	if (!path_exists(parent.text))
		parent = staging.existing;
	if (source->options->dry_run || access(parent.text, W_OK))
		rc = claim_temporary_dir(source, err);
	else
		rc = claim_dir_beside(source, parent.text,
				      strrchr(staging.destination.text, '/') + 1, err);
	if (!rc)
		rc = path_join(&source->copy, source->dir.text, "source.git", err);
	source->path = source->copy.text;
	return rc ? rc : path_remove_tree(source->path, err);
}

static int download(const struct local_source *source, struct vcs_error *err)
{
	struct remote remote = { .verbosity = 1, .output.progress = source->options->progress };
	struct config *config = NULL;
	int rc = config_load(&config, NULL, err);
	char *url = rc ? NULL : url_rewrite(source->given, config);

	remote.name = remote.url = url;
	remote.config = config;
	if (!rc)
		rc = url ? remote_mirror_chosen(source->path, &remote, source->options, err) :
			   error_no_memory(err);
	free(url);
	config_free(config);
	return rc;
}

int local_source_open(struct local_source *source, struct convert_report *report,
		      struct vcs_error *err)
{
	bool is_bundle = path_is_bundle(source->given);
	int rc;

	source->path = source->given;
	if (!is_bundle && !(source->may_be_url && is_url(source->given)))
		return 0;
	rc = make_room(source, err);
	if (rc)
		return rc;
	return is_bundle ?
		       bundle_unpack(report, source->path, source->given, source->options, err) :
		       download(source, err);
}

static void name_given(const struct local_source *source, int code, struct vcs_error *err)
{
	const struct vcs_error failure = *err;
	const char *copy = strstr(failure.message, source->path);
	const char *rest = copy ? copy + strlen(source->path) : NULL;
	char *shown = rest && *rest != '/' ? url_shown(source->given) : NULL;

	if (shown)
		error_write(err, code, "%.*s%s%s", (int)(copy - failure.message), failure.message,
			    shown, rest);
	free(shown);
}

int local_source_close(struct local_source *source, int rc, struct vcs_error *err)
{
	if (!source->lock.held)
		return rc;
	if (rc && err)
		name_given(source, rc, err);
	path_remove_tree(source->dir.text, NULL);
	dir_lock_release(&source->lock);
	return rc;
}
