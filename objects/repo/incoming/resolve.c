/*
 * Resolves deltas. Which deltas name an object as their base shows only once it is hashed, so the
 * work cannot be planned ahead: workers share a stack of bases, fill a batch from it or from the
 * whole entries, hash the batch, and push those of its objects that are bases in turn.
 */

#include <pthread.h>
#include <stdlib.h>

#include "objects/pack/delta.h"
#include "objects/repo/incoming/arrival.h"
#include "objects/store/collision.h"

/* Past this, a waiting base gives up its body and is rebuilt when its turn comes. */
#define WAITING_MEMORY (256 * MIB)
#define BATCH_BYTES (512 * KIB)

struct base {
	uint32_t number;
	uint32_t
		deltas[2]; /* what is left of the lists of those that give its offset, and its id */
	bool has_body;
	struct buffer body;
};

struct worker {
	_Alignas(CACHE_LINE) struct arrival_reader reader;
	struct base base;
	struct arrived batch[ARRIVAL_MAX_BATCH];
	struct buffer bodies[ARRIVAL_MAX_BATCH];
	size_t count;
	size_t bytes;
};

struct resolver {
	struct arrival *arrival;
	const struct arrival_pass *pass;
	struct worker *workers;
	struct meter meter;

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	struct base *waiting;
	size_t waiting_count;
	size_t waiting_capacity;
	size_t waiting_memory;
	bool *claimed; /* by named base: an object with that id has taken its deltas */
	uint32_t next_whole;
	unsigned busy;
	bool failed;
};

static bool has_deltas(const struct base *base)
{
	return base->deltas[0] != NO_ENTRY || base->deltas[1] != NO_ENTRY;
}

static bool detects_collisions(const struct resolver *resolver)
{
	return resolver->arrival->pack.hash == hash_sha1();
}

static int name_streamed(struct resolver *resolver, struct worker *worker,
			 const struct arrived *blob, struct vcs_error *err)
{
	struct arrival *arrival = resolver->arrival;
	const struct pack_entry entry = { .offset = arrival->offsets[blob->number] };
	struct blob_namer namer = { 0 };
	int rc = blob_namer_begin(&namer, arrival->pack.hash, detects_collisions(resolver),
				  blob->size, err);

	if (!rc)
		rc = arrival_stream(&worker->reader, arrival, blob->number, blob_namer_write,
				    &namer, err);
	if (!rc)
		rc = pack_entry_blame(blob_namer_end(&arrival->ids[blob->number], &namer, err),
				      &arrival->pack, &entry, err);
	blob_namer_release(&namer);
	return rc;
}

static int name_batch(struct resolver *resolver, struct worker *worker, struct vcs_error *err)
{
	struct arrival *arrival = resolver->arrival;
	struct object_job jobs[ARRIVAL_MAX_BATCH];
	size_t count = 0;
	int rc = 0;

	for (const struct arrived *object = worker->batch;
	     !rc && object < worker->batch + worker->count; object++) {
		if (object->streamed)
			rc = name_streamed(resolver, worker, object, err);
		else
			jobs[count++] = (struct object_job){ object->type, object->body,
							     &arrival->ids[object->number] };
	}
	return rc ? rc :
		    object_ids_detecting(arrival->pack.hash, detects_collisions(resolver), jobs,
					 count, err);
}

static void add_held(struct worker *worker, uint32_t number, enum vcs_object_type type)
{
	struct span body = buffer_span(&worker->bodies[worker->count]);

	worker->batch[worker->count++] = (struct arrived){ number, type, body.size, body, false };
	worker->bytes += body.size;
}

static int add_whole(struct arrival *arrival, struct worker *worker, uint32_t number,
		     struct vcs_error *err)
{
	struct pack_entry entry;
	int rc = pack_entry_parse(&entry, &arrival->pack, arrival->offsets[number], err);

	if (rc)
		return rc;
	arrival->entries[number].type = (uint8_t)entry.kind;
	if (entry.kind == VCS_OBJECT_BLOB && entry.size > OBJECT_STREAM_SIZE) {
		worker->batch[worker->count++] =
			(struct arrived){ number, VCS_OBJECT_BLOB, entry.size, .streamed = true };
		worker->bytes += BATCH_BYTES;
		return 0;
	}
	rc = arrival_read(&worker->bodies[worker->count], &worker->reader, arrival, number, err);
	if (!rc)
		add_held(worker, number, (enum vcs_object_type)entry.kind);
	return rc;
}

/* A base from the repository was never hashed here, and damage in it would spread. */
static int load_base(const struct arrival *arrival, struct worker *worker, struct vcs_error *err)
{
	struct base *base = &worker->base;
	const struct vcs_oid *id = &arrival->ids[base->number];
	struct vcs_oid actual;
	int rc = arrival_read(&base->body, &worker->reader, arrival, base->number, err);

	base->has_body = true;
	if (rc || base->number < arrival->pack.count)
		return rc;
	actual = object_id(arrival->pack.hash, arrival->entries[base->number].type,
			   buffer_span(&base->body));
	if (oid_equal(&actual, id))
		return 0;
	return error_set(err, VCS_ECORRUPT,
			 "the stored delta base %s does not match its name; run `vcs fsck`",
			 oid_hex(id, arrival->pack.hash).text);
}

static int add_delta(struct arrival *arrival, struct worker *worker, struct vcs_error *err)
{
	struct base *base = &worker->base;
	const struct arrival_entry *from = &arrival->entries[base->number];
	uint32_t *list = &base->deltas[base->deltas[0] == NO_ENTRY], number = *list;
	struct arrival_entry *entry = &arrival->entries[number];
	int rc = base->has_body ? 0 : load_base(arrival, worker, err);

	if (!rc && from->depth == DELTA_MAX_DEPTH) {
		rc = delta_refuse_depth(err);
		error_prepend(err, "%s", arrival->pack.path);
	}
	if (!rc)
		rc = arrival_patch(&worker->bodies[worker->count], &worker->reader, arrival, number,
				   buffer_span(&base->body), err);
	if (rc)
		return rc;
	entry->base = base->number;
	entry->depth = from->depth + 1;
	entry->type = from->type;
	add_held(worker, number, entry->type);
	*list = entry->next_delta;
	if (!has_deltas(base))
		buffer_release(&base->body);
	return 0;
}

/* With the lock held. Makes the object a waiting base, if it has deltas, and takes its @body. */
static int push_base(struct resolver *resolver, uint32_t number, struct buffer *body,
		     struct vcs_error *err)
{
	const struct arrival *arrival = resolver->arrival;
	uint32_t named = oid_set_find(&arrival->named_bases, &arrival->ids[number]);
	struct base base = { number, .deltas = { arrival->entries[number].first_delta, NO_ENTRY } };
	int rc;

	if (named != OID_SET_ABSENT && !resolver->claimed[named]) {
		resolver->claimed[named] = true;
		base.deltas[1] = arrival->named_deltas[named];
	}
	if (!has_deltas(&base))
		return 0;
	rc = ARRAY_RESERVE(resolver->waiting, resolver->waiting_capacity,
			   resolver->waiting_count + 1, err);
	if (rc)
		return rc;
	if (body && resolver->waiting_memory < WAITING_MEMORY) {
		base.has_body = true;
		base.body = *body;
		resolver->waiting_memory += body->capacity;
		*body = (struct buffer){ 0 };
	}
	resolver->waiting[resolver->waiting_count++] = base;
	return 0;
}

static int flush_batch(struct resolver *resolver, unsigned number, struct vcs_error *err)
{
	const struct arrival_pass *pass = resolver->pass;
	struct worker *worker = &resolver->workers[number];
	size_t count = worker->count;
	int rc = pass->again ? 0 : name_batch(resolver, worker, err);

	if (!rc)
		rc = pass->visit(pass->context, number, worker->batch, count, err);
	pthread_mutex_lock(&resolver->lock);
	for (size_t i = 0; !rc && i < count; i++)
		rc = push_base(resolver, worker->batch[i].number,
			       worker->batch[i].streamed ? NULL : &worker->bodies[i], err);
	pthread_cond_broadcast(&resolver->changed);
	pthread_mutex_unlock(&resolver->lock);
	for (size_t i = 0; i < count; i++)
		if (worker->bodies[i].capacity > BATCH_BYTES)
			buffer_release(&worker->bodies[i]);
	worker->count = worker->bytes = 0;
	return rc ? rc : meter_advance(&resolver->meter, number, count, err);
}

/* With the lock held. Gives the worker a base, or else sets *@whole. */
static bool try_take(uint32_t *whole, struct resolver *resolver, struct worker *worker)
{
	const struct arrival *arrival = resolver->arrival;

	if (resolver->waiting_count) {
		worker->base = resolver->waiting[--resolver->waiting_count];
		resolver->waiting_memory -= worker->base.body.capacity;
		return true;
	}
	while (resolver->next_whole < arrival->pack.count) {
		const struct arrival_entry *entry = &arrival->entries[resolver->next_whole++];

		if (!entry->is_delta && !entry->type) {
			*whole = resolver->next_whole - 1;
			return true;
		}
	}
	return false;
}

/* A worker with nothing in its batch waits for as long as another may still push a base. */
static bool take_work(uint32_t *whole, struct resolver *resolver, struct worker *worker)
{
	bool found = false;

	pthread_mutex_lock(&resolver->lock);
	while (!resolver->failed) {
		found = try_take(whole, resolver, worker);
		if (found || worker->count || resolver->busy == 1)
			break;
		resolver->busy--;
		pthread_cond_wait(&resolver->changed, &resolver->lock);
		resolver->busy++;
	}
	pthread_mutex_unlock(&resolver->lock);
	return found;
}

static int work(void *context, unsigned number, UNUSED size_t task, struct vcs_error *err)
{
	struct resolver *resolver = context;
	struct worker *worker = &resolver->workers[number];
	int rc = 0;

	worker->base.deltas[0] = worker->base.deltas[1] = NO_ENTRY;
	pthread_mutex_lock(&resolver->lock);
	resolver->busy++;
	pthread_mutex_unlock(&resolver->lock);
	while (!rc) {
		bool has_room = worker->count < ARRIVAL_MAX_BATCH && worker->bytes < BATCH_BYTES;
		uint32_t whole = NO_ENTRY;

		if (has_room && has_deltas(&worker->base))
			rc = add_delta(resolver->arrival, worker, err);
		else if (has_room && take_work(&whole, resolver, worker))
			rc = whole == NO_ENTRY ? 0 :
						 add_whole(resolver->arrival, worker, whole, err);
		else if (worker->count)
			rc = flush_batch(resolver, number, err);
		else
			break;
	}
	worker->count = 0;
	buffer_release(&worker->base.body);
	pthread_mutex_lock(&resolver->lock);
	resolver->busy--;
	resolver->failed |= rc != 0;
	pthread_cond_broadcast(&resolver->changed);
	pthread_mutex_unlock(&resolver->lock);
	return rc;
}

/* Takes stock of an earlier pass, and puts the borrowed bases on the stack. */
static int prepare(struct resolver *resolver, struct vcs_error *err)
{
	struct arrival *arrival = resolver->arrival;
	int rc = 0;

	for (uint32_t i = 0; i < arrival->pack.count; i++) {
		if (resolver->pass->again)
			arrival->entries[i].type = VCS_OBJECT_NONE;
		resolver->meter.total += !arrival->entries[i].type;
	}
	for (size_t i = 0; i < arrival->named_bases.list.count; i++)
		resolver->claimed[i] = arrival->entries[arrival->named_deltas[i]].type;
	for (uint32_t i = 0; !rc && i < arrival->borrowed; i++)
		rc = push_base(resolver, arrival->pack.count + i, NULL, err);
	return rc;
}

int arrival_resolve(struct arrival *arrival, const struct arrival_pass *pass, struct vcs_error *err)
{
	struct resolver resolver = {
		.arrival = arrival,
		.pass = pass,
		.workers = parallel_state_new(arrival->threads, sizeof(*resolver.workers)),
		.meter = { arrival->options->progress, .phase = pass->phase },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.claimed = array_new(arrival->named_bases.list.count, sizeof(*resolver.claimed)),
	};
	int rc = resolver.workers && resolver.claimed ? prepare(&resolver, err) :
							error_no_memory(err);

	if (!rc)
		rc = parallel_for(arrival->threads, arrival->threads, work, &resolver, err);
	for (unsigned i = 0; resolver.workers && i < arrival->threads; i++) {
		arrival_reader_release(&resolver.workers[i].reader);
		for (size_t slot = 0; slot < ARRIVAL_MAX_BATCH; slot++)
			buffer_release(&resolver.workers[i].bodies[slot]);
	}
	while (resolver.waiting_count)
		buffer_release(&resolver.waiting[--resolver.waiting_count].body);
	free(resolver.waiting);
	free(resolver.claimed);
	free(resolver.workers);
	pthread_cond_destroy(&resolver.changed);
	pthread_mutex_destroy(&resolver.lock);
	return rc;
}
