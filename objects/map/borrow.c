#include "objects/map/borrow.h"

#include "lib/small_file.h"
#include "objects/map/files.h"
#include "objects/store/alternates.h"

#define MARK_FILE "vcs/map/borrowed"
#define MARK_TEXT "vcs-borrowed 1\n"

int map_list_lenders(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	struct string_list stores = { 0 }, missing = { 0 };
	struct path path;
	int rc = path_join(&path, common_dir, "objects", err);

	if (!rc)
		rc = alternates_collect(&stores, &missing, path.text,
					(struct extra_alternates){ 0 }, err);
	for (size_t i = 1; !rc && i < stores.count; i++) {
		rc = path_parent(&path, stores.items[i], err);
		if (!rc)
			rc = string_list_add(out, path.text, err);
	}
	string_list_release(&stores);
	string_list_release(&missing);
	return rc;
}

int map_is_borrowing(bool *out, const char *common_dir, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct path path;
	int rc = path_join(&path, common_dir, MARK_FILE, err);

	*out = !rc && path_is_file(path.text);
	if (*out)
		rc = file_read(&text, path.text, err);
	if (!rc && *out && !span_equal(buffer_span(&text), span_of_string(MARK_TEXT)))
		rc = error_set(
			err, VCS_EUNSUPPORTED,
			"%s is damaged or in a newer format; use a newer vcs, or remove it and run `vcs map build`",
			path.text);
	buffer_release(&text);
	return rc;
}

/* The first position from @position on whose pair is absent, or the count. */
static uint32_t next_absent(const struct map_file *file, uint32_t position)
{
	while (position < file->count && !file->flags.data[position])
		position++;
	return position;
}

/* Objects translate alike everywhere, so tables can only come to differ over a given id. */
bool map_tables_disagree(const struct map_table *table, const struct map_table *lent)
{
	for (size_t i = 0; i < table->file_count; i++) {
		const struct map_file *file = &table->files[i];

		for (uint32_t at = 0; (at = next_absent(file, at)) < file->count; at++) {
			struct map_pair theirs, pair = map_file_pair(file, at);

			if (map_table_contradicts(&theirs, lent, &pair))
				return true;
		}
	}
	return false;
}

static int keep_pair(struct map_builder *kept, const struct map_table *stored,
		     const struct map_table *lent, struct map_pair pair, struct vcs_error *err)
{
	struct map_pair found;
	struct span original;
	const bool has_original = map_table_original(&original, lent, &pair.own);

	if (map_table_find(&found, stored, MAP_OWN, &pair.own))
		return 0;
	return map_builder_add(kept, &pair, has_original ? &original : NULL, err);
}

static int keep_from_file(struct map_builder *kept, const struct map_table *stored,
			  const struct map_table *lent, const struct map_file *file,
			  struct vcs_error *err)
{
	struct span original;
	uint32_t at;
	int rc = 0;

	for (at = 0; !rc && (at = next_absent(file, at)) < file->count; at++)
		rc = keep_pair(kept, stored, lent, map_file_pair(file, at), err);
	for (uint32_t index = 0; !rc && index < file->original_count; index++)
		if (map_file_original_at(&original, &at, file, index))
			rc = keep_pair(kept, stored, lent, map_file_pair(file, at), err);
	return rc;
}

static int keep_underivable(const char *common_dir, const struct sharing *sharing,
			    const struct map_table *lent, struct vcs_error *err)
{
	const struct vcs_hash *own = lent->hashes[MAP_OWN], *other = lent->hashes[MAP_OTHER];
	struct map_builder kept = { .batch = { .own_hash = own, .other_hash = other } };
	struct map_table stored = { .hashes = { own, other } };
	struct path dir;
	int rc = map_table_dir(&dir, common_dir, other, err);

	if (!rc)
		rc = map_table_load(&stored, dir.text, err);
	if (!rc && !map_tables_disagree(&stored, lent))
		for (size_t i = 0; !rc && i < lent->file_count; i++)
			rc = keep_from_file(&kept, &stored, lent, &lent->files[i], err);
	if (!rc && kept.batch.count)
		rc = map_write(common_dir, sharing, &kept.batch, 1, err);
	map_builder_release(&kept);
	map_table_release(&stored);
	return rc;
}

int map_borrow(const char *common_dir, const struct sharing *sharing, const struct map_set *lent,
	       struct vcs_error *err)
{
	const struct map_table *table;
	bool marked;
	int rc = map_is_borrowing(&marked, common_dir, err);

	for (size_t i = 0; !rc && (table = map_set_at(lent, i)); i++)
		rc = keep_underivable(common_dir, sharing, table, err);
	return rc || marked ? rc : file_put(common_dir, MARK_FILE, span_of_string(MARK_TEXT), err);
}
