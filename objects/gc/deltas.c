/* Chooses each object's base. Stored deltas stay, and a search finds bases for the rest. */

#include <stdlib.h>

#include "objects/gc/repack.h"
#include "objects/store/bulk/delta_search.h"

#define WINDOW_MEMORY (256 * MIB)

static void reuse_stored_deltas(struct repack *repack)
{
	const struct inventory *inventory = &repack->inventory;

	/* Backwards, so that an object's height is final before its base's is computed from it. */
	for (uint32_t i = inventory->count; i--;) {
		uint32_t number = inventory->forest[i], base = inventory->objects[number].base;
		struct item *item = &repack->items[number];

		if (base == NO_OBJECT || !(item->flags & repack->items[base].flags & ITEM_PACKED) ||
		    !item->stored_size || item->height >= repack->depth)
			continue;
		item->base = base;
		repack->items[base].height =
			(uint16_t)MAX_OF(repack->items[base].height, item->height + 1);
		repack->report->reused_deltas++;
	}
}

static int keep_delta(void *context, unsigned worker_number, uint32_t number, uint32_t base,
		      struct span delta, struct vcs_error *err)
{
	struct repack *repack = context;
	struct repack_worker *worker = &repack->workers[worker_number];
	struct item *item = &repack->items[number];
	struct buffer *compressed = &worker->body;
	void *room;
	int rc;

	buffer_clear(compressed);
	rc = codec_deflate(compressed, &worker->codec, delta, COMPRESS_DEFAULT, err);
	if (!rc)
		rc = arena_take(&room, &repack->new_deltas, &worker->cursor, compressed->size, err);
	if (rc)
		return rc;
	item->base = base;
	item->new_delta = memcpy(room, compressed->data, compressed->size);
	item->new_delta_size = (uint32_t)delta.size;
	item->stored_size = compressed->size;
	return 0;
}

int repack_find_deltas(struct repack *repack, struct vcs_error *err)
{
	struct delta_candidate *candidates = array_new(repack->count, sizeof(*candidates));
	struct delta_search search = {
		.inventory = &repack->inventory,
		.candidates = candidates,
		.threads = repack->threads,
		.window = repack->window,
		.depth = repack->depth,
		.memory = WINDOW_MEMORY,
		.compare_again = repack->options->aggressive,
		.progress = repack->options->progress,
		.found = keep_delta,
		.context = repack,
	};
	int rc;

	if (!candidates)
		return error_no_memory(err);
	if (!repack->options->aggressive)
		reuse_stored_deltas(repack);
	for (uint32_t i = 0; i < repack->count; i++) {
		const struct item *item = &repack->items[repack->order[i]];

		if (item->base == NO_OBJECT)
			candidates[search.count++] =
				(struct delta_candidate){ item->size, repack->order[i],
							  item->name_hash, .height = item->height };
	}
	rc = delta_search_run(&search, err);
	free(candidates);
	return rc;
}
