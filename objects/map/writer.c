#include "objects/map/writer.h"

#include <stdlib.h>

#include "objects/map/files.h"

static size_t picked(const struct map_batch *batch, size_t number)
{
	return batch->picks ? batch->picks[number] : number;
}

static const uint8_t *batch_id(const void *context, enum map_side side, uint32_t number)
{
	const struct map_batch *batch = context;

	return (side == MAP_OWN ? batch->own : batch->other)[picked(batch, number)].bytes;
}

static uint8_t batch_flags(const void *context, uint32_t number)
{
	const struct map_batch *batch = context;

	return batch->flags ? batch->flags[picked(batch, number)] : 0;
}

/* A recorded pair never changes. */
static int check_against_stored(const char *dir, const struct map_batch *batch,
				struct vcs_error *err)
{
	struct map_table table = { .hashes = { batch->own_hash, batch->other_hash } };
	int rc = map_table_load(&table, dir, err);

	for (size_t i = 0; !rc && table.file_count && i < batch->count; i++) {
		size_t at = picked(batch, i);
		struct map_pair stored, pair = { batch->own[at], batch->other[at], 0 };

		if (map_table_contradicts(&stored, &table, &pair))
			rc = map_conflict(table.hashes, &stored, &pair, err);
	}
	map_table_release(&table);
	return rc == VCS_ECONFLICT ? error_wrap(err, rc, "cannot add to %s", dir) : rc;
}

static int write_batch(const char *dir, const struct sharing *sharing,
		       const struct map_batch *batch, unsigned threads, struct vcs_error *err)
{
	const struct oid_view views[MAP_SIDES] = {
		[MAP_OWN] = { batch->own, batch->picks, batch->count },
		[MAP_OTHER] = { batch->other, batch->picks, batch->count },
	};
	struct map_source source = {
		.hashes = { batch->own_hash, batch->other_hash },
		.count = (uint32_t)batch->count,
		.id = batch_id,
		.flags = batch_flags,
		.context = batch,
		.originals = batch->originals,
		.original_count = batch->original_count,
	};
	struct path path;
	int rc = 0;

	for (int side = 0; !rc && side < MAP_SIDES; side++)
		rc = oid_sort(&source.orders[side], &views[side], threads, err);
	if (!rc)
		rc = map_encode(&path, dir, sharing, &source, err);
	free(source.orders[MAP_OWN]);
	free(source.orders[MAP_OTHER]);
	return rc;
}

int map_write(const char *common_dir, const struct sharing *sharing, const struct map_batch *batch,
	      unsigned threads, struct vcs_error *err)
{
	const struct vcs_hash *const hashes[MAP_SIDES] = { batch->own_hash, batch->other_hash };
	struct path dir;
	int rc = map_table_dir(&dir, common_dir, batch->other_hash, err);

	if (!rc && batch->own_hash == batch->other_hash)
		rc = error_set(err, VCS_EINVALID,
			       "%s is this repository's own hash: it needs no table",
			       batch->own_hash->name);
	if (!rc && batch->count > MAP_MAX_PAIRS)
		rc = error_set(err, VCS_ELIMIT, "%s: too many pairs for one file", dir.text);
	if (!rc)
		rc = check_against_stored(dir.text, batch, err);
	if (!rc)
		rc = write_batch(dir.text, sharing, batch, threads, err);
	if (!rc)
		map_merge_small(dir.text, sharing, hashes);
	return rc;
}

static int add_original(struct map_builder *builder, const struct vcs_oid *own, struct span bytes,
			struct vcs_error *err)
{
	struct map_batch *batch = &builder->batch;
	struct buffer copy = { 0 };
	char *data;
	int rc = ARRAY_RESERVE(builder->originals, builder->originals_capacity,
			       batch->original_count + 1, err);

	if (rc)
		return rc;
	batch->originals = builder->originals;
	buffer_append_span(&copy, bytes);
	data = buffer_detach(&copy);
	if (!data)
		return error_no_memory(err);
	builder->originals[batch->original_count++] =
		(struct map_original){ *own, span_of(data, bytes.size) };
	return 0;
}

int map_builder_add(struct map_builder *builder, const struct map_pair *pair,
		    const struct span *original, struct vcs_error *err)
{
	struct map_batch *batch = &builder->batch;
	int rc;

	buffer_append_byte(&builder->flags, pair->flags);
	rc = buffer_check(&builder->flags, err);
	if (!rc)
		rc = oid_list_add(&builder->own, &pair->own, err);
	if (!rc)
		rc = oid_list_add(&builder->other, &pair->other, err);
	if (!rc && original)
		rc = add_original(builder, &pair->own, *original, err);
	/* The arrays stay in step: a pair that failed is in none of them. */
	batch->count += !rc;
	builder->own.count = builder->other.count = builder->flags.size = batch->count;
	batch->own = builder->own.ids;
	batch->other = builder->other.ids;
	batch->flags = builder->flags.data;
	return rc;
}

void map_builder_release(struct map_builder *builder)
{
	for (size_t i = 0; i < builder->batch.original_count; i++)
		free((void *)builder->originals[i].bytes.data);
	free(builder->own.ids);
	free(builder->other.ids);
	buffer_release(&builder->flags);
	free(builder->originals);
	*builder = (struct map_builder){ .batch = { .own_hash = builder->batch.own_hash,
						    .other_hash = builder->batch.other_hash } };
}
