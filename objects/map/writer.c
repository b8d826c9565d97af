#include "objects/map/writer.h"

#include <stdlib.h>

#include "objects/map/encode.h"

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

static int check_against(const struct map_table *table, const struct map_pair *pair,
			 struct vcs_error *err)
{
	struct map_pair stored;

	if (!map_table_find(&stored, table, MAP_OWN, &pair->own) &&
	    !map_table_find(&stored, table, MAP_OTHER, &pair->other))
		return 0;
	if (map_pair_same_ids(&stored, pair))
		return 0;
	return map_conflict(table->hashes, &stored, pair, err);
}

/* A recorded pair never changes. */
static int check_against_stored(const char *dir, const struct map_batch *batch,
				struct vcs_error *err)
{
	struct map_table table = { .hashes = { batch->own_hash, batch->other_hash } };
	int rc = map_table_load(&table, dir, err);

	for (size_t i = 0; !rc && table.file_count && i < batch->count; i++) {
		size_t at = picked(batch, i);

		rc = check_against(&table,
				   &(struct map_pair){ batch->own[at], batch->other[at], 0 }, err);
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
