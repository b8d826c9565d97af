/* The repository's own config file. */

#include "lib/lock.h"
#include "objects/convert/preserve/choice.h"
#include "objects/convert/preserve/settings.h"
#include "objects/convert/preserve/transfer.h"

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
		rc = transfer_put(self, path, model, err);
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
		rc = transfer_warn_of_clash(self, "config", clashes.items[i], err);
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

int transfer_config(struct transfer *self, struct vcs_error *err)
{
	struct file_entry wanted = { 0 }, present = { 0 };
	struct path path;
	int rc = transfer_find_wanted(&wanted, self, "config", err);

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
