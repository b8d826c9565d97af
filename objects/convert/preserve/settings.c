#include "objects/convert/preserve/settings.h"

#include "lib/hash/hash.h"
#include "lib/wildmatch.h"
#include "objects/repo/config/config.h"
#include "objects/repo/config/edit.h"
#include "objects/repo/config/parse.h"

typedef int setting_visitor(void *context, const char *key, const char *value,
			    struct vcs_error *err);

static int each_setting(const struct file_entry *file, setting_visitor *visit, void *context,
			struct vcs_error *err)
{
	struct config_parser parser = { .text = file->text.size ? buffer_span(&file->text) :
								  span_of_string(""),
					.origin = file->path.text };
	struct config_item item;
	int rc;

	do {
		rc = config_parser_next(&item, &parser, err);
		if (!rc && item.kind == CONFIG_ITEM_ENTRY)
			rc = visit(context, item.key, item.value ? item.value : "true", err);
	} while (!rc && item.kind != CONFIG_ITEM_END);
	config_parser_release(&parser);
	return rc;
}

static bool matches_any(const char *key, const char *const *globs)
{
	while (*globs && !wildmatch(*globs, key, 0))
		globs++;
	return *globs;
}

struct config_move {
	const struct relocation *move;
	struct path folder; /* of the file */
};

static int relocate_value(struct buffer *out, void *context, const char *key, const char *value,
			  struct vcs_error *err)
{
	static const char *const includes[] = { "include.path", "includeif.*.path", NULL };
	/* A server's programs run in the repository, where these then start. */
	static const char *const paths[] = { "core.hookspath", "core.*file",	   "lfs.storage",
					     "*fsck.skiplist", "mailmap.file",	   "gpg.ssh.*file",
					     "remote.*.url",   "remote.*.pushurl", NULL };
	const struct config_move *self = context;
	bool is_include = matches_any(key, includes);
	struct path expanded;
	int rc;

	if (*value == '~' && !config_expand_home(&expanded, value, NULL)) {
		rc = relocate_path(out, self->move, "", expanded.text, err);
		if (!rc && !strcmp(buffer_string(out), expanded.text)) {
			buffer_clear(out);
			buffer_append_string(out, value);
		}
		return rc;
	}
	if ((is_include || matches_any(key, paths)) && (*value == '/' || *value == '.'))
		return relocate_path(out, self->move, is_include ? self->folder.text : "", value,
				     err);
	relocate_text(out, self->move, value);
	return 0;
}

int config_relocate(struct file_entry *file, const char *name, const struct relocation *move,
		    struct vcs_error *err)
{
	struct config_move self = { move, { "" } };
	int rc = strchr(name, '/') ? path_parent(&self.folder, name, err) : 0;

	return rc ? rc : config_text_map(&file->text, file->path.text, relocate_value, &self, err);
}

static bool describes_format(const char *key)
{
	static const char *const own[] = { "core.repositoryformatversion",
					   "core.bare",
					   "core.worktree",
					   "core.filemode",
					   "core.symlinks",
					   "core.ignorecase",
					   "core.precomposeunicode",
					   "extensions.*",
					   NULL };
	/* git honours these in every version of the format. */
	static const char *const carried[] = { "extensions.preciousobjects",
					       "extensions.partialclone", NULL };

	return matches_any(key, own) && !matches_any(key, carried);
}

static int list_format_key(void *keys, const char *key, UNUSED const char *value,
			   struct vcs_error *err)
{
	return describes_format(key) ? string_list_add(keys, key, err) : 0;
}

static int set_format_key(void *context, const char *key, const char *value, struct vcs_error *err)
{
	struct file_entry *file = context;

	return describes_format(key) ?
		       config_text_set(&file->text, file->path.text, key, value, err) :
		       0;
}

int config_take_format(struct file_entry *file, const struct file_entry *own, struct vcs_error *err)
{
	struct string_list had = { 0 }, kept = { 0 };
	int rc = each_setting(file, list_format_key, &had, err);

	if (!rc)
		rc = each_setting(own, list_format_key, &kept, err);
	for (size_t i = 0; !rc && i < had.count; i++)
		if (!string_list_contains(&kept, had.items[i]))
			rc = config_text_unset(&file->text, file->path.text, had.items[i], err);
	string_list_release(&had);
	string_list_release(&kept);
	return rc ? rc : each_setting(own, set_format_key, file, err);
}

static int add_digest(void *out, const char *key, const char *value, struct vcs_error *err)
{
	struct digest digest;

	hash_buffer(digest.bytes, hash_sha256(), value, strlen(value));
	return describes_format(key) ? 0 : digests_add(out, key, digest, err);
}

int config_digest_keys(struct digests *out, const struct file_entry *file, struct vcs_error *err)
{
	int rc = each_setting(file, add_digest, out, err);

	digests_sort(out);
	return rc;
}

struct key_merge {
	struct file_entry *own;
	struct digests wanted, present;
	const struct digests *earlier;
	struct string_list *clashes;
	struct string_list taken;
};

static int merge_key(struct key_merge *merge, const char *key, struct vcs_error *err)
{
	struct digest wanted = digests_find(&merge->wanted, key);
	struct digest present = digests_find(&merge->present, key);
	struct digest earlier = digests_find(merge->earlier, key);
	int rc;

	if (digest_equal(wanted, present) || digest_equal(wanted, earlier))
		return 0;
	if (!digest_equal(present, earlier))
		return string_list_add(merge->clashes, key, err);
	rc = config_text_unset(&merge->own->text, merge->own->path.text, key, err);
	return rc ? rc : string_list_add(&merge->taken, key, err);
}

static int add_if_taken(void *context, const char *key, const char *value, struct vcs_error *err)
{
	struct key_merge *merge = context;

	return string_list_contains(&merge->taken, key) ?
		       config_text_add(&merge->own->text, merge->own->path.text, key, value, err) :
		       0;
}

int config_merge(struct file_entry *own, struct string_list *clashes,
		 const struct file_entry *wanted, const struct digests *earlier,
		 struct vcs_error *err)
{
	struct key_merge merge = { own, .earlier = earlier, .clashes = clashes };
	int rc = config_digest_keys(&merge.wanted, wanted, err);

	if (!rc)
		rc = config_digest_keys(&merge.present, own, err);
	for (size_t i = 0; !rc && i < merge.wanted.count; i++)
		rc = merge_key(&merge, merge.wanted.items[i].name, err);
	for (size_t i = 0; !rc && i < earlier->count; i++)
		if (digest_is_zero(digests_find(&merge.wanted, earlier->items[i].name)))
			rc = merge_key(&merge, earlier->items[i].name, err);
	if (!rc)
		rc = each_setting(wanted, add_if_taken, &merge, err);
	digests_release(&merge.wanted);
	digests_release(&merge.present);
	string_list_release(&merge.taken);
	return rc;
}
