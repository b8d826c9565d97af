#include "objects/store/bulk/walk.h"

#include <stdlib.h>

#include "objects/store/bulk/rebuild.h"
#include "objects/store/collision.h"

#define DEFAULT_MEMORY (128 * MIB)
/* A batch is hashed while it is still in the cache, but not before it can fill every lane. */
#define BATCH_BYTES (384 * KIB)
#define BATCH_MIN_OBJECTS 16
/* Enough tasks that the last one is short. */
#define TASKS_PER_THREAD 64
#define MIN_TASK_WEIGHT MIB
/* What an object costs beside its bytes, in bytes' worth of time. */
#define OBJECT_WEIGHT (4 * KIB)

enum mark {
	MARK_WANTED = 1 << 0,
	MARK_BASE = 1 << 1,	  /* of something that is needed */
	MARK_LAST_DELTA = 1 << 2, /* after this one, its base is not needed */
};

/* An object in memory: in the batch, on the stack of bases, or both. */
struct held {
	struct walk_object object;
	struct buffer storage; /* the body, or why @damaged could not be read */
	unsigned users;
	uint32_t damaged; /* the object, this one or a base, that could not be read; or NO_OBJECT */
	struct held *below;
	struct held *next_spare;
};

struct walker {
	_Alignas(CACHE_LINE) struct rebuilder rebuilder;
	unsigned number;
	struct held *bases; /* the top of the stack */
	struct walk_object *batch[WALK_MAX_BATCH];
	size_t batch_count;
	size_t batch_bytes;
	size_t batch_memory;
	struct held *spares;
	size_t spare_memory;
	uint32_t *path;
	size_t path_capacity;
};

struct run {
	const struct walk *walk;
	const struct inventory *inventory;
	size_t memory_share; /* for one walker's batch, and again for its spares */
	uint8_t *marks;
	uint32_t *task_ends; /* positions in the forest */
	size_t task_count;
	size_t task_capacity;
	struct walker *walkers;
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

static struct held *held_take(struct walker *walker)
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

static void held_drop(const struct run *run, struct walker *walker, struct held *held)
{
	if (--held->users)
		return;
	if (walker->spare_memory + held_memory(held) > run->memory_share) {
		held_free(held);
		return;
	}
	walker->spare_memory += held_memory(held);
	held->next_spare = walker->spares;
	walker->spares = held;
}

static void pop_base(const struct run *run, struct walker *walker)
{
	struct held *top = walker->bases;

	walker->bases = top->below;
	held_drop(run, walker, top);
}

/* Hands @damage to the caller, who may decide to go on. */
static int report_damage(const struct run *run, const struct walker *walker, uint32_t n,
			 struct vcs_error *damage, struct vcs_error *err)
{
	const struct walk *walk = run->walk;

	error_prepend(damage, "object %s",
		      oid_hex(&run->inventory->ids[n], run->inventory->hash).text);
	if (walk->damaged)
		return walk->damaged(walk->context, walker->number, n, damage, err);
	return error_set(err, error_nonzero(damage->code), "%s", damage->message);
}

static const char *place_of(const struct inventory *inventory, uint32_t n)
{
	const struct stored_object *object = &inventory->objects[n];

	return object->flags & STORED_LOOSE ? odb_store_path(inventory->odb, object->source) :
					      inventory->packs[object->source].pack->path;
}

static int report_mismatch(const struct run *run, const struct walker *walker, uint32_t n,
			   const struct vcs_oid *actual, struct vcs_error *err)
{
	struct vcs_error damage;

	error_write(&damage, VCS_ECORRUPT, "hash mismatch: its content in %s hashes to %s",
		    place_of(run->inventory, n), oid_hex(actual, run->inventory->hash).text);
	return report_damage(run, walker, n, &damage, err);
}

static bool detects_collisions(const struct walk *walk)
{
	return walk->detect_collisions && !walk->skip_check && walk->inventory->hash == hash_sha1();
}

/* Leaves in @good the objects of the batch that match their ids. */
static int check_batch(struct walk_object **good, size_t *good_count, const struct run *run,
		       struct walker *walker, struct vcs_error *err)
{
	struct object_job jobs[WALK_MAX_BATCH];
	struct vcs_oid actual[WALK_MAX_BATCH];
	size_t job_count = 0;
	int rc;

	for (size_t i = 0; i < walker->batch_count; i++) {
		const struct walk_object *object = walker->batch[i];

		if (run->walk->skip_check)
			actual[i] = run->inventory->ids[object->number];
		else if (object->streamed)
			actual[i] = walker->rebuilder.streamed_id;
		else
			jobs[job_count++] =
				(struct object_job){ object->type, object->body, &actual[i] };
	}
	rc = object_ids_detecting(run->inventory->hash, detects_collisions(run->walk), jobs,
				  job_count, err);
	for (size_t i = 0; !rc && i < walker->batch_count; i++) {
		uint32_t n = walker->batch[i]->number;

		if (oid_equal(&actual[i], &run->inventory->ids[n]))
			good[(*good_count)++] = walker->batch[i];
		else
			rc = report_mismatch(run, walker, n, &actual[i], err);
	}
	return rc;
}

static void name_blobs(const struct vcs_hash *hash, struct walk_object *const *objects,
		       size_t count)
{
	struct object_job jobs[WALK_MAX_BATCH];
	size_t job_count = 0;

	for (size_t i = 0; i < count; i++)
		if (objects[i]->type == VCS_OBJECT_BLOB && !objects[i]->streamed)
			jobs[job_count++] = (struct object_job){ VCS_OBJECT_BLOB, objects[i]->body,
								 &objects[i]->other_id };
	object_ids(hash, jobs, job_count);
}

static void drop_batch(const struct run *run, struct walker *walker)
{
	/* The object is the first member of what holds it. */
	while (walker->batch_count)
		held_drop(run, walker, (struct held *)walker->batch[--walker->batch_count]);
	walker->batch_bytes = walker->batch_memory = 0;
}

static int flush_batch(const struct run *run, struct walker *walker, struct vcs_error *err)
{
	const struct walk *walk = run->walk;
	struct walk_object *good[WALK_MAX_BATCH];
	size_t count = 0;
	int rc = check_batch(good, &count, run, walker, err);

	if (!rc && walk->other_hash)
		name_blobs(walk->other_hash, good, count);
	if (!rc && count && walk->visit)
		rc = walk->visit(walk->context, walker->number, good, count, err);
	if (!rc)
		rc = meter_advance(walk->meter, walker->number, walker->batch_count, err);
	drop_batch(run, walker);
	return rc;
}

static int add_to_batch(const struct run *run, struct walker *walker, struct held *held,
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

static int keep_cause(struct held *held, struct span cause, struct vcs_error *err)
{
	buffer_clear(&held->storage);
	buffer_append_span(&held->storage, cause);
	return buffer_check(&held->storage, err);
}

/* Sets @held->damaged, and describes it in @failure, for the object's own faults. */
static int read_held(const struct run *run, struct walker *walker, struct held *held,
		     const struct held *base, struct vcs_error *failure)
{
	const struct inventory *inventory = run->inventory;
	uint32_t n = held->object.number;
	int rc;

	held->damaged = base ? base->damaged : NO_OBJECT;
	if (held->damaged != NO_OBJECT) {
		error_write(failure, VCS_ECORRUPT,
			    "it is a delta of %s, which cannot be read: %.*s",
			    oid_hex(&inventory->ids[held->damaged], inventory->hash).text,
			    SPAN_ARG(buffer_span(&base->storage)));
		return keep_cause(held, buffer_span(&base->storage), failure);
	}
	rc = rebuild_object(&held->object, &held->storage, &walker->rebuilder,
			    base ? base->object.body : span_of(NULL, 0),
			    !(run->marks[n] & MARK_BASE), failure);
	if (!status_is_damage(rc))
		return rc;
	held->damaged = n;
	return keep_cause(held, span_of_string(failure->message), failure);
}

/* Rebuilds @n, whose base is on top of the stack, and shows it to the caller if @wanted. */
static int step(const struct run *run, struct walker *walker, uint32_t n, bool wanted,
		struct vcs_error *err)
{
	const struct walk *walk = run->walk;
	struct held *base = run->inventory->objects[n].base == NO_OBJECT ? NULL : walker->bases;
	struct held *held = held_take(walker);
	struct vcs_error failure;
	int rc;

	if (!held)
		return error_no_memory(err);
	held->object.number = n;
	rc = read_held(run, walker, held, base, &failure);
	if (rc)
		error_write(err, rc, "%s", failure.message);
	else if (wanted && held->damaged != NO_OBJECT)
		rc = report_damage(run, walker, n, &failure, err);
	else if (wanted && walk->rebuilt)
		rc = walk->rebuilt(walk->context, walker->number, &held->object,
				   base ? &base->object : NULL,
				   buffer_span(&walker->rebuilder.delta), err);
	if (base && run->marks[n] & MARK_LAST_DELTA)
		pop_base(run, walker);
	if (run->marks[n] & MARK_BASE) {
		held->users++;
		held->below = walker->bases;
		walker->bases = held;
	}
	if (!rc && wanted && held->damaged == NO_OBJECT)
		rc = add_to_batch(run, walker, held, err);
	held_drop(run, walker, held);
	return rc;
}

/* A task may begin inside a delta tree; patching its way down is cheap beside hashing. */
static int rebuild_bases(const struct run *run, struct walker *walker, uint32_t n,
			 struct vcs_error *err)
{
	size_t depth = 0;
	int rc = 0;

	while (!rc && (n = run->inventory->objects[n].base) != NO_OBJECT) {
		rc = ARRAY_RESERVE(walker->path, walker->path_capacity, depth + 1, err);
		if (!rc)
			walker->path[depth++] = n;
	}
	while (!rc && depth)
		rc = step(run, walker, walker->path[--depth], false, err);
	return rc;
}

static int walk_task(void *context, unsigned worker, size_t task, struct vcs_error *err)
{
	const struct run *run = context;
	struct walker *walker = &run->walkers[worker];
	bool first = true;
	int rc = 0;

	for (uint32_t at = task ? run->task_ends[task - 1] : 0; !rc && at < run->task_ends[task];
	     at++) {
		uint32_t n = run->inventory->forest[at];

		if (!run->marks[n])
			continue;
		if (first)
			rc = rebuild_bases(run, walker, n, err);
		if (!rc)
			rc = step(run, walker, n, run->marks[n] & MARK_WANTED, err);
		first = false;
	}
	if (!rc)
		rc = flush_batch(run, walker, err);
	drop_batch(run, walker);
	while (walker->bases)
		pop_base(run, walker);
	return rc;
}

/* Returns the weight of all that is needed. */
static uint64_t mark_needed(struct run *run)
{
	const struct walk *walk = run->walk;
	uint64_t weight = 0;

	for (uint32_t at = run->inventory->count; at--;) {
		uint32_t n = run->inventory->forest[at];
		const struct stored_object *object = &run->inventory->objects[n];

		if (walk->wanted ? walk->wanted(walk->context, n) :
				   !(object->flags & STORED_DUPLICATE))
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

static int end_task_at(struct run *run, uint32_t position, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(run->task_ends, run->task_capacity, run->task_count + 1, err);

	if (!rc)
		run->task_ends[run->task_count++] = position;
	return rc;
}

/* Tasks end between delta trees, unless one tree is worth several tasks. */
static int plan_tasks(struct run *run, unsigned threads, struct vcs_error *err)
{
	uint64_t total = mark_needed(run), weight = 0;
	uint64_t share = MAX_OF(total / threads / TASKS_PER_THREAD, MIN_TASK_WEIGHT);
	uint32_t objects = 0;
	int rc = 0;

	for (uint32_t at = 0; !rc && threads > 1 && at < run->inventory->count; at++) {
		uint32_t n = run->inventory->forest[at];
		const struct stored_object *object = &run->inventory->objects[n];

		if (!run->marks[n])
			continue;
		if (object->base == NO_OBJECT ? weight >= share :
						weight >= 3 * share && objects >= WALK_MAX_BATCH) {
			rc = end_task_at(run, at, err);
			weight = objects = 0;
		}
		weight += object->weight + OBJECT_WEIGHT;
		objects++;
	}
	return rc ? rc : end_task_at(run, run->inventory->count, err);
}

static void walker_release(struct walker *walker)
{
	while (walker->spares)
		held_free(held_take(walker));
	rebuilder_release(&walker->rebuilder);
	free(walker->path);
}

int walk_run(const struct walk *walk, struct vcs_error *err)
{
	unsigned threads = parallel_thread_count(walk->threads);
	struct run run = {
		.walk = walk,
		.inventory = walk->inventory,
		.memory_share = (walk->memory ? walk->memory : DEFAULT_MEMORY) / threads / 2,
		.marks = array_new(walk->inventory->count, sizeof(*run.marks)),
		.walkers = parallel_state_new(threads, sizeof(*run.walkers)),
	};
	int rc = run.marks && run.walkers ? plan_tasks(&run, threads, err) : error_no_memory(err);

	for (unsigned i = 0; !rc && i < threads; i++) {
		run.walkers[i].number = i;
		run.walkers[i].rebuilder.inventory = walk->inventory;
		run.walkers[i].rebuilder.other_hash = walk->other_hash;
		run.walkers[i].rebuilder.detect_collisions = detects_collisions(walk);
	}
	if (!rc)
		rc = meter_advance(walk->meter, 0, 0, err);
	if (!rc)
		rc = parallel_for(threads, run.task_count, walk_task, &run, err);
	for (unsigned i = 0; run.walkers && i < threads; i++)
		walker_release(&run.walkers[i]);
	free(run.walkers);
	free(run.marks);
	free(run.task_ends);
	return rc;
}
