#include "objects/repo/server_info.h"

#include "lib/dir_tree.h"
#include "lib/small_file.h"
#include "objects/repo/hashed_files.h"

/* As in git. */
#define MAX_SYMREF_DEPTH 5

static void list_refs(struct buffer *out, const struct ref_list *refs, const struct vcs_hash *hash)
{
	for (size_t i = 0; i < refs->count; i++) {
		const struct ref *ref = &refs->refs[i];
		const char *name = ref->name;

		for (int depth = 1; ref && ref->target && depth < MAX_SYMREF_DEPTH; depth++)
			ref = ref_list_find(refs, ref->target);
		if (!ref || ref->target || !string_starts_with(name, "refs/"))
			continue;
		buffer_printf(out, "%s\t%s\n", oid_hex(&ref->id, hash).text, name);
		if (!oid_is_zero(&ref->peeled))
			buffer_printf(out, "%s\t%s^{}\n", oid_hex(&ref->peeled, hash).text, name);
	}
}

static int list_packs(struct buffer *out, const char *dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct path path;
	int rc = path_join(&path, dir, "objects/pack", err);

	if (!rc)
		rc = dir_list(&names, path.text, err);
	for (size_t i = 0; !rc && i < names.count; i++)
		if (string_ends_with(names.items[i], ".pack"))
			buffer_printf(out, "P %s\n", names.items[i]);
	buffer_append_byte(out, '\n');
	string_list_release(&names);
	return rc;
}

static int put_list(const char *dir, const char *name, const struct buffer *text,
		    struct vcs_error *err)
{
	struct buffer old = { 0 };
	struct path path;
	bool same = !text->failed && !path_join(&path, dir, name, NULL) &&
		    !file_read(&old, path.text, NULL) &&
		    span_equal(buffer_span(&old), buffer_span(text));

	buffer_release(&old);
	return same ? 0 : file_put_buffer(dir, name, text, err);
}

int server_info_write(const char *dir, const char *old_dir, const struct ref_list *refs,
		      const struct vcs_hash *hash, struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc = 0;

	if (dir_has(old_dir, REF_LIST)) {
		list_refs(&text, refs, hash);
		rc = put_list(dir, REF_LIST, &text, err);
	}
	buffer_clear(&text);
	if (!rc && dir_has(old_dir, PACK_LIST)) {
		rc = list_packs(&text, dir, err);
		if (!rc)
			rc = put_list(dir, PACK_LIST, &text, err);
	}
	buffer_release(&text);
	return rc;
}
