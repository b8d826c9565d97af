#include "objects/store/midx.h"

#include "lib/lock.h"

#define HEADER_SIZE 12
#define CHUNK_COUNT_OFFSET 6
#define PACK_COUNT_OFFSET 8
#define CHUNK_ROW_SIZE 12 /* a name of four letters, and an offset */

static bool names_missing_pack(struct span file, const char *pack_dir)
{
	struct span in = file, header, row, name;
	bool found = false;

	if (!cursor_take(&header, &in, HEADER_SIZE) || !span_starts_with(header, "MIDX"))
		return false;
	for (unsigned i = header.data[CHUNK_COUNT_OFFSET];
	     !found && i-- && cursor_take(&row, &in, CHUNK_ROW_SIZE);)
		found = cursor_skip_prefix(&row, "PNAM");
	if (!found || !cursor_skip(&file, load_be64(row.data)))
		return false;
	for (uint32_t i = load_be32(header.data + PACK_COUNT_OFFSET);
	     i-- && cursor_take_until(&name, &file, '\0');) {
		struct path path;

		if (!path_format(&path, NULL, "%s/%.*s", pack_dir, SPAN_ARG(name)) &&
		    !path_exists(path.text))
			return true;
	}
	return false;
}

static int check_file(bool *stale, const char *dir, const char *name, const char *pack_dir,
		      struct vcs_error *err)
{
	struct span file = { 0 };
	struct path path;
	int rc = path_join(&path, dir, name, err);

	if (!rc)
		rc = file_map(&file, path.text, err);
	*stale |= !rc && names_missing_pack(file, pack_dir);
	file_unmap(&file);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int midx_is_stale(bool *out, const char *pack_dir, struct vcs_error *err)
{
	struct string_list layers = { 0 };
	struct path dir;
	int rc = path_join(&dir, pack_dir, MIDX_NAME ".d", err);

	*out = false;
	if (!rc)
		rc = check_file(out, pack_dir, MIDX_NAME, pack_dir, err);
	if (!rc)
		rc = dir_list_optional(&layers, dir.text, err);
	for (size_t i = 0; !rc && i < layers.count; i++)
		if (string_ends_with(layers.items[i], ".midx"))
			rc = check_file(out, dir.text, layers.items[i], pack_dir, err);
	string_list_release(&layers);
	return rc;
}

int midx_remove(const char *pack_dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list_optional(&names, pack_dir, err);

	for (size_t i = 0; !rc && i < names.count; i++) {
		struct path path;

		if (!string_starts_with(names.items[i], MIDX_NAME) ||
		    string_ends_with(names.items[i], LOCK_SUFFIX))
			continue;
		rc = path_join(&path, pack_dir, names.items[i], err);
		if (!rc)
			rc = path_remove_tree(path.text, err);
	}
	string_list_release(&names);
	return rc;
}
