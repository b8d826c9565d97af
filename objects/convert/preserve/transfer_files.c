/*
 * Each file is held against the record. If only the source's has changed, the copy follows; if only
 * the copy's, it stays; if both, it stays with a warning.
 */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/system/system.h"
#include "objects/convert/preserve/choice.h"
#include "objects/convert/preserve/transfer.h"

/* A larger file is taken to be unchanged if its size, time and mode are. */
#define SMALL_FILE_SIZE (64 * KIB)

/* A script is its author's to edit. */
static int warn_of_old_path(struct transfer *self, const char *name, const struct file_entry *file,
			    struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc = 0;

	if (S_ISREG(file->info.st_mode) && file->info.st_mode & S_IXUSR &&
	    (uint64_t)file->info.st_size <= SMALL_FILE_SIZE && !string_ends_with(name, ".sample"))
		rc = file_read(&text, file->path.text, err);
	if (!rc && text_mentions_path(buffer_string(&text), self->move.from))
		rc = report_warn(self->report, err,
				 "%s/%s names the old repository, %s; edit it if it means its own",
				 self->move.to, name, self->move.from);
	buffer_release(&text);
	return rc;
}

static bool looks_unchanged(const struct stat *a, const struct stat *b)
{
	return S_ISREG(a->st_mode) && (uint64_t)a->st_size > SMALL_FILE_SIZE &&
	       a->st_mode == b->st_mode && a->st_size == b->st_size && stat_same_mtime(a, b);
}

/* *@follows says whether the copy's is to be replaced. */
static int judge(bool *follows, struct transfer *self, const char *name,
		 const struct file_entry *wanted, const struct file_entry *present,
		 struct vcs_error *err)
{
	struct digest earlier = digests_find(&self->earlier.files, name), new, own;
	int rc;

	if (!digest_is_zero(earlier) && looks_unchanged(&wanted->info, &present->info))
		return digests_add(&self->record.files, name, earlier, err);
	rc = entry_digest(&new, wanted, err);
	if (!rc)
		rc = digests_add(&self->record.files, name, new, err);
	if (rc || digest_equal(new, earlier))
		return rc;
	rc = entry_digest(&own, present, err);
	if (rc || digest_equal(new, own))
		return rc;
	*follows = digest_equal(own, earlier) || self->is_new;
	if (*follows || (S_ISDIR(wanted->info.st_mode) && S_ISDIR(present->info.st_mode)))
		return 0;
	return transfer_warn_of_clash(self, name, "", err);
}

static bool is_barred(const struct transfer *self, const char *name)
{
	for (size_t i = 0; i < self->barred.count; i++)
		if (path_after_dir(name, self->barred.items[i]))
			return true;
	return false;
}

/* What is missing there is always added, also behind a link that moves it to another disk. */
int transfer_large_file(struct transfer *self, const char *name, struct vcs_error *err)
{
	struct file_entry wanted = { 0 };
	struct path path;
	int rc = path_join(&path, self->dir, name, err);

	if (rc || path_exists(path.text))
		return rc;
	rc = transfer_find_wanted(&wanted, self, name, err);
	if (!rc && wanted.info.st_mode)
		rc = transfer_put(self, path.text, &wanted, err);
	buffer_release(&wanted.text);
	return rc;
}

int transfer_file(struct transfer *self, const char *name, struct vcs_error *err)
{
	struct file_entry wanted = { 0 }, present = { 0 };
	bool follows = false;
	int rc;

	if (is_barred(self, name))
		return digests_add(&self->record.files, name,
				   digests_find(&self->earlier.files, name), err);
	rc = transfer_find_wanted(&wanted, self, name, err);
	if (!rc)
		rc = entry_find(&present, self->dir, name, err);
	if (!rc && wanted.info.st_mode)
		rc = judge(&follows, self, name, &wanted, &present, err);
	if (!rc && follows)
		rc = transfer_put(self, present.path.text, &wanted, err);
	if (!rc && follows)
		rc = warn_of_old_path(self, name, &wanted, err);
	if (!rc && !follows && S_ISDIR(wanted.info.st_mode) && !S_ISDIR(present.info.st_mode))
		rc = string_list_add(&self->barred, name, err);
	buffer_release(&wanted.text);
	buffer_release(&present.text);
	return rc;
}

/* Behind a link lie files that others share. */
static bool is_in_real_directory(const char *path)
{
	struct path dir, real;

	return !path_parent(&dir, path, NULL) && !path_resolve(&real, dir.text, NULL) &&
	       !strcmp(dir.text, real.text);
}

static int drop_file(struct transfer *self, const struct named_digest *earlier,
		     struct vcs_error *err)
{
	struct file_entry present = { 0 };
	struct digest own;
	int rc = entry_find(&present, self->dir, earlier->name, err);
	const char *path = present.path.text;

	if (!rc)
		rc = entry_digest(&own, &present, err);
	buffer_release(&present.text);
	if (rc || !present.info.st_mode || !is_in_real_directory(path))
		return rc;
	if (!digest_equal(own, earlier->digest))
		return report_warn(self->report, err,
				   "%s is gone from the source, but was changed and so stays",
				   path);
	if (!self->dry_run && remove(path))
		return errno == ENOTEMPTY || errno == EEXIST ?
			       0 :
			       error_from_errno(err, "cannot remove %s", path);
	self->report->files_changed += !S_ISDIR(present.info.st_mode);
	return transfer_note_change(self, path, err);
}

static int compare_strings(const void *name, const void *item)
{
	return strcmp(name, *(char *const *)item);
}

/* Last to first, so that a directory is empty when its turn comes. */
int transfer_drop_files(struct transfer *self, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = self->earlier.files.count; !rc && i--;) {
		const struct named_digest *earlier = &self->earlier.files.items[i];

		if (strcmp(earlier->name, "config") != 0 && !is_for_large_files(earlier->name) &&
		    !(self->names.count &&
		      bsearch(earlier->name, self->names.items, self->names.count, sizeof(char *),
			      compare_strings)))
			rc = drop_file(self, earlier, err);
	}
	return rc;
}
