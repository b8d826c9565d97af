/*
 * A split index holds only its differences from a shared one: first, without paths, the entries
 * that replace shared ones, and then those that it adds.
 */

#include <stdlib.h>

#include "objects/repo/index/format.h"

#define WORD_BITS 64

/* Each marker word stands for a run of equal words, and counts the literal ones after it. */
#define MARKER_RUN_BIT(marker) ((marker)&1)
#define MARKER_RUN_WORDS(marker) (((marker) >> 1) & UINT32_MAX)
#define MARKER_LITERAL_WORDS(marker) ((marker) >> 33)

struct bitmap {
	bool *bits;
	size_t count;
	uint64_t position;
};

static bool put_word(struct bitmap *bitmap, uint64_t word)
{
	for (; word; word &= word - 1) {
		uint64_t bit = bitmap->position + (uint64_t)__builtin_ctzll(word);

		if (bit >= bitmap->count)
			return false;
		bitmap->bits[bit] = true;
	}
	bitmap->position += WORD_BITS;
	return true;
}

static bool put_run(struct bitmap *bitmap, uint64_t marker)
{
	uint64_t words = MARKER_RUN_WORDS(marker);

	if (!MARKER_RUN_BIT(marker)) {
		/* Any position past the end is as good as another, and this one cannot overflow. */
		bitmap->position += words * WORD_BITS;
		if (bitmap->position > bitmap->count)
			bitmap->position = bitmap->count;
		return true;
	}
	for (; words; words--)
		if (!put_word(bitmap, UINT64_MAX))
			return false;
	return true;
}

bool cursor_take_ewah(bool *bits, size_t count, struct span *in)
{
	struct bitmap bitmap = { .count = count };
	uint32_t bit_count, word_count, last_marker;
	struct span rest = *in, words;
	uint64_t marker, word;

	bitmap.bits = bits;
	if (!cursor_take_be32(&bit_count, &rest) || !cursor_take_be32(&word_count, &rest) ||
	    word_count > rest.size / sizeof(word) ||
	    !cursor_take(&words, &rest, word_count * sizeof(word)) ||
	    !cursor_take_be32(&last_marker, &rest))
		return false;
	while (cursor_take_be64(&marker, &words)) {
		if (!put_run(&bitmap, marker))
			return false;
		for (uint64_t left = MARKER_LITERAL_WORDS(marker); left; left--)
			if (!cursor_take_be64(&word, &words) || !put_word(&bitmap, word))
				return false;
	}
	*in = rest;
	return true;
}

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
