/*
 * Chooses each object's base. Stored deltas stay. The other objects are sorted by type, name and
 * falling size, and each is tried against the few before it. A base is always earlier in that
 * list, and stored deltas are not in it, so no cycle can form.
 */

#include <stdlib.h>

#include "lib/sort.h"
#include "objects/gc/repack.h"
#include "objects/pack/delta.h"

#define MIN_CANDIDATE_SIZE 50
#define MAX_CANDIDATE_SIZE (64 * MIB)
#define SIZE_KEY_BITS 28
/* For each thread; past it the window narrows. */
#define WINDOW_MEMORY (256 * MIB)
/* Threads take stretches of the list. Each starts with an empty window, which costs a little. */
#define MIN_STRETCH 1024
#define MAX_STRETCH 32768
#define STRETCH_BYTES (64 * MIB)
/* A target this many times smaller than the base is seldom a version of it. */
#define MAX_SHRINKAGE 32
/* A delta has to save more than the pointer to its base can cost. */
#define DELTA_OVERHEAD 20

struct delta_search {
	struct repack *repack;
	struct sort_item *candidates;
	size_t count;
	size_t *stretches; /* where each starts, then where the last ends */
	size_t stretch_count;
	struct meter meter;
};

/* The body and the index are made when first needed, which for most old objects is never. */
struct slot {
	uint32_t number;
	unsigned depth;
	bool loaded;
	bool indexed;
	struct buffer body;
	struct delta_index index;
};

struct delta_window {
	struct repack *repack;
	struct repack_worker *worker;
	struct slot *slots; /* the target, then the bases to try, likeliest first */
	size_t count;
	struct buffer best;
	struct buffer trial;
};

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

static int list_candidates(struct delta_search *search, struct vcs_error *err)
{
	const struct repack *repack = search->repack;

	for (uint32_t i = 0; i < repack->count; i++) {
		const struct item *item = &repack->items[repack->order[i]];
		uint64_t name = (uint64_t)item->type << 32 | item->name_hash;

		if (item->base == NO_OBJECT && item->size >= MIN_CANDIDATE_SIZE &&
		    item->size <= MAX_CANDIDATE_SIZE)
			search->candidates[search->count++] =
				(struct sort_item){ name << SIZE_KEY_BITS |
							    (MAX_CANDIDATE_SIZE - item->size),
						    repack->order[i] };
	}
	return sort_by_key(search->candidates, search->count, repack->threads, err);
}

/* Cuts between paths where it can, so that the versions of a file stay together. */
static void cut_stretches(struct delta_search *search)
{
	const struct sort_item *candidates = search->candidates;
	size_t start = 0;
	uint64_t bytes = 0;

	for (size_t end = 1; end <= search->count; end++) {
		bytes += search->repack->items[candidates[end - 1].value].size;
		if (end < search->count && end - start < MAX_STRETCH &&
		    ((end - start < MIN_STRETCH && bytes < STRETCH_BYTES) ||
		     end - start <= search->repack->window ||
		     !((candidates[end - 1].key ^ candidates[end].key) >> SIZE_KEY_BITS)))
			continue;
		search->stretches[++search->stretch_count] = start = end;
		bytes = 0;
	}
}

/* Two whole objects of one pack were compared when it was made, if any were. */
static bool were_compared(const struct repack *repack, uint32_t first, uint32_t second)
{
	const struct stored_object *a = &repack->inventory.objects[first];
	const struct stored_object *b = &repack->inventory.objects[second];

	return !repack->options->aggressive && !((a->flags | b->flags) & STORED_LOOSE) &&
	       a->source == b->source && a->base == NO_OBJECT &&
	       repack->packs[a->source].has_deltas;
}

/* The largest delta against @base that is worth having; 0 if there is no point in trying. */
static size_t size_to_beat(const struct delta_window *window, const struct slot *base)
{
	const struct repack *repack = window->repack;
	const struct slot *target = window->slots;
	const struct item *to = &repack->items[target->number],
			  *from = &repack->items[base->number];
	uint64_t limit = window->best.size ? window->best.size : to->size / 2 - DELTA_OVERHEAD;
	unsigned room;

	if (from->type != to->type || base->depth + to->height >= repack->depth ||
	    to->size < from->size / MAX_SHRINKAGE ||
	    were_compared(repack, target->number, base->number))
		return 0;
	/* The deeper the base, the smaller the delta must be: chains then branch before they end.
	 */
	room = repack->depth - to->height;
	limit = limit * (room - base->depth) / (room + 1 - MAX_OF(target->depth, 1));
	return to->size >= from->size + limit ? 0 : (size_t)limit;
}

static int load(struct slot *slot, struct delta_window *window, struct vcs_error *err)
{
	enum vcs_object_type type;

	if (slot->loaded)
		return 0;
	slot->loaded = true;
	return odb_read(&slot->body, &type, &window->worker->reader,
			&window->repack->inventory.ids[slot->number], err);
}

/* Leaves @window->trial empty unless it is better than @window->best. */
static int try_base(struct delta_window *window, struct slot *base, struct vcs_error *err)
{
	struct slot *target = window->slots;
	size_t limit = size_to_beat(window, base);
	int rc;

	buffer_clear(&window->trial);
	if (!limit)
		return 0;
	rc = load(target, window, err);
	if (!rc)
		rc = load(base, window, err);
	if (!rc && !base->indexed)
		rc = delta_index_build(&base->index, buffer_span(&base->body), err);
	base->indexed = true;
	if (!rc)
		rc = delta_create(&window->trial, &base->index, buffer_span(&target->body), limit,
				  err);
	if (window->trial.size == window->best.size && base->depth + 1 >= target->depth)
		buffer_clear(&window->trial);
	return rc;
}

static int keep_best_delta(struct delta_window *window, uint32_t base, struct vcs_error *err)
{
	struct item *item = &window->repack->items[window->slots->number];
	struct buffer *compressed = &window->trial;
	void *room;
	int rc;

	buffer_clear(compressed);
	rc = codec_deflate(compressed, &window->worker->codec, buffer_span(&window->best),
			   COMPRESS_DEFAULT, err);
	if (!rc)
		rc = arena_take(&room, &window->repack->new_deltas, &window->worker->cursor,
				compressed->size, err);
	if (rc)
		return rc;
	item->base = base;
	item->new_delta = memcpy(room, compressed->data, compressed->size);
	item->new_delta_size = (uint32_t)window->best.size;
	item->stored_size = compressed->size;
	return 0;
}

static void move_to_front(struct delta_window *window, size_t position)
{
	struct slot moved = window->slots[position];

	memmove(window->slots + 1, window->slots, position * sizeof(moved));
	window->slots[0] = moved;
}

static void slot_release(struct slot *slot)
{
	buffer_release(&slot->body);
	delta_index_release(&slot->index);
}

/* The oldest slot's memory serves the new target. */
static void admit(struct delta_window *window, uint32_t number)
{
	size_t memory = 0, count = 0;

	for (; count < window->count && memory < WINDOW_MEMORY; count++)
		memory += window->slots[count].body.capacity +
			  delta_index_memory(&window->slots[count].index);
	while (window->count > count)
		slot_release(&window->slots[--window->count]);
	if (window->count <= window->repack->window)
		window->count++;
	move_to_front(window, window->count - 1);
	window->slots[0] = (struct slot){ .number = number,
					  .body = window->slots->body,
					  .index = window->slots->index };
}

static int find_base(struct delta_window *window, struct vcs_error *err)
{
	size_t best = 0;
	int rc = 0;

	buffer_clear(&window->best);
	for (size_t i = 1; !rc && i < window->count; i++) {
		struct buffer beaten = window->best;

		rc = try_base(window, &window->slots[i], err);
		if (rc || !window->trial.size)
			continue;
		window->best = window->trial;
		window->trial = beaten;
		window->slots->depth = window->slots[i].depth + 1;
		best = i;
	}
	if (rc || !best)
		return rc;
	rc = keep_best_delta(window, window->slots[best].number, err);
	/* A base that served once is likely to serve again. */
	move_to_front(window, best);
	return rc;
}

static int search_stretch(void *context, unsigned worker, size_t stretch, struct vcs_error *err)
{
	struct delta_search *search = context;
	struct repack *repack = search->repack;
	struct delta_window window = {
		.repack = repack,
		.worker = &repack->workers[worker],
		.slots = array_new(repack->window + 1, sizeof(*window.slots)),
	};
	int rc = window.slots ? 0 : error_no_memory(err);

	for (size_t i = search->stretches[stretch]; !rc && i < search->stretches[stretch + 1];
	     i++) {
		admit(&window, search->candidates[i].value);
		rc = find_base(&window, err);
		if (!rc)
			rc = meter_advance(&search->meter, worker, 1, err);
	}
	for (size_t i = 0; i < window.count; i++)
		slot_release(&window.slots[i]);
	free(window.slots);
	buffer_release(&window.best);
	buffer_release(&window.trial);
	return rc;
}

int repack_find_deltas(struct repack *repack, struct vcs_error *err)
{
	struct delta_search search = {
		.repack = repack,
		.candidates = array_new(repack->count, sizeof(*search.candidates)),
		.stretches = array_new((size_t)repack->count + 1, sizeof(*search.stretches)),
		.meter = { .progress = repack->options->progress, .phase = "Finding deltas" },
	};
	int rc = search.candidates && search.stretches ? 0 : error_no_memory(err);

	if (!repack->options->aggressive)
		reuse_stored_deltas(repack);
	if (!rc)
		rc = list_candidates(&search, err);
	if (!rc) {
		cut_stretches(&search);
		search.meter.total = search.count;
		rc = parallel_for(repack->threads, search.stretch_count, search_stretch, &search,
				  err);
	}
	free(search.candidates);
	free(search.stretches);
	return rc;
}
