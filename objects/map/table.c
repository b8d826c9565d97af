/* Lookups across the files of one table. */

#include <stdlib.h>

#include "objects/map/files.h"

const struct vcs_hash *map_table_hash(const struct map_table *table, enum map_side side)
{
	return table->hashes[side];
}

bool map_pair_is_padding(const struct map_pair *pair, const struct vcs_hash *own,
			 const struct vcs_hash *other)
{
	const struct map_pair padded = { .own = oid_padded(&pair->other, own),
					 .other = oid_padded(&pair->own, other) };

	return oid_equal(&padded.own, &pair->own) || oid_equal(&padded.other, &pair->other);
}

int map_conflict(const struct vcs_hash *const hashes[MAP_SIDES], const struct map_pair *a,
		 const struct map_pair *b, struct vcs_error *err)
{
	enum map_side shared = oid_equal(&a->own, &b->own) ? MAP_OWN : MAP_OTHER;
	enum map_side split = shared == MAP_OWN ? MAP_OTHER : MAP_OWN;

	return error_set(err, VCS_ECONFLICT, "the %s id %s is paired with two %s ids, %s and %s",
			 hashes[shared]->name, oid_hex(map_pair_id(a, shared), hashes[shared]).text,
			 hashes[split]->name, oid_hex(map_pair_id(a, split), hashes[split]).text,
			 oid_hex(map_pair_id(b, split), hashes[split]).text);
}

bool map_table_find(struct map_pair *out, const struct map_table *table, enum map_side side,
		    const struct vcs_oid *id)
{
	const struct vcs_oid wanted = *id; /* @id may lie within @out */
	bool found = false;

	/* Only a pair that was not computed can be bettered by a later file. */
	for (size_t i = 0; i < table->file_count && (!found || out->flags); i++) {
		const struct map_file *file = &table->files[i];
		struct map_pair pair;
		uint32_t rank;

		if (!map_file_find(&rank, file, side, &wanted))
			continue;
		pair = map_file_pair(file, map_file_position(file, side, rank));
		if (!found)
			*out = pair;
		else if (map_pair_same_ids(out, &pair))
			out->flags = map_flags_combine(out->flags, pair.flags);
		found = true;
	}
	return found;
}

bool map_table_contradicts(struct map_pair *out, const struct map_table *table,
			   const struct map_pair *pair)
{
	return (map_table_find(out, table, MAP_OWN, &pair->own) ||
		map_table_find(out, table, MAP_OTHER, &pair->other)) &&
	       !map_pair_same_ids(out, pair);
}

/* Moves @id to the lowest one on @side that is above it, or equal if @inclusive. */
static bool seek(struct vcs_oid *id, const struct map_table *table, enum map_side side,
		 bool inclusive)
{
	const struct vcs_hash *hash = table->hashes[side];
	const uint8_t *lowest = NULL;

	for (size_t i = 0; i < table->file_count; i++) {
		const struct map_file *file = &table->files[i];
		const uint8_t *next;
		uint32_t rank;

		if (map_file_find(&rank, file, side, id) && !inclusive)
			rank++;
		if (rank == file->count)
			continue;
		next = map_file_ranked_id(file, side, rank);
		if (!lowest || memcmp(next, lowest, hash->digest_size) < 0)
			lowest = next;
	}
	if (lowest)
		*id = oid_from_raw(lowest, hash);
	return lowest;
}

/* With no other file to repeat a pair, one search finds every match. */
static size_t find_prefix_in(struct map_pair *out, size_t limit, const struct map_file *file,
			     enum map_side side, const struct oid_prefix *prefix)
{
	size_t count = 0;
	uint32_t rank;

	map_file_find(&rank, file, side, &prefix->id);
	for (; count < limit && rank < file->count; rank++) {
		if (!oid_prefix_matches(prefix, map_file_ranked_id(file, side, rank),
					file->hashes[side]))
			break;
		out[count++] = map_file_pair(file, map_file_position(file, side, rank));
	}
	return count;
}

size_t map_table_find_prefix(struct map_pair *out, size_t limit, const struct map_table *table,
			     enum map_side side, const struct oid_prefix *prefix)
{
	struct vcs_oid id = prefix->id;
	size_t count = 0;

	if (table->file_count == 1)
		return find_prefix_in(out, limit, table->files, side, prefix);
	while (count < limit && seek(&id, table, side, count == 0) &&
	       oid_prefix_matches(prefix, id.bytes, table->hashes[side]) &&
	       map_table_find(&out[count], table, side, &id))
		count++;
	return count;
}

bool map_table_original(struct span *out, const struct map_table *table, const struct vcs_oid *own)
{
	for (size_t i = 0; i < table->file_count; i++) {
		const struct map_file *file = &table->files[i];
		uint32_t position;

		if (file->original_count && map_file_find(&position, file, MAP_OWN, own) &&
		    map_file_original(out, file, position))
			return true;
	}
	return false;
}

/* The file whose next id is lowest, or the number of files once all are used up. */
static size_t next_file(const struct map_table *table, enum map_side side, const uint32_t *ranks)
{
	size_t best = table->file_count;
	const uint8_t *lowest = NULL;

	for (size_t i = 0; i < table->file_count; i++) {
		const uint8_t *id;

		if (ranks[i] == table->files[i].count)
			continue;
		id = map_file_ranked_id(&table->files[i], side, ranks[i]);
		if (!lowest || memcmp(id, lowest, table->hashes[side]->digest_size) < 0) {
			lowest = id;
			best = i;
		}
	}
	return best;
}

int map_table_each_entry(const struct map_table *table, enum map_side side,
			 map_entry_visitor *visit, void *context, struct vcs_error *err)
{
	uint32_t *ranks = array_new(table->file_count, sizeof(*ranks));
	int rc = ranks ? 0 : error_no_memory(err);

	while (!rc) {
		size_t i = next_file(table, side, ranks);

		if (i == table->file_count)
			break;
		rc = visit(context, &table->files[i],
			   map_file_position(&table->files[i], side, ranks[i]++), err);
	}
	free(ranks);
	return rc;
}

/* Holds each pair back until it is clear that no other file repeats it. */
struct distinct {
	enum map_side side;
	map_pair_visitor *visit;
	void *context;
	struct map_pair held;
	const struct map_file *held_in;
};

static int visit_held(struct distinct *distinct, struct vcs_error *err)
{
	return distinct->held_in ? distinct->visit(distinct->context, &distinct->held, err) : 0;
}

static int visit_distinct(void *context, const struct map_file *file, uint32_t position,
			  struct vcs_error *err)
{
	struct distinct *distinct = context;
	struct map_pair pair = map_file_pair(file, position), *held = &distinct->held;
	int rc;

	if (distinct->held_in &&
	    oid_equal(map_pair_id(held, distinct->side), map_pair_id(&pair, distinct->side))) {
		held->flags = map_flags_combine(held->flags, pair.flags);
		rc = map_pair_same_ids(held, &pair) ? 0 :
						      map_conflict(file->hashes, held, &pair, err);
		return rc ? error_wrap(err, rc, "%s contradicts %s", file->path,
				       distinct->held_in->path) :
			    0;
	}
	rc = visit_held(distinct, err);
	*held = pair;
	distinct->held_in = file;
	return rc;
}

int map_table_each(const struct map_table *table, enum map_side side, map_pair_visitor *visit,
		   void *context, struct vcs_error *err)
{
	struct distinct distinct = { .side = side, .visit = visit, .context = context };
	int rc = map_table_each_entry(table, side, visit_distinct, &distinct, err);

	return rc ? rc : visit_held(&distinct, err);
}

static int ignore_pair(void *context UNUSED, const struct map_pair *pair UNUSED,
		       struct vcs_error *err UNUSED)
{
	return 0;
}

int map_table_check(const struct map_table *table, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < table->file_count; i++)
		rc = map_file_check(&table->files[i], err);
	for (int side = 0; !rc && table->file_count > 1 && side < MAP_SIDES; side++)
		rc = map_table_each(table, side, ignore_pair, NULL, err);
	return rc;
}
