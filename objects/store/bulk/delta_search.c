#include "objects/store/bulk/delta_search.h"

#include <stdlib.h>

#include "lib/sort.h"
#include "objects/pack/delta.h"

#define MIN_CANDIDATE_SIZE 50
#define MAX_CANDIDATE_SIZE (64 * MIB)
#define SIZE_KEY_BITS 28
/* Threads take stretches of the list. Each starts with an empty window, which costs a little. */
#define MIN_STRETCH 1024
#define MAX_STRETCH 32768
#define STRETCH_BYTES (64 * MIB)
/* A target this many times smaller than the base is seldom a version of it. */
#define MAX_SHRINKAGE 32
/* A delta has to save more than the pointer to its base can cost. */
#define DELTA_OVERHEAD 20

struct search_reader {
	_Alignas(CACHE_LINE) struct odb_reader odb;
};

struct delta_run {
	const struct delta_search *search;
	bool *has_deltas; /* by pack */
	struct sort_item *sorted;
	size_t count;
	size_t *stretches; /* where each starts, then where the last ends */
	size_t stretch_count;
	struct search_reader *readers;
	struct meter meter;
};

/* The body and the index are made when first needed, which for most old objects is never. */
struct slot {
	const struct delta_candidate *object;
	unsigned depth;
	bool loaded;
	bool indexed;
	struct buffer body;
	struct delta_index index;
};

struct delta_window {
	const struct delta_run *run;
	unsigned worker;
	struct slot *slots; /* the target, then the bases to try, likeliest first */
	size_t count;
	struct buffer best;
	struct buffer trial;
};

static const struct stored_object *stored(const struct delta_run *run,
					  const struct delta_candidate *object)
{
	return &run->search->inventory->objects[object->number];
}

/* Of one name, those that can only be bases come first, or nothing would be tried against them. */
static int sort_candidates(struct delta_run *run, struct vcs_error *err)
{
	const struct delta_search *search = run->search;

	for (uint32_t i = 0; i < search->count; i++) {
		const struct delta_candidate *object = &search->candidates[i];
		uint64_t name = (uint64_t)stored(run, object)->type << 32 | object->name_hash;
		uint64_t rank = (object->only_base ? 1 : 2) * MAX_CANDIDATE_SIZE - object->size;

		if (object->size >= MIN_CANDIDATE_SIZE && object->size <= MAX_CANDIDATE_SIZE)
			run->sorted[run->count++] =
				(struct sort_item){ name << SIZE_KEY_BITS | rank, i };
	}
	return sort_by_key(run->sorted, run->count, search->threads, err);
}

/* Cuts between paths where it can, so that the versions of a file stay together. */
static void cut_stretches(struct delta_run *run)
{
	const struct sort_item *sorted = run->sorted;
	size_t start = 0;
	uint64_t bytes = 0;

	for (size_t end = 1; end <= run->count; end++) {
		bytes += run->search->candidates[sorted[end - 1].value].size;
		if (end < run->count && end - start < MAX_STRETCH &&
		    ((end - start < MIN_STRETCH && bytes < STRETCH_BYTES) ||
		     end - start <= run->search->window ||
		     !((sorted[end - 1].key ^ sorted[end].key) >> SIZE_KEY_BITS)))
			continue;
		run->stretches[++run->stretch_count] = start = end;
		bytes = 0;
	}
}

static void note_packs_with_deltas(struct delta_run *run)
{
	const struct inventory *inventory = run->search->inventory;

	for (uint32_t n = 0; n < inventory->count; n++)
		if (inventory->objects[n].base != NO_OBJECT)
			run->has_deltas[inventory->objects[n].source] = true;
}

/* Two whole objects of one pack were compared when it was made, if any were. */
static bool were_compared(const struct delta_run *run, const struct delta_candidate *target,
			  const struct delta_candidate *base)
{
	const struct stored_object *a = stored(run, target), *b = stored(run, base);

	return !base->only_base && !((a->flags | b->flags) & STORED_LOOSE) &&
	       a->source == b->source && a->base == NO_OBJECT && !a->unrooted &&
	       run->has_deltas[a->source];
}

/* The largest delta against @base that is worth having; 0 if there is no point in trying. */
static size_t size_to_beat(const struct delta_window *window, const struct slot *base)
{
	const struct delta_run *run = window->run;
	const struct slot *target = window->slots;
	const struct delta_candidate *to = target->object, *from = base->object;
	uint64_t limit = window->best.size ? window->best.size : to->size / 2 - DELTA_OVERHEAD;
	unsigned room;

	if (stored(run, from)->type != stored(run, to)->type ||
	    base->depth + to->height >= run->search->depth ||
	    to->size < from->size / MAX_SHRINKAGE || were_compared(run, to, from))
		return 0;
	/* A deeper base needs a smaller delta, so that chains branch before they end. */
	room = run->search->depth - to->height;
	limit = limit * (room - base->depth) / (room + 1 - MAX_OF(target->depth, 1));
	return to->size >= from->size + limit ? 0 : (size_t)limit;
}

static int load(struct slot *slot, struct delta_window *window, struct vcs_error *err)
{
	enum vcs_object_type type;

	if (slot->loaded)
		return 0;
	slot->loaded = true;
	return odb_read(&slot->body, &type, &window->run->readers[window->worker].odb,
			&window->run->search->inventory->ids[slot->object->number], err);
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
static void admit(struct delta_window *window, const struct delta_candidate *object)
{
	size_t memory = 0, count = 0;

	for (; count < window->count && memory < window->run->search->memory; count++)
		memory += window->slots[count].body.capacity +
			  delta_index_memory(&window->slots[count].index);
	while (window->count > count)
		slot_release(&window->slots[--window->count]);
	if (window->count <= window->run->search->window)
		window->count++;
	move_to_front(window, window->count - 1);
	window->slots[0] = (struct slot){ .object = object,
					  .body = window->slots->body,
					  .index = window->slots->index };
}

static int find_base(struct delta_window *window, struct vcs_error *err)
{
	const struct delta_search *search = window->run->search;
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
	rc = search->found(search->context, window->worker, window->slots->object->number,
			   window->slots[best].object->number, buffer_span(&window->best), err);
	/* A base that served once is likely to serve again. */
	move_to_front(window, best);
	return rc;
}

static int search_stretch(void *context, unsigned worker, size_t stretch, struct vcs_error *err)
{
	struct delta_run *run = context;
	struct delta_window window = {
		.run = run,
		.worker = worker,
		.slots = array_new(run->search->window + 1, sizeof(*window.slots)),
	};
	int rc = window.slots ? 0 : error_no_memory(err);

	run->readers[worker].odb.odb = run->search->inventory->odb;
	for (size_t i = run->stretches[stretch]; !rc && i < run->stretches[stretch + 1]; i++) {
		admit(&window, &run->search->candidates[run->sorted[i].value]);
		if (!window.slots->object->only_base)
			rc = find_base(&window, err);
		if (!rc)
			rc = meter_advance(&run->meter, worker, 1, err);
	}
	for (size_t i = 0; i < window.count; i++)
		slot_release(&window.slots[i]);
	free(window.slots);
	buffer_release(&window.best);
	buffer_release(&window.trial);
	return rc;
}

int delta_search_run(const struct delta_search *search, struct vcs_error *err)
{
	struct delta_run run = {
		.search = search,
		.has_deltas = array_new(search->inventory->pack_count, sizeof(*run.has_deltas)),
		.sorted = array_new(search->count, sizeof(*run.sorted)),
		.stretches = array_new(search->count + 1, sizeof(*run.stretches)),
		.readers = parallel_state_new(search->threads, sizeof(*run.readers)),
		.meter = { .progress = search->progress, .phase = "Finding deltas" },
	};
	int rc = run.has_deltas && run.sorted && run.stretches && run.readers ?
			 sort_candidates(&run, err) :
			 error_no_memory(err);

	if (!rc) {
		if (!search->compare_again)
			note_packs_with_deltas(&run);
		cut_stretches(&run);
		run.meter.total = run.count;
		rc = parallel_for(search->threads, run.stretch_count, search_stretch, &run, err);
	}
	for (unsigned i = 0; run.readers && i < search->threads; i++)
		odb_reader_release(&run.readers[i].odb);
	free(run.has_deltas);
	free(run.sorted);
	free(run.stretches);
	free(run.readers);
	return rc;
}
