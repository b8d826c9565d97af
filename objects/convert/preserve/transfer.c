#include "objects/convert/preserve/transfer.h"

#include "objects/convert/preserve/choice.h"
#include "objects/convert/preserve/settings.h"

int transfer_note_change(struct transfer *self, const char *path, struct vcs_error *err)
{
	struct string_list *touched = &self->touched;
	struct path dir;
	int rc = path_parent(&dir, path, err);

	if (rc || self->dry_run ||
	    (touched->count && !strcmp(touched->items[touched->count - 1], dir.text)))
		return rc;
	return string_list_add(touched, dir.text, err);
}

int transfer_put(struct transfer *self, const char *path, struct file_entry *model,
		 struct vcs_error *err)
{
	/* Only the config is written through a link. */
	const char *after_copy = path_after_dir(path, self->dir);
	int rc = self->dry_run ? 0 : entry_write(path, model, err);

	if (!rc && !S_ISDIR(model->info.st_mode))
		self->report->files_changed++;
	if (self->dry_run && S_ISREG(model->info.st_mode))
		self->report->disk_bytes += (uint64_t)model->info.st_size;
	for (size_t i = 0; !rc && i < self->pinned.count; i++)
		rc = report_warn(self->report, err,
				 "%s%s still leads to %s, beside the old repository; keep that, or "
				 "move it and change the path",
				 self->move.to, after_copy ? after_copy : "/config",
				 self->pinned.items[i]);
	return rc ? rc : transfer_note_change(self, path, err);
}

int transfer_warn_of_clash(struct transfer *self, const char *name, const char *key,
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

int transfer_find_wanted(struct file_entry *out, struct transfer *self, const char *name,
			 struct vcs_error *err)
{
	int rc = entry_find(out, self->move.from, name, err);

	string_list_release(&self->pinned);
	self->move.pinned = &self->pinned;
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
