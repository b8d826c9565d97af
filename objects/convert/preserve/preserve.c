#include "objects/convert/preserve/preserve.h"

#include "lib/dir_tree.h"
#include "lib/owner.h"
#include "objects/convert/advice/checks.h"
#include "objects/convert/preserve/choice.h"
#include "objects/convert/preserve/transfer.h"
#include "objects/repo/format.h"
#include "objects/repo/server_info.h"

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
		rc = transfer_drop_files(self, err);
	for (size_t i = 0; !rc && i < self->names.count; i++) {
		const char *name = self->names.items[i];

		if (!is_for_large_files(name)) {
			rc = transfer_file(self, name, err);
			continue;
		}
		rc = transfer_large_file(self, name, err);
		if (!rc && !strchr(name, '/'))
			rc = digests_add(&self->record.files, name, unchecked, err);
	}
	if (!rc)
		rc = transfer_config(self, err);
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
	string_list_release(&self->pinned);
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
				 { source->common_dir, staging->destination.text, NULL },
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

static struct transfer transfer_between(struct convert_report *report,
					const struct vcs_repo *source,
					const struct vcs_repo *target, bool dry_run)
{
	return (struct transfer){ report,
				  source,
				  { source->common_dir, target->common_dir, NULL },
				  target->common_dir,
				  .dry_run = dry_run };
}

int preserve_catch_up(struct convert_report *report, const struct vcs_repo *source,
		      const struct vcs_repo *target, bool dry_run, struct vcs_error *err)
{
	struct transfer self = transfer_between(report, source, target, dry_run);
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
	struct transfer self = transfer_between(report, source, target, dry_run);
	int rc = preserve_choose(&self.names, NULL, source->common_dir, err);

	for (size_t i = 0; !rc && i < self.names.count; i++)
		if (is_for_large_files(self.names.items[i]))
			rc = transfer_large_file(&self, self.names.items[i], err);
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
