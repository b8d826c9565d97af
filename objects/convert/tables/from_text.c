#include "objects/convert/tables/from_text.h"

#include "lib/temp_dir.h"
#include "objects/map/text.h"
#include "objects/map/writer.h"

static void choose_hashes(struct map_batch *batch, const struct map_text *text,
			  const struct vcs_hash *other)
{
	const struct vcs_hash *old_hash = text->old_hash ? text->old_hash : hash_sha1();
	const struct vcs_hash *new_hash = text->new_hash ? text->new_hash : hash_sha256();

	batch->other_hash = other ? other : old_hash;
	batch->own_hash = other == new_hash ? old_hash : new_hash;
}

static int add_pair(void *builder, const struct map_pair *pair, struct vcs_error *err)
{
	return map_builder_add(builder, pair, NULL, err);
}

static int read_text(struct map_builder *builder, const char *path, const struct vcs_hash *other,
		     struct vcs_error *err)
{
	struct map_batch *batch = &builder->batch;
	struct map_text text = { 0 };
	int rc = map_text_load(&text, path, err);

	if (!rc && !batch->own_hash)
		choose_hashes(batch, &text, other);
	if (!rc)
		rc = map_text_each(&text, batch->own_hash, batch->other_hash, add_pair, builder,
				   err);
	map_text_release(&text);
	return rc;
}

int table_from_texts(struct map_set **out, const struct string_list *paths,
		     const struct vcs_hash *other, struct vcs_error *err)
{
	struct map_builder builder = { 0 };
	struct temp_dir dir = { 0 };
	int rc = 0;

	*out = NULL;
	for (size_t i = 0; !rc && i < paths->count; i++)
		rc = read_text(&builder, paths->items[i], other, err);
	if (!rc)
		rc = temp_dir_create(&dir, temporary_dir(), "tmp-table-", true, err);
	if (!rc)
		rc = map_write(dir.path, NULL, &builder.batch, 0, err);
	if (rc == VCS_ECONFLICT)
		error_prepend(
			err,
			"the maps disagree, as after converting one history with and without --missing=pad; use one repository's map at a time");
	if (!rc)
		rc = map_set_open(out, dir.path, builder.batch.own_hash, err);
	/* The table is mapped, so it outlives its file. */
	temp_dir_release(&dir);
	map_builder_release(&builder);
	return rc;
}
