#include "objects/pack/delta_walk.h"

#include <stdlib.h>

#define DEFAULT_MEMORY (128 * MIB)
/*
 * A batch is hashed while it is still in the cache, but not before it can fill every lane.
 * Neighbours in the forest are of much the same size, so larger batches gain less than their cache
 * misses cost.
 */
#define BATCH_BYTES (384 * KIB)
#define BATCH_MIN_OBJECTS 16
/* Enough tasks that the last one is short. */
#define TASKS_PER_THREAD 64
#define MIN_TASK_WEIGHT MIB
/* A task that ends inside a delta tree has at least this many objects. */
#define MIN_SPLIT_OBJECTS 64
/* What an object costs beside its bytes, in bytes' worth of time. */
#define OBJECT_WEIGHT (4 * KIB)
/* Past this many shares of memory, a waiting base gives up its body and is rebuilt in its turn. */
#define WAITING_SHARES 4

enum mark {
	MARK_WANTED = 1 << 0,
	MARK_BASE = 1 << 1,	  /* of something that is needed */
	MARK_LAST_DELTA = 1 << 2, /* after this one, its base is not needed */
};

/* An object in memory: in the batch, on the stack of bases, waiting, or several of these. */
struct held {
	struct walk_object object;
	struct buffer storage;
	unsigned users;
	struct held *below;
	struct held *next_spare;
};

/* A hashed object with deltas that the forest did not show. */
struct waiting_base {
	uint32_t number;
	uint32_t delta;	   /* the next one */
	struct held *held; /* NULL if it has to be rebuilt */
};

struct walk_thread {
	_Alignas(CACHE_LINE) unsigned number;
	struct held *bases; /* the top of the stack */
	struct walk_object *batch[WALK_MAX_BATCH];
	size_t batch_count;
	size_t batch_bytes;
	size_t batch_memory;
	struct held *spares;
	size_t spare_memory;
	uint32_t *path;
	size_t path_capacity;
	struct waiting_base *waiting; /* a stack */
	size_t waiting_count;
	size_t waiting_capacity;
	size_t waiting_memory;
};

struct walk_plan {
	const struct delta_walk *walk;
	size_t memory_share; /* for one walker's batch, and again for its spares */
	uint8_t *marks;
	uint32_t *task_ends; /* positions in the forest */
	size_t task_count;
	size_t task_capacity;
	struct walk_thread *walkers;
};

static size_t held_memory(const struct held *held)
{
	return held->storage.capacity + held->object.notes.capacity;
}

static void held_free(struct held *held)
{
	buffer_release(&held->storage);
	buffer_release(&held->object.notes);
	free(held);
}

static struct held *held_take(struct walk_thread *walker)
{
	struct held *held = walker->spares;

	if (held) {
		walker->spares = held->next_spare;
		walker->spare_memory -= held_memory(held);
	} else {
		held = calloc(1, sizeof(*held));
	}
	if (held)
		held->users = 1;
	return held;
}

static void held_drop(const struct walk_plan *run, struct walk_thread *walker, struct held *held)
{
	if (!held || --held->users)
		return;
	if (walker->spare_memory + held_memory(held) > run->memory_share) {
		held_free(held);
		return;
	}
	walker->spare_memory += held_memory(held);
	held->next_spare = walker->spares;
	walker->spares = held;
}

static void pop_base(const struct walk_plan *run, struct walk_thread *walker)
{
	struct held *top = walker->bases;

	walker->bases = top->below;
	held_drop(run, walker, top);
}

static int hash_objects(const struct delta_walk *walk, const struct walk_thread *walker,
			struct vcs_error *err)
{
	struct object_job jobs[WALK_MAX_BATCH];
	size_t count = 0;

	for (size_t i = 0; i < walker->batch_count; i++) {
		struct walk_object *object = walker->batch[i];

		if (!object->skip_hash)
			jobs[count++] =
				(struct object_job){ object->type, object->body, &object->id };
	}
	return object_ids(walk->hash, jobs, count, err);
}

static int wait_if_base(const struct walk_plan *run, struct walk_thread *walker, struct held *held,
			struct vcs_error *err)
{
	uint32_t n = held->object.number;
	struct waiting_base base = { n, run->walk->next_delta(run->walk->context, n, NO_OBJECT),
				     NULL };
	int rc;

	if (base.delta == NO_OBJECT)
		return 0;
	rc = ARRAY_RESERVE(walker->waiting, walker->waiting_capacity, walker->waiting_count + 1,
			   err);
	if (rc)
		return rc;
	if (!held->object.streamed && walker->waiting_memory < WAITING_SHARES * run->memory_share) {
		base.held = held;
		held->users++;
		walker->waiting_memory += held->storage.capacity;
	}
	walker->waiting[walker->waiting_count++] = base;
	return 0;
}

static struct waiting_base pop_waiting(struct walk_thread *walker)
{
	struct waiting_base base = walker->waiting[--walker->waiting_count];

	if (base.held)
		walker->waiting_memory -= base.held->storage.capacity;
	return base;
}

static void drop_batch(const struct walk_plan *run, struct walk_thread *walker)
{
	/* The object is the first member of what holds it. */
	while (walker->batch_count)
		held_drop(run, walker, (struct held *)walker->batch[--walker->batch_count]);
	walker->batch_bytes = walker->batch_memory = 0;
}

static int flush_batch(const struct walk_plan *run, struct walk_thread *walker,
		       struct vcs_error *err)
{
	const struct delta_walk *walk = run->walk;
	int rc = hash_objects(walk, walker, err);

	if (!rc)
		rc = walk->visit(walk->context, walker->number, walker->batch, walker->batch_count,
				 err);
	for (size_t i = 0; !rc && walk->next_delta && i < walker->batch_count; i++)
		rc = wait_if_base(run, walker, (struct held *)walker->batch[i], err);
	if (!rc)
		rc = meter_advance(walk->meter, walker->number, walker->batch_count, err);
	drop_batch(run, walker);
	return rc;
}

static int add_to_batch(const struct walk_plan *run, struct walk_thread *walker, struct held *held,
			struct vcs_error *err)
{
	held->users++;
	walker->batch[walker->batch_count++] = &held->object;
	walker->batch_bytes += held->storage.size;
	walker->batch_memory += held_memory(held);
	if (walker->batch_count == WALK_MAX_BATCH || held->object.streamed ||
	    walker->batch_memory >= run->memory_share ||
	    (walker->batch_bytes >= BATCH_BYTES && walker->batch_count >= BATCH_MIN_OBJECTS))
		return flush_batch(run, walker, err);
	return 0;
}

/* The caller drops *@out, even after a failure. */
static int rebuild(struct held **out, const struct walk_plan *run, struct walk_thread *walker,
		   uint32_t n, struct held *base, unsigned marks, struct vcs_error *err)
{
	const struct delta_walk *walk = run->walk;
	struct held *held = *out = held_take(walker);
	struct walk_object *object;
	struct walk_read read;
	int rc;

	if (!held)
		return error_no_memory(err);
	object = &held->object;
	object->number = n;
	object->type = (enum vcs_object_type)walk->objects[n].type;
	object->streamed = object->skip_hash = false;
	object->damaged = NO_OBJECT;
	object->stored_size = 0;
	buffer_clear(&object->notes);
	buffer_clear(&held->storage);
	read = (struct walk_read){ object, &held->storage, base ? &base->object : NULL,
				   marks & MARK_WANTED, !(marks & MARK_BASE) };
	rc = walk->read(walk->context, walker->number, &read, err);
	walk_read_finish(&read);
	return rc;
}

/* Rebuilds @n, whose base is on top of the stack. */
static int step(const struct walk_plan *run, struct walk_thread *walker, uint32_t n, unsigned marks,
		struct vcs_error *err)
{
	struct held *base = run->walk->objects[n].base == NO_OBJECT ? NULL : walker->bases, *held;
	int rc = rebuild(&held, run, walker, n, base, marks, err);

	if (base && marks & MARK_LAST_DELTA)
		pop_base(run, walker);
	if (!rc && marks & MARK_BASE) {
		held->users++;
		held->below = walker->bases;
		walker->bases = held;
	}
	if (!rc && marks & MARK_WANTED && held->object.damaged == NO_OBJECT)
		rc = add_to_batch(run, walker, held, err);
	held_drop(run, walker, held);
	return rc;
}

/*
 * Rebuilds the chain that ends at @n, which may be NO_OBJECT. If @alone, only @n stays on the
 * stack; otherwise so does each base that the forest still needs.
 */
static int rebuild_chain(const struct walk_plan *run, struct walk_thread *walker, uint32_t n,
			 bool alone, struct vcs_error *err)
{
	size_t depth = 0;
	int rc = 0;

	for (; !rc && n != NO_OBJECT; n = run->walk->objects[n].base) {
		rc = ARRAY_RESERVE(walker->path, walker->path_capacity, depth + 1, err);
		if (!rc)
			walker->path[depth++] = n;
	}
	while (!rc && depth) {
		n = walker->path[--depth];
		rc = step(run, walker, n,
			  alone ? MARK_BASE | MARK_LAST_DELTA : run->marks[n] & ~MARK_WANTED, err);
	}
	return rc;
}

/* Adds the deltas of the last waiting base to the batch. */
static int walk_waiting(const struct walk_plan *run, struct walk_thread *walker,
			struct vcs_error *err)
{
	const struct delta_walk *walk = run->walk;
	struct waiting_base base = pop_waiting(walker);
	int rc = base.held ? 0 : rebuild_chain(run, walker, base.number, true, err);

	if (!rc && !base.held) {
		base.held = walker->bases;
		walker->bases = base.held->below;
	}
	while (!rc && base.delta != NO_OBJECT) {
		struct held *held;

		walk->objects[base.delta].base = base.number;
		rc = rebuild(&held, run, walker, base.delta, base.held, MARK_WANTED, err);
		if (!rc)
			rc = add_to_batch(run, walker, held, err);
		held_drop(run, walker, held);
		base.delta = walk->next_delta(walk->context, base.number, base.delta);
	}
	held_drop(run, walker, base.held);
	return rc;
}

static int walk_task(void *context, unsigned worker, size_t task, struct vcs_error *err)
{
	const struct walk_plan *run = context;
	struct walk_thread *walker = &run->walkers[worker];
	bool first = true;
	int rc = 0;

	for (uint32_t at = task ? run->task_ends[task - 1] : 0; !rc && at < run->task_ends[task];
	     at++) {
		uint32_t n = run->walk->forest[at];

		if (!run->marks[n])
			continue;
		/* A task may begin inside a tree; patching its way down is cheap beside hashing. */
		if (first)
			rc = rebuild_chain(run, walker, run->walk->objects[n].base, false, err);
		if (!rc)
			rc = step(run, walker, n, run->marks[n], err);
		while (!rc && walker->waiting_count)
			rc = walk_waiting(run, walker, err);
		first = false;
	}
	while (!rc && (walker->waiting_count || walker->batch_count))
		rc = walker->waiting_count ? walk_waiting(run, walker, err) :
					     flush_batch(run, walker, err);
	drop_batch(run, walker);
	while (walker->waiting_count)
		held_drop(run, walker, pop_waiting(walker).held);
	while (walker->bases)
		pop_base(run, walker);
	return rc;
}

/* Returns the weight of all that is needed. */
static uint64_t mark_needed(struct walk_plan *run)
{
	const struct delta_walk *walk = run->walk;
	uint64_t weight = 0;

	for (uint32_t at = run->walk->count; at--;) {
		uint32_t n = run->walk->forest[at];
		const struct stored_object *object = &run->walk->objects[n];

		if (walk->wanted(walk->context, n))
			run->marks[n] |= MARK_WANTED;
		if (!run->marks[n])
			continue;
		if (walk->meter && run->marks[n] & MARK_WANTED)
			walk->meter->total++;
		weight += object->weight + OBJECT_WEIGHT;
		if (object->base != NO_OBJECT && !(run->marks[object->base] & MARK_BASE)) {
			run->marks[object->base] |= MARK_BASE;
			run->marks[n] |= MARK_LAST_DELTA;
		}
	}
	return weight;
}

static int end_task_at(struct walk_plan *run, uint32_t position, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(run->task_ends, run->task_capacity, run->task_count + 1, err);

	if (!rc)
		run->task_ends[run->task_count++] = position;
	return rc;
}

/* Tasks end between delta trees, unless one tree is worth several tasks. */
static int plan_tasks(struct walk_plan *run, unsigned threads, struct vcs_error *err)
{
	uint64_t total = mark_needed(run), weight = 0;
	uint64_t share = MAX_OF(total / threads / TASKS_PER_THREAD, MIN_TASK_WEIGHT);
	uint32_t objects = 0;
	int rc = 0;

	for (uint32_t at = 0; !rc && threads > 1 && at < run->walk->count; at++) {
		uint32_t n = run->walk->forest[at];
		const struct stored_object *object = &run->walk->objects[n];

		if (!run->marks[n])
			continue;
		if (object->base == NO_OBJECT ?
			    weight >= share :
			    weight >= 3 * share && objects >= MIN_SPLIT_OBJECTS) {
			rc = end_task_at(run, at, err);
			weight = objects = 0;
		}
		weight += object->weight + OBJECT_WEIGHT;
		objects++;
	}
	return rc ? rc : end_task_at(run, run->walk->count, err);
}

static void walker_release(struct walk_thread *walker)
{
	while (walker->spares)
		held_free(held_take(walker));
	free(walker->waiting);
	free(walker->path);
}

int delta_walk_run(const struct delta_walk *walk, struct vcs_error *err)
{
	unsigned threads = walk->threads;
	struct walk_plan run = {
		.walk = walk,
		.memory_share = (walk->memory ? walk->memory : DEFAULT_MEMORY) / threads / 2,
		.marks = array_new(walk->count, sizeof(*run.marks)),
		.walkers = parallel_state_new(threads, sizeof(*run.walkers)),
	};
	int rc = run.marks && run.walkers ? plan_tasks(&run, threads, err) : error_no_memory(err);

	for (unsigned i = 0; !rc && i < threads; i++)
		run.walkers[i].number = i;
	if (!rc)
		rc = meter_advance(walk->meter, 0, 0, err);
	if (!rc)
		rc = parallel_for_timed(walk->meter ? progress_workload(walk->meter->progress) :
						      NULL,
					threads, run.task_count, walk_task, &run, err);
	for (unsigned i = 0; run.walkers && i < threads; i++)
		walker_release(&run.walkers[i]);
	free(run.walkers);
	free(run.marks);
	free(run.task_ends);
	return rc;
}
