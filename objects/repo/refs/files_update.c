/*
 * Transactions in the "files" format. packed-refs changes before any loose ref is removed, so
 * after a kill each ref has its old value or its new one.
 */

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/newfile.h"
#include "objects/repo/refs/files.h"
#include "objects/repo/refs/log_file.h"
#include "objects/repo/refs/loose.h"
#include "objects/repo/refs/packed.h"

/* Past this many changes, one new packed-refs costs less than two syncs for each. */
#define MAX_LOOSE_CHANGES 16
/* Folders such as "refs/heads" stay when they are empty. */
#define KEPT_FOLDER_DEPTH 2
#define LOCK_ATTEMPTS 10

/* Its strings are borrowed. */
static struct ref new_value(const struct ref_change *change)
{
	const struct ref_update *update = &change->update;

	return (struct ref){ (char *)update->name, (char *)update->new_target, update->new_id,
			     change->peeled };
}

static bool goes_to_packed(const struct ref_batch *batch, const struct ref_change *change)
{
	struct ref ref = new_value(change);

	return !change->log_only && ref_is_packable(&ref) &&
	       (ref_change_deletes(change) || batch->at_once || batch->count > MAX_LOOSE_CHANGES);
}

static int make_parents(const char *path, const struct sharing *sharing, struct vcs_error *err)
{
	struct path dir;
	int rc = path_parent(&dir, path, err);

	if (!rc)
		rc = dir_create_unsynced(dir.text, sharing, err);
	if (rc == VCS_EEXISTS)
		rc = error_set(
			err, VCS_ECONFLICT,
			"%s and a ref named as one of its directories cannot both exist; delete or rename one",
			path);
	return rc;
}

static int lock_ref(struct locks *locks, const char *path, struct vcs_error *err)
{
	int rc = VCS_ENOTFOUND;

	/* git may prune the empty directory before the lock is in it. */
	for (unsigned attempt = 0; rc == VCS_ENOTFOUND && attempt < LOCK_ATTEMPTS; attempt++) {
		rc = make_parents(path, locks->sharing, err);
		if (!rc)
			rc = locks_take(locks, path, err);
	}
	return rc;
}

static int take_locks(struct locks *locks, const struct ref_batch *batch, struct vcs_error *err)
{
	bool packed = false;
	struct path path;
	int rc = ref_lock_timeout(&locks->wait_ms, batch->repo, "core.filesRefLockTimeout", err);

	for (size_t i = 0; !rc && i < batch->count; i++) {
		packed |= goes_to_packed(batch, &batch->changes[i]);
		rc = files_path(&path, batch->repo, "", batch->changes[i].update.name, err);
		if (!rc)
			rc = lock_ref(locks, path.text, err);
	}
	if (!rc && packed)
		rc = ref_lock_timeout(&locks->wait_ms, batch->repo, "core.packedRefsTimeout", err);
	if (!rc && packed)
		rc = packed_refs_path(&path, batch->repo, err);
	return rc || !packed ? rc : locks_take(locks, path.text, err);
}

static int write_packed(const struct ref_batch *batch, struct vcs_error *err)
{
	struct ref_list changes = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < batch->count; i++) {
		struct ref ref = new_value(&batch->changes[i]);

		if (!batch->changes[i].unchanged && goes_to_packed(batch, &batch->changes[i]))
			rc = ref_list_add(&changes, &ref, err);
	}
	if (!rc && changes.count)
		rc = packed_refs_amend(batch->repo, &changes, err);
	ref_list_release(&changes);
	return rc;
}

/* Deleted refs may have left directories where a file is to go. */
static int clear_empty_folders(const char *path, struct vcs_error *err)
{
	struct string_list found = { 0 }, entries = { 0 };
	int rc = path_is_directory(path) ? string_list_add(&found, path, err) : 0;
	struct stat info;

	for (size_t i = 0; !rc && i < found.count; i++) {
		if (lstat(found.items[i], &info) || !S_ISDIR(info.st_mode))
			continue;
		rc = dir_list_optional(&entries, found.items[i], err);
		for (size_t n = 0; !rc && n < entries.count; n++)
			rc = string_list_adopt(
				&found, string_format("%s/%s", found.items[i], entries.items[n]),
				err);
	}
	for (size_t i = found.count; !rc && i--;)
		if (rmdir(found.items[i]) && errno != ENOENT)
			rc = error_from_errno(err, "%s is in the way of %s", found.items[i], path);
	string_list_release(&entries);
	string_list_release(&found);
	return rc;
}

static int write_log(const struct ref_batch *batch, const struct ref_change *change,
		     struct vcs_error *err)
{
	const struct reflog_entry entry = { change->logged_old, change->logged_new,
					    (char *)batch->who, (char *)batch->message, 0 };
	struct path path;
	int rc = files_path(&path, batch->repo, "logs/", change->update.name, err);

	if (rc || change->logging == REF_LOG_NEVER ||
	    (change->logging == REF_LOG_IF_PRESENT && !path_is_file(path.text)))
		return rc;
	rc = make_parents(path.text, &batch->repo->sharing, err);
	if (!rc)
		rc = clear_empty_folders(path.text, err);
	return rc ? rc : log_file_append(path.text, &entry, batch->repo, err);
}

/* Notes the folders from that of @path upwards, @levels of them, as yet to be synced. */
static int note_folders(struct string_list *dirty, const char *path, size_t levels,
			struct vcs_error *err)
{
	struct path dir;
	int rc = path_format(&dir, err, "%s", path);

	while (!rc && levels--) {
		*strrchr(dir.text, '/') = '\0';
		rc = string_list_add(dirty, dir.text, err);
	}
	return rc;
}

static size_t folder_depth(const char *name)
{
	size_t depth = 0;

	for (; *name; name++)
		depth += *name == '/';
	return depth;
}

static int write_loose(struct string_list *dirty, const char *path, const struct ref_change *change,
		       const struct vcs_repo *repo, struct vcs_error *err)
{
	struct ref ref = new_value(change);
	char *text = loose_ref_text(&ref, repo->hash);
	int rc = text ? clear_empty_folders(path, err) : error_no_memory(err);

	if (!rc)
		rc = file_replace_locked(path, span_of_string(text), &repo->sharing, err);
	/* Taking the lock may have made them. */
	if (!rc && folder_depth(ref.name) > KEPT_FOLDER_DEPTH)
		rc = note_folders(dirty, path, folder_depth(ref.name), err);
	free(text);
	return rc;
}

static int remove_file(struct string_list *dirty, const char *path, struct vcs_error *err)
{
	if (path_is_directory(path))
		return 0;
	if (!unlink(path))
		return dirty ? note_folders(dirty, path, 1, err) : 0;
	return errno == ENOENT || errno == ENOTDIR ?
		       0 :
		       error_from_errno(err, "cannot remove %s", path);
}

static int apply_change(struct string_list *dirty, const struct ref_batch *batch,
			const struct ref_change *change, struct vcs_error *err)
{
	bool deletes = ref_change_deletes(change);
	struct path path;
	int rc = files_path(&path, batch->repo, "", change->update.name, err);

	if (rc || change->unchanged)
		return rc;
	if (!deletes && !goes_to_packed(batch, change))
		return write_loose(dirty, path.text, change, batch->repo, err);
	rc = remove_file(dirty, path.text, err);
	if (!rc && deletes)
		rc = files_path(&path, batch->repo, "logs/", change->update.name, err);
	return rc || !deletes ? rc : remove_file(NULL, path.text, err);
}

/* Packs the loose refs that are to change, as they are, so that none hides its new value. */
static int pack_old_values(struct string_list *dirty, const struct ref_batch *batch,
			   struct vcs_error *err)
{
	struct ref_list loose = { 0 };
	struct path path;
	int rc = 0;

	for (size_t i = 0; !rc && i < batch->count; i++) {
		struct ref old = batch->changes[i].old;

		if (oid_is_zero(&old.id) || !goes_to_packed(batch, &batch->changes[i]))
			continue;
		old.name = (char *)batch->changes[i].update.name;
		rc = files_path(&path, batch->repo, "", old.name, err);
		if (!rc && path_is_file(path.text))
			rc = ref_list_add(&loose, &old, err);
	}
	if (!rc && loose.count)
		rc = packed_refs_amend(batch->repo, &loose, err);
	for (size_t i = 0; !rc && i < loose.count; i++) {
		rc = files_path(&path, batch->repo, "", loose.refs[i].name, err);
		if (!rc)
			rc = remove_file(dirty, path.text, err);
	}
	ref_list_release(&loose);
	return rc;
}

static int apply(const struct ref_batch *batch, struct vcs_error *err)
{
	struct string_list dirty = { 0 };
	int rc = batch->at_once ? pack_old_values(&dirty, batch, err) : 0;

	for (size_t i = 0; !rc && i < batch->count; i++)
		rc = write_log(batch, &batch->changes[i], err);
	if (!rc)
		rc = write_packed(batch, err);
	/* Backwards, so that HEAD comes after the branch that it is to name. */
	for (size_t i = batch->count; !rc && i--;)
		rc = apply_change(&dirty, batch, &batch->changes[i], err);
	string_list_sort(&dirty);
	for (size_t i = 0; !rc && i < dirty.count; i++)
		if (!i || strcmp(dirty.items[i - 1], dirty.items[i]) != 0)
			rc = dir_sync(dirty.items[i], err);
	string_list_release(&dirty);
	return rc;
}

static void prune_folders(const struct vcs_repo *repo, const char *folder, const char *name)
{
	struct path path;

	if (files_path(&path, repo, folder, name, NULL))
		return;
	for (size_t depth = folder_depth(name); depth > KEPT_FOLDER_DEPTH; depth--) {
		*strrchr(path.text, '/') = '\0';
		if (rmdir(path.text))
			break;
	}
}

int files_update(struct ref_batch *batch, struct vcs_error *err)
{
	struct locks locks = { .sharing = &batch->repo->sharing };
	int rc = take_locks(&locks, batch, err);

	if (!rc)
		rc = ref_batch_check(batch, err);
	if (!rc)
		rc = apply(batch, err);
	locks_release(&locks);
	for (size_t i = 0; i < batch->count; i++) {
		prune_folders(batch->repo, "", batch->changes[i].update.name);
		if (ref_change_deletes(&batch->changes[i]))
			prune_folders(batch->repo, "logs/", batch->changes[i].update.name);
	}
	return rc;
}
