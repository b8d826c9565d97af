/*
 * Each file is held against the record. If only the source's has changed, the copy follows; if only
 * the copy's, it stays; if both, it stays with a warning. The record is written last.
 */

#include "objects/convert/preserve/preserve.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/dir_tree.h"
#include "lib/owner.h"
#include "objects/convert/advice/checks.h"
#include "objects/convert/preserve/choice.h"
#include "objects/convert/preserve/settings.h"
#include "objects/repo/format.h"
#include "objects/repo/server_info.h"

/* A larger file is taken to be unchanged if its size, time and mode are. */
#define SMALL_FILE_SIZE (64 * KIB)

struct transfer {
	struct convert_report *report;
	const struct vcs_repo *source;
	struct relocation move;
	const char *dir; /* where the copy is now */
	bool dry_run;
	bool is_new;

	struct string_list names;
	struct preserve_record earlier;
	struct preserve_record record;
	struct string_list barred;  /* directories that the copy has something else for */
	struct string_list touched; /* directories to sync */
};

static int note_change(struct transfer *self, const char *path, struct vcs_error *err)
{
	struct string_list *touched = &self->touched;
	struct path dir;
	int rc = path_parent(&dir, path, err);

	if (rc || self->dry_run ||
	    (touched->count && !strcmp(touched->items[touched->count - 1], dir.text)))
		return rc;
	return string_list_add(touched, dir.text, err);
}

static int put(struct transfer *self, const char *path, struct file_entry *model,
	       struct vcs_error *err)
{
	int rc = self->dry_run ? 0 : entry_write(path, model, err);

	if (!rc && !S_ISDIR(model->info.st_mode))
		self->report->files_changed++;
	if (self->dry_run && S_ISREG(model->info.st_mode))
		self->report->disk_bytes += (uint64_t)model->info.st_size;
	return rc ? rc : note_change(self, path, err);
}

static int warn_of_clash(struct transfer *self, const char *name, const char *key,
			 struct vcs_error *err)
{
	return report_warn(self->report, err,
			   "%s%s%s/%s was changed on both sides and stays as it is; compare it "
			   "with %s/%s",
			   key, *key ? " in " : "", self->move.to, name, self->move.from, name);
}

/* Whether the source's config includes @name, or would under another condition. */
static bool is_included(const struct transfer *self, const struct file_entry *file)
{
	const struct config *config = self->source->config;

	for (size_t i = 0; i < config->count; i++) {
		const struct config_entry *entry = &config->entries[i];
		struct path named, dir, path;
		struct stat info;

		if (string_starts_with(entry->key, "include") && entry->value &&
		    !config_expand_home(&named, entry->value, NULL) &&
		    !path_parent(&dir, entry->origin, NULL) &&
		    !path_join(&path, dir.text, named.text, NULL) && !stat(path.text, &info) &&
		    is_same_file(&info, &file->info))
			return true;
	}
	return false;
}

static int relocate_link(struct file_entry *link, const struct transfer *self, const char *name,
			 struct vcs_error *err)
{
	struct buffer target = { 0 };
	struct path folder = { "" };
	int rc = strchr(name, '/') ? path_parent(&folder, name, err) : 0;

	if (!rc)
		rc = relocate_path(&target, &self->move, folder.text, buffer_string(&link->text),
				   err);
	buffer_release(&link->text);
	link->text = target;
	return rc;
}

/* The source's @name as the copy should have it. */
static int find_wanted(struct file_entry *out, const struct transfer *self, const char *name,
		       struct vcs_error *err)
{
	int rc = entry_find(out, self->move.from, name, err);

	if (!rc && S_ISLNK(out->info.st_mode)) {
		rc = preserve_stat(&out->info, self->move.from, name, err);
		if (!rc && S_ISLNK(out->info.st_mode))
			return relocate_link(out, self, name, err);
		buffer_clear(&out->text);
	}
	if (rc || !S_ISREG(out->info.st_mode) || is_large_file_storage(name) ||
	    (strcmp(name, "config") != 0 && !is_included(self, out)))
		return rc;
	rc = entry_load(out, err);
	return rc ? rc : config_relocate(out, name, &self->move, err);
}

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
	       a->st_mode == b->st_mode && a->st_size == b->st_size &&
	       a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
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
	return warn_of_clash(self, name, "", err);
}

static bool is_barred(const struct transfer *self, const char *name)
{
	for (size_t i = 0; i < self->barred.count; i++)
		if (path_after_dir(name, self->barred.items[i]))
			return true;
	return false;
}

/* Whether @name is a store of large files, lies in one or leads to one. */
static bool is_for_large_files(const char *name)
{
	return is_large_file_storage(name) || path_after_dir("lfs/objects", name) ||
	       path_after_dir("annex/objects", name);
}

/* What is missing there is always added, also behind a link that moves it to another disk. */
static int carry_large_file(struct transfer *self, const char *name, struct vcs_error *err)
{
	struct file_entry wanted = { 0 };
	struct path path;
	int rc = path_join(&path, self->dir, name, err);

	if (rc || path_exists(path.text))
		return rc;
	rc = find_wanted(&wanted, self, name, err);
	if (!rc && wanted.info.st_mode)
		rc = put(self, path.text, &wanted, err);
	buffer_release(&wanted.text);
	return rc;
}

static int carry_file(struct transfer *self, const char *name, struct vcs_error *err)
{
	struct file_entry wanted = { 0 }, present = { 0 };
	bool follows = false;
	int rc;

	if (is_barred(self, name))
		return digests_add(&self->record.files, name,
				   digests_find(&self->earlier.files, name), err);
	rc = find_wanted(&wanted, self, name, err);
	if (!rc)
		rc = entry_find(&present, self->dir, name, err);
	if (!rc && wanted.info.st_mode)
		rc = judge(&follows, self, name, &wanted, &present, err);
	if (!rc && follows)
		rc = put(self, present.path.text, &wanted, err);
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
	return note_change(self, path, err);
}

static int compare_strings(const void *name, const void *item)
{
	return strcmp(name, *(char *const *)item);
}

/* Last to first, so that a directory is empty when its turn comes. */
static int drop_files(struct transfer *self, struct vcs_error *err)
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

/* Under git's lock, and only if git has not changed it since it was @seen. */
static int replace_config(struct transfer *self, const char *path, struct file_entry *model,
			  struct span seen, struct vcs_error *err)
{
	struct buffer now = { 0 };
	struct locks lock = { 0 };
	int rc = 0;

	if (!self->dry_run && !self->is_new) {
		rc = locks_take(&lock, path, err);
		if (!rc)
			rc = file_read(&now, path, err);
		if (!rc && !span_equal(buffer_span(&now), seen))
			rc = error_set(err, VCS_ECONFLICT,
				       "%s was changed just now; run this again", path);
	}
	if (!rc)
		rc = put(self, path, model, err);
	locks_release(&lock);
	buffer_release(&now);
	return rc;
}

/* Tools write to a config all the time, so it is followed key by key. */
static int merge_config(struct transfer *self, const struct file_entry *wanted,
			const struct file_entry *present, struct vcs_error *err)
{
	struct file_entry merged = { present->path, present->info, .is_loaded = true };
	struct string_list clashes = { 0 };
	int rc;

	buffer_append_span(&merged.text, buffer_span(&present->text));
	rc = buffer_check(&merged.text, err);
	if (!rc)
		rc = config_merge(&merged, &clashes, wanted, &self->earlier.keys, err);
	for (size_t i = 0; !rc && i < clashes.count; i++)
		rc = warn_of_clash(self, "config", clashes.items[i], err);
	/* It may get a password. */
	merged.info.st_mode &= wanted->info.st_mode | ~(mode_t)S_IRWXO;
	if (!rc && !span_equal(buffer_span(&merged.text), buffer_span(&present->text)))
		rc = replace_config(self, present->path.text, &merged, buffer_span(&present->text),
				    err);
	string_list_release(&clashes);
	buffer_release(&merged.text);
	return rc;
}

static int follow_config(struct transfer *self, struct file_entry *wanted,
			 const struct file_entry *present, struct vcs_error *err)
{
	struct digest earlier = digests_find(&self->earlier.files, "config"), new, own;
	int rc = config_take_format(wanted, present, err);

	if (!rc)
		rc = config_digest_keys(&self->record.keys, wanted, err);
	if (!rc)
		rc = entry_digest(&new, wanted, err);
	if (!rc)
		rc = entry_digest(&own, present, err);
	if (!rc)
		rc = digests_add(&self->record.files, "config", new, err);
	if (rc || (!self->is_new && (digest_equal(new, own) || digest_equal(new, earlier))))
		return rc;
	if (!self->is_new && !digest_equal(own, earlier))
		return merge_config(self, wanted, present, err);
	return replace_config(self, present->path.text, wanted, buffer_span(&present->text), err);
}

static int carry_config(struct transfer *self, struct vcs_error *err)
{
	struct file_entry wanted = { 0 }, present = { 0 };
	struct path path;
	int rc = find_wanted(&wanted, self, "config", err);

	if (!rc)
		rc = path_join(&path, self->dir, "config", err);
	/* A dry run may have no copy to look at. */
	if (!rc && path_exists(path.text)) {
		rc = path_resolve(&present.path, path.text, err);
		if (!rc)
			rc = preserve_stat(&present.info, self->dir, "config", err);
		if (!rc)
			rc = entry_load(&present, err);
	}
	if (!wanted.info.st_mode) {
		wanted.info = present.info;
		wanted.is_loaded = true;
	}
	if (!rc)
		rc = follow_config(self, &wanted, &present, err);
	buffer_release(&wanted.text);
	buffer_release(&present.text);
	return rc;
}

static int sync_touched(const struct transfer *self, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < self->touched.count; i++)
		if (path_exists(self->touched.items[i]))
			rc = dir_sync(self->touched.items[i], err);
	return rc;
}

/* Its digests give short settings away, so only those may read it who may read the config. */
static int save_record(struct transfer *self, struct vcs_error *err)
{
	struct file_entry file = { .is_loaded = true };
	struct buffer old = { 0 };
	struct path dir;
	int rc = path_join(&file.path, self->dir, PRESERVE_RECORD, err);

	preserve_record_format(&file.text, &self->record);
	if (!rc)
		rc = buffer_check(&file.text, err);
	if (self->dry_run && self->is_new)
		self->report->disk_bytes += file.text.size;
	if (!rc && !self->dry_run &&
	    (file_read(&old, file.path.text, NULL) ||
	     !span_equal(buffer_span(&old), buffer_span(&file.text)))) {
		rc = preserve_stat(&file.info, self->dir, "config", err);
		if (!rc)
			rc = path_parent(&dir, file.path.text, err);
		if (!rc)
			rc = dir_create_shared(dir.text, &self->source->sharing, err);
		if (!rc)
			rc = entry_write(file.path.text, &file, err);
		if (!rc)
			rc = dir_sync(dir.text, err);
	}
	buffer_release(&old);
	buffer_release(&file.text);
	return rc;
}

static int carry_all(struct transfer *self, struct string_list *left_behind, struct vcs_error *err)
{
	const struct digest unchecked = { { 1 } };
	int rc = preserve_choose(&self->names, left_behind, self->move.from, err);

	/* Parents still come first. */
	string_list_sort(&self->names);
	if (!rc)
		rc = drop_files(self, err);
	for (size_t i = 0; !rc && i < self->names.count; i++) {
		const char *name = self->names.items[i];

		if (!is_for_large_files(name)) {
			rc = carry_file(self, name, err);
			continue;
		}
		rc = carry_large_file(self, name, err);
		if (!rc && !strchr(name, '/'))
			rc = digests_add(&self->record.files, name, unchecked, err);
	}
	if (!rc)
		rc = carry_config(self, err);
	if (!rc)
		rc = sync_touched(self, err);
	return rc ? rc : save_record(self, err);
}

static void transfer_release(struct transfer *self)
{
	string_list_release(&self->names);
	preserve_record_release(&self->earlier);
	preserve_record_release(&self->record);
	string_list_release(&self->barred);
	string_list_release(&self->touched);
}

/* A source that was made read-only for the move must not leave us unable to write. */
static int imitate_source(const struct transfer *self, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = owner_imitate_tree(self->dir, self->move.from, err);

	if (!rc)
		rc = string_list_add(&names, ".", err);
	if (!rc)
		rc = paths_add_descendants(&names, self->dir, err);
	for (size_t i = 0; !rc && i < names.count; i++) {
		struct path path;
		struct stat info;

		rc = path_join(&path, self->dir, names.items[i], err);
		if (!rc && !lstat(path.text, &info) && S_ISDIR(info.st_mode) &&
		    !(info.st_mode & S_IWUSR) && chmod(path.text, (info.st_mode & 07777) | S_IWUSR))
			rc = error_from_errno(err, "cannot set the mode of %s", path.text);
	}
	string_list_release(&names);
	return rc;
}

int preserve_fill(struct convert_report *report, const struct vcs_repo *source,
		  const struct staging *staging, const struct ref_list *refs, bool dry_run,
		  struct vcs_error *err)
{
	struct transfer self = { report,
				 source,
				 { source->common_dir, staging->destination.text },
				 dry_run ? staging->destination.text : staging->dir.text,
				 dry_run,
				 .is_new = true };
	int rc = dry_run ? 0 :
			   server_info_write(self.dir, source->common_dir, refs, report->to, err);

	if (!rc && !dry_run)
		rc = imitate_source(&self, err);
	if (!rc && !dry_run && staging->inside)
		rc = owner_imitate(staging->destination.text, self.dir, err);
	if (!rc)
		rc = carry_all(&self, &report->left_behind, err);
	if (!rc && git_knows(report->to))
		rc = advise_on_hooks(report, source, err);
	transfer_release(&self);
	return rc;
}

/* Whether it holds just what a conversion without --preserve writes. */
static int is_plain_copy(bool *out, const struct vcs_repo *target, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = preserve_choose(&names, NULL, target->common_dir, err);

	*out = !rc && target->bare && !names.count;
	string_list_release(&names);
	return rc;
}

int preserve_catch_up(struct convert_report *report, const struct vcs_repo *source,
		      const struct vcs_repo *target, bool dry_run, struct vcs_error *err)
{
	struct transfer self = { report,
				 source,
				 { source->common_dir, target->common_dir },
				 target->common_dir,
				 .dry_run = dry_run };
	bool is_plain = false;
	int rc = preserve_record_read(&self.earlier, self.dir, err);

	if (!rc && !self.earlier.files.count && !dry_run)
		rc = is_plain_copy(&is_plain, target, err);
	if (is_plain)
		rc = imitate_source(&self, err);
	if (!rc)
		rc = carry_all(&self, NULL, err);
	transfer_release(&self);
	return rc;
}

int preserve_large_files(struct convert_report *report, const struct vcs_repo *source,
			 const struct vcs_repo *target, bool dry_run, struct vcs_error *err)
{
	struct transfer self = { report,
				 source,
				 { source->common_dir, target->common_dir },
				 target->common_dir,
				 .dry_run = dry_run };
	int rc = preserve_choose(&self.names, NULL, source->common_dir, err);

	for (size_t i = 0; !rc && i < self.names.count; i++)
		if (is_for_large_files(self.names.items[i]))
			rc = carry_large_file(&self, self.names.items[i], err);
	if (!rc)
		rc = sync_touched(&self, err);
	transfer_release(&self);
	return rc;
}

bool preserve_brought(const char *common_dir, const char *name)
{
	struct preserve_record record = { 0 };
	bool found = !preserve_record_read(&record, common_dir, NULL) &&
		     !digest_is_zero(digests_find(&record.files, name));

	preserve_record_release(&record);
	return found;
}
