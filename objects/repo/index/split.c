/*
 * A split index holds only its differences from a shared one: first, without paths, the entries
 * that replace shared ones, and then those that it adds.
 */

#include <stdlib.h>

#include "objects/repo/index/ewah.h"
#include "objects/repo/index/format.h"

static int refuse_misfit(struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT, "it does not fit the index that links to it");
}

/* Moves the paths of @shared to @index, whose entries they are about to name. */
static int adopt_paths(struct index *index, struct index *shared, struct vcs_error *err)
{
	struct string_list *blocks = &shared->path_blocks;
	int rc = 0;

	while (!rc && blocks->count)
		rc = string_list_adopt(&index->path_blocks, blocks->items[--blocks->count], err);
	return rc;
}

/* *@used counts the entries of @split that were replacements. */
static bool replace_and_delete(size_t *used, struct index *shared, const struct index *split,
			       const bool *replaced, const bool *deleted)
{
	size_t kept = 0;

	for (size_t i = 0; i < shared->count; i++) {
		struct index_entry entry = shared->entries[i];

		if (replaced[i]) {
			if (*used == split->count || split->entries[*used].path.size)
				return false;
			entry = split->entries[(*used)++];
			entry.path = shared->entries[i].path;
		}
		if (!deleted[i])
			shared->entries[kept++] = entry;
	}
	shared->count = kept;
	return true;
}

static int apply_differences(struct index *shared, const struct index *split, struct span bitmaps,
			     struct vcs_error *err)
{
	bool *deleted = array_new(shared->count, sizeof(bool));
	bool *replaced = array_new(shared->count, sizeof(bool));
	int rc = deleted && replaced ? 0 : error_no_memory(err);
	size_t used = 0;

	if (!rc && bitmaps.size &&
	    (!cursor_take_ewah(deleted, shared->count, &bitmaps) ||
	     !cursor_take_ewah(replaced, shared->count, &bitmaps) || bitmaps.size ||
	     !replace_and_delete(&used, shared, split, replaced, deleted)))
		rc = refuse_misfit(err);
	if (!rc && used < split->count) {
		rc = index_check_order(split->entries + used, split->count - used, err);
		if (!rc)
			rc = index_apply(shared, split->entries + used, split->count - used, err);
	}
	free(deleted);
	free(replaced);
	return rc ? rc : index_check_order(shared->entries, shared->count, err);
}

int index_join(struct index *index, const struct index_link *link, struct span shared_file,
	       struct vcs_error *err)
{
	size_t id_size = index->hash->digest_size;
	struct index shared = { 0 };
	struct index_link further;
	int rc = index_parse(&shared, &further, shared_file, index->hash, err);

	if (!rc &&
	    (!oid_is_zero(&further.shared) || memcmp(shared_file.data + shared_file.size - id_size,
						     link->shared.bytes, id_size) != 0))
		rc = refuse_misfit(err);
	if (!rc)
		rc = apply_differences(&shared, index, link->bitmaps, err);
	if (!rc)
		rc = adopt_paths(index, &shared, err);
	if (!rc) {
		free(index->entries);
		index->entries = shared.entries;
		index->count = shared.count;
		index->capacity = shared.capacity;
		shared.entries = NULL;
	}
	index_release(&shared);
	return rc;
}
