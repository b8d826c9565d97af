/* What a value that is a path means. */

#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "lib/process.h"
#include "objects/repo/config/internal.h"

#define OPTIONAL ":(optional)"

int config_expand_home(struct path *out, const char *path, struct vcs_error *err)
{
	const char *rest = path + strcspn(path, "/");
	const char *home = getenv("HOME");
	struct passwd account, *found = NULL;
	char strings[4 * KIB];

	if (path[0] != '~')
		return path_format(out, err, "%s", path);
	if (rest > path + 1) {
		int rc = path_format(out, err, "%.*s", (int)(rest - path - 1), path + 1);

		if (rc)
			return rc;
		getpwnam_r(out->text, &account, strings, sizeof(strings), &found);
		home = found ? found->pw_dir : NULL;
	}
	if (!home)
		return error_set(err, VCS_EINVALID, "the home directory in '%s' is unknown", path);
	return path_format(out, err, "%s%s", home, rest);
}

/* Only git knows its prefix: the program in PATH may be a wrapper that lies anywhere. */
static int expand_prefix(struct path *out, const char *path, struct vcs_error *err)
{
	const char *const argv[] = { "git",	    "config",	 "-z", "--file=/dev/null",
				     "--type=path", "--default", path, "vcs.path",
				     NULL };
	/* No repository has a say. */
	const char *const env[] = { "GIT_DIR=/", NULL };
	struct buffer answer = { 0 }, errors = { 0 };
	const struct process git = { argv, env, .output = &answer, .errors = &errors };
	int status = 0, rc = process_run(&status, &git, err);

	if (rc == VCS_ENOTFOUND || (!rc && (status || buffer_string(&answer)[0] != '/')))
		rc = error_set(
			err, VCS_EUNSUPPORTED,
			"no git in PATH tells where '%s' is; install git, or give the path in full",
			path);
	if (!rc)
		rc = path_format(out, err, "%s", buffer_string(&answer));
	buffer_release(&answer);
	buffer_release(&errors);
	return rc;
}

int config_expand_path(struct path *out, const char *path, struct vcs_error *err)
{
	return string_starts_with(path, GIT_PREFIX_MARK) ? expand_prefix(out, path, err) :
							   config_expand_home(out, path, err);
}

/* One that cannot be examined is not missing: a list of revoked keys must not drop out so. */
static int check_present(const char *path, const char *dir, struct vcs_error *err)
{
	struct path full;
	struct stat info;
	int rc = path_join(&full, dir ? dir : ".", path, err);

	if (rc || (*path && !stat(full.text, &info)))
		return rc;
	if (!*path || errno == ENOENT)
		return error_set(err, VCS_ENOTFOUND, "there is no %s", full.text);
	error_write_errno(err, "cannot examine %s", full.text);
	return VCS_EIO;
}

int config_entry_path(struct path *out, const struct config_entry *entry, struct vcs_error *err)
{
	struct path expanded;
	const char *text;
	bool optional;
	int rc = config_entry_string(&text, entry, err);

	if (rc)
		return rc;
	optional = string_starts_with(text, OPTIONAL);
	rc = config_expand_path(&expanded, text + (optional ? strlen(OPTIONAL) : 0), err);
	if (!rc && optional)
		rc = check_present(expanded.text, entry->base_dir, err);
	if (!rc)
		*out = expanded;
	return config_entry_blame(entry, rc, err);
}

int config_get_path(struct path *out, const struct config *config, const char *key,
		    struct vcs_error *err)
{
	const struct config_entry *entry = config_find(config, key);
	int rc = entry ? config_entry_path(out, entry, err) : 0;

	return rc == VCS_ENOTFOUND ? 0 : rc;
}
