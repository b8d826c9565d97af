#include "objects/convert/staging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/dir_tree.h"
#include "lib/system/system.h"
#include "objects/convert/preserve/preserve.h"
#include "objects/convert/ref_choice.h"

#define SUFFIX ".vcs-partial"

/* Resolves the part of @path that exists, and appends the rest. */
static int resolve_destination(struct staging *staging, const char *path, struct vcs_error *err)
{
	struct path known, parent;
	const char *rest;
	int rc = path_format(&known, err, "%s", path);

	if (!rc && !*path)
		rc = error_set(err, VCS_EINVALID, "the destination is an empty string");
	while (!rc && !path_exists(known.text) && strcmp(known.text, ".") != 0) {
		rc = path_parent(&parent, known.text, err);
		known = parent;
	}
	if (!rc)
		rc = path_resolve(&staging->existing, known.text, err);
	if (rc)
		return rc;
	rest = !strcmp(known.text, ".") && !string_starts_with(path, "./") &&
			       strcmp(path, ".") != 0 ?
		       path :
		       path + strlen(known.text);
	rest += strspn(rest, "/");
	rc = path_join(&staging->destination, staging->existing.text, rest, err);
	for (size_t end = strlen(staging->destination.text);
	     end > 1 && staging->destination.text[end - 1] == '/';)
		staging->destination.text[--end] = '\0';
	return rc;
}

/* A mount point cannot be replaced, and a shell would be left in the directory that was. */
static bool must_be_filled(const char *path, const char *parent)
{
	struct stat self, above, current;

	if (stat(path, &self))
		return false;
	return stat(parent, &above) || self.st_dev != above.st_dev || system_is_mount_root(path) ||
	       access(parent, W_OK) || (!stat(".", &current) && is_same_file(&current, &self));
}

/*
 * While a destination is being filled, its entries move up one by one and HEAD goes last. As long
 * as HEAD is still below, whatever else is there is a killed run's.
 */
static bool is_half_filled(const struct staging *staging)
{
	struct path head;

	return !path_format(&head, NULL, "%s/" SUFFIX "/HEAD", staging->destination.text) &&
	       path_exists(head.text);
}

static bool is_repository_entry(const struct staging *staging, const char *name)
{
	static const char *const entries[] = { "config", "objects", "packed-refs",
					       "refs",	 "shallow", "vcs" };
	struct path below;

	for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
		if (!strcmp(name, entries[i]))
			return true;
	/* The record of preserved files may have moved up already. */
	return ref_is_carried_root(name) || preserve_brought(staging->destination.text, name) ||
	       (!path_join(&below, staging->destination.text, SUFFIX, NULL) &&
		preserve_brought(below.text, name));
}

static int list_occupants(struct string_list *names, bool *vacant, const struct staging *staging,
			  struct vcs_error *err)
{
	const char *path = staging->destination.text;
	bool half_filled = is_half_filled(staging);
	int rc = path_is_directory(path) ? dir_list(names, path, err) : 0;

	*vacant = path_is_directory(path) || !path_exists(path);
	for (size_t i = 0; i < names->count; i++)
		if (strcmp(names->items[i], SUFFIX) != 0 &&
		    !(half_filled && is_repository_entry(staging, names->items[i])))
			*vacant = false;
	return rc;
}

int staging_plan(bool *vacant, struct staging *staging, const char *destination,
		 struct vcs_error *err)
{
	const char *path = staging->destination.text;
	struct string_list names = { 0 };
	struct path parent;
	int rc = resolve_destination(staging, destination, err);

	if (!rc)
		rc = path_parent(&parent, path, err);
	if (!rc)
		rc = list_occupants(&names, vacant, staging, err);
	staging->inside = !rc && (names.count || must_be_filled(path, parent.text));
	string_list_release(&names);
	if (rc)
		return rc;
	if (staging->inside)
		return path_join(&staging->dir, path, SUFFIX, err);
	if (path_exists(path))
		staging->existing = parent;
	return path_format(&staging->dir, err, "%s/.%.200s" SUFFIX, parent.text,
			   strrchr(path, '/') + 1);
}

int staging_check_writable(const struct staging *staging, struct vcs_error *err)
{
	errno = ENOTDIR;
	if (!path_is_directory(staging->existing.text) || access(staging->existing.text, W_OK))
		return error_from_errno(err, "cannot create %s", staging->destination.text);
	return 0;
}

static int lock_dir(struct staging *staging, struct vcs_error *err)
{
	const char *dir = staging->dir.text;
	struct stat info;
	int rc;

	if (!lstat(dir, &info) && S_ISLNK(info.st_mode))
		return error_set(err, VCS_EIO, "cannot use %s: it is a symbolic link", dir);
	rc = dir_lock_take(&staging->lock, dir, "another conversion", err);
	/* Its last owner may have published it just now. */
	if (rc == VCS_ELOCKED || rc == VCS_ENOTFOUND)
		rc = error_set(err, VCS_ELOCKED,
			       "another conversion is writing %s; wait for it to finish",
			       staging->destination.text);
	return rc;
}

static int remove_entries(const char *dir, const struct string_list *names, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < names->count; i++) {
		struct path path;

		rc = path_join(&path, dir, names->items[i], err);
		if (!rc && strcmp(names->items[i], SUFFIX) != 0)
			rc = path_remove_tree(path.text, err);
	}
	return rc;
}

static int refuse_occupied(const struct staging *staging, struct vcs_error *err)
{
	return error_set(err, VCS_EEXISTS, "%s was created or filled while the conversion ran",
			 staging->destination.text);
}

/* Takes back what had moved up into a half-filled destination. */
static int empty_destination(const struct staging *staging, struct vcs_error *err)
{
	struct string_list names = { 0 };
	bool vacant;
	int rc = list_occupants(&names, &vacant, staging, err);

	if (!rc && !vacant)
		rc = refuse_occupied(staging, err);
	if (!rc && staging->inside)
		rc = remove_entries(staging->destination.text, &names, err);
	string_list_release(&names);
	return rc;
}

int staging_open(struct staging *staging, struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct stat destination;
	int rc = dir_create(staging->dir.text, err);

	if (!rc)
		rc = lock_dir(staging, err);
	if (!rc)
		rc = empty_destination(staging, err);
	if (!rc)
		rc = dir_list(&names, staging->dir.text, err);
	if (!rc)
		rc = remove_entries(staging->dir.text, &names, err);
	string_list_release(&names);
	/* Someone who prepared an empty directory meant its group and permissions to stay. */
	if (!rc && !stat(staging->destination.text, &destination) &&
	    ((fchown(staging->lock.fd, destination.st_uid, destination.st_gid) &&
	      fchown(staging->lock.fd, (uid_t)-1, destination.st_gid) && errno != EPERM) ||
	     fchmod(staging->lock.fd, destination.st_mode & 07777)))
		rc = error_from_errno(err, "cannot set the permissions of %s", staging->dir.text);
	return rc;
}

int staging_share(const struct staging *staging, struct sharing sharing, struct vcs_error *err)
{
	int rc = dir_share_below(staging->dir.text, &sharing, NULL, err);

	/* The directory already has its owner, and its mode too if the user made the destination.
	 */
	sharing.give_away = false;
	if (rc || path_exists(staging->destination.text))
		return rc;
	return sharing_apply(&sharing, staging->lock.fd, staging->dir.text, err);
}

static int move_up(const struct staging *staging, const char *name, struct vcs_error *err)
{
	struct path from, to;
	int rc = path_join(&from, staging->dir.text, name, err);

	if (!rc)
		rc = path_join(&to, staging->destination.text, name, err);
	return rc ? rc : file_rename(from.text, to.text, err);
}

static int fill_destination(const struct staging *staging, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = empty_destination(staging, err);

	if (!rc)
		rc = dir_list(&names, staging->dir.text, err);
	for (size_t i = 0; !rc && i < names.count; i++)
		if (strcmp(names.items[i], "HEAD") != 0)
			rc = move_up(staging, names.items[i], err);
	string_list_release(&names);
	if (!rc)
		rc = dir_sync(staging->destination.text, err);
	if (!rc)
		rc = move_up(staging, "HEAD", err);
	return rc ? rc : dir_sync(staging->destination.text, err);
}

int staging_publish(struct staging *staging, struct vcs_error *err)
{
	int rc = dir_sync(staging->dir.text, err);

	if (rc)
		return rc;
	if (staging->inside)
		return fill_destination(staging, err);
	if (rename(staging->dir.text, staging->destination.text))
		return errno == ENOTEMPTY || errno == EEXIST ?
			       refuse_occupied(staging, err) :
			       error_from_errno(err, "cannot create %s", staging->destination.text);
	dir_lock_release(&staging->lock);
	return dir_sync_parent(staging->destination.text, err);
}

void staging_tidy(const struct staging *staging)
{
	if (staging->inside)
		rmdir(staging->dir.text);
}

void staging_release(struct staging *staging)
{
	if (!staging->lock.held)
		return;
	if (is_half_filled(staging))
		empty_destination(staging, NULL);
	path_remove_tree(staging->dir.text, NULL);
	dir_lock_release(&staging->lock);
}
