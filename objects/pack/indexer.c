#include "objects/pack/indexer.h"

#include <stdlib.h>

#include "objects/pack/delta.h"
#include "objects/pack/unpack.h"

struct indexer_worker {
	_Alignas(CACHE_LINE) struct codec codec;
	struct unpacker unpacker;
	struct buffer borrowed; /* the body of the unpacker's stand-in */
	const struct indexer *indexer;
};

struct indexer_run {
	struct indexer *indexer;
	const struct indexer_pass *pass;
	atomic_bool *claimed; /* by ref base: an object with that id has taken its deltas */
};

static bool is_wanted(void *context, uint32_t number)
{
	const struct indexer_run *run = context;

	return number >= run->indexer->pack.count ||
	       (run->pass->scope != INDEXER_BORROWED && !run->indexer->entries[number].late);
}

static int read_delta(struct indexer *indexer, unsigned worker, const struct walk_read *read,
		      const struct pack_entry *entry, struct vcs_error *err)
{
	struct indexer_worker *self = &indexer->workers[worker];
	uint32_t number = read->object->number;
	unsigned depth = indexer->entries[read->base->number].depth + 1U;

	if (depth > DELTA_MAX_DEPTH)
		return pack_entry_blame(delta_refuse_depth(err), &indexer->pack, entry, err);
	if (indexer->entries[number].late) {
		indexer->entries[number].depth = (uint16_t)depth;
		indexer->objects[number].type = (uint8_t)read->base->type;
		read->object->type = read->base->type;
	}
	return pack_entry_patch(read->storage, NULL, &self->unpacker.delta, &self->codec,
				&indexer->pack, entry, read->base->body, err);
}

static int read_object(void *context, unsigned worker, const struct walk_read *read,
		       struct vcs_error *err)
{
	const struct indexer_run *run = context;
	struct indexer *indexer = run->indexer;
	struct walk_object *object = read->object;
	bool is_borrowed = object->number >= indexer->pack.count;
	struct pack_entry entry;
	int rc;

	object->skip_hash = is_borrowed || run->pass->scope == INDEXER_AGAIN;
	if (object->skip_hash)
		object->id = indexer->ids[object->number];
	if (is_borrowed)
		return indexer->read_base(read->storage, indexer->context, worker, &object->id,
					  err);
	rc = pack_entry_parse(&entry, &indexer->pack, indexer->offsets[object->number], err);
	if (rc || read->base)
		return rc ? rc : read_delta(indexer, worker, read, &entry, err);
	object->size = entry.size;
	object->streamed = walk_should_stream(read);
	if (!object->streamed)
		return pack_entry_inflate(read->storage, NULL, &indexer->workers[worker].codec,
					  &indexer->pack, &entry, err);
	if (object->skip_hash)
		return 0;
	object->skip_hash = true;
	return indexer->hash_large(indexer->context, worker, object, err);
}

static int note_ids(void *context, unsigned worker, struct walk_object *const *objects,
		    size_t count, struct vcs_error *err)
{
	const struct indexer_run *run = context;
	struct walk_object *own[WALK_MAX_BATCH];
	size_t own_count = 0;

	for (size_t i = 0; i < count; i++) {
		if (objects[i]->number >= run->indexer->pack.count)
			continue;
		run->indexer->ids[objects[i]->number] = objects[i]->id;
		own[own_count++] = objects[i];
	}
	if (!run->pass->visit || !own_count)
		return 0;
	return run->pass->visit(run->pass->context, worker, own, own_count, err);
}

/* First the deltas that give the offset of @base, then those that give its id. */
static uint32_t next_late_delta(void *context, uint32_t base, uint32_t previous)
{
	const struct indexer_run *run = context;
	const struct indexer *indexer = run->indexer;
	const struct indexer_entry *entries = indexer->entries;
	bool is_first = previous == NO_OBJECT;
	uint32_t next = is_first ? entries[base].first_delta : entries[previous].next_delta,
		 ref_base;

	if (next != NO_OBJECT || (!is_first && entries[previous].kind == PACK_REF_DELTA))
		return next;
	ref_base = oid_set_find(&indexer->ref_bases, &indexer->ids[base]);
	if (ref_base == OID_SET_ABSENT || atomic_exchange(&run->claimed[ref_base], true))
		return NO_OBJECT;
	return indexer->ref_deltas[ref_base];
}

bool indexer_lacks_base(const struct indexer *indexer, size_t ref_base)
{
	return !indexer->objects[indexer->ref_deltas[ref_base]].type;
}

void indexer_borrow(struct indexer *indexer, const struct vcs_oid *id, enum vcs_object_type type,
		    uint64_t size)
{
	uint32_t number = indexer->pack.count + indexer->borrowed++;

	indexer->ids[number] = *id;
	indexer->entries[number] = (struct indexer_entry){ .first_delta = NO_OBJECT };
	indexer->objects[number] =
		(struct stored_object){ .base = NO_OBJECT,
					.weight = (uint32_t)MIN_OF(size, UINT32_MAX),
					.type = (uint8_t)type };
}

/* Keeps what an earlier pass resolved, or for INDEXER_AGAIN forgets it. */
static void prepare(const struct indexer_run *run, struct meter *meter)
{
	struct indexer *indexer = run->indexer;

	for (uint32_t i = 0; i < indexer->pack.count; i++) {
		if (!indexer->entries[i].late)
			continue;
		if (run->pass->scope == INDEXER_AGAIN)
			indexer->objects[i] = (struct stored_object){ .base = NO_OBJECT };
		meter->total += !indexer->objects[i].type;
	}
	for (size_t i = 0; i < indexer->ref_bases.list.count; i++)
		atomic_init(&run->claimed[i], !indexer_lacks_base(indexer, i));
}

int indexer_resolve(struct indexer *indexer, const struct indexer_pass *pass, struct vcs_error *err)
{
	struct indexer_run run = { indexer, pass,
				   array_new(indexer->ref_bases.list.count, sizeof(*run.claimed)) };
	struct meter meter = { indexer->progress, .phase = pass->phase };
	struct delta_walk walk = {
		.objects = indexer->objects,
		.count = indexer->pack.count + indexer->borrowed,
		.threads = indexer->threads,
		.meter = &meter,
		.hash = indexer->hash,
		.context = &run,
		.wanted = is_wanted,
		.read = read_object,
		.visit = note_ids,
		.next_delta = next_late_delta,
	};
	uint32_t *forest = NULL;
	int rc;

	if (!indexer->workers)
		indexer->workers = parallel_state_new(indexer->threads, sizeof(*indexer->workers));
	rc = run.claimed && indexer->workers ? 0 : error_no_memory(err);
	if (!rc) {
		prepare(&run, &meter);
		rc = forest_build(&forest, walk.objects, walk.count, err);
	}
	walk.forest = forest;
	if (!rc)
		rc = delta_walk_run(&walk, err);
	free(forest);
	free(run.claimed);
	return rc;
}

/* A borrowed base stands in at offset 0, where no entry can be. */
static int find_base(uint64_t *offset, void *context, const struct pack_entry *delta,
		     struct vcs_error *err)
{
	struct indexer_worker *self = context;
	const struct indexer *indexer = self->indexer;
	uint32_t count = indexer->pack.count;
	uint32_t base = indexer->objects[indexer_entry_at(indexer, count, delta->offset)].base;
	int rc;

	*offset = base < count ? indexer->offsets[base] : 0;
	if (base < count)
		return 0;
	rc = indexer->read_base(&self->borrowed, indexer->context,
				(unsigned)(self - indexer->workers), &indexer->ids[base], err);
	self->unpacker.stand_in.pack = &indexer->pack;
	self->unpacker.stand_in.object = (struct rebuilt_object){ indexer->objects[base].type,
								  buffer_span(&self->borrowed) };
	return rc;
}

int indexer_read(struct buffer *out, const struct indexer *indexer, unsigned worker,
		 uint32_t number, struct vcs_error *err)
{
	struct indexer_worker *self = &indexer->workers[worker];
	struct rebuilt_object object;
	int rc;

	self->indexer = indexer;
	self->unpacker.cache.limit = 1; /* such reads are rare, so nothing is cached */
	self->unpacker.find_base = find_base;
	self->unpacker.context = self;
	buffer_clear(out);
	rc = unpack_object(&object, out, &self->unpacker, &self->codec, &indexer->pack,
			   indexer->offsets[number], err);
	if (!rc && object.body.data != out->data)
		buffer_append_span(out, object.body);
	return rc ? rc : buffer_check(out, err);
}

int indexer_stream(const struct indexer *indexer, unsigned worker, uint32_t number,
		   chunk_sink *sink, void *context, struct vcs_error *err)
{
	struct pack_entry entry;
	size_t stored;
	int rc = pack_entry_parse(&entry, &indexer->pack, indexer->offsets[number], err);

	return rc ? rc :
		    pack_entry_stream(&stored, &indexer->workers[worker].codec, &indexer->pack,
				      &entry, sink, context, err);
}

void indexer_release(struct indexer *indexer)
{
	for (unsigned i = 0; indexer->workers && i < indexer->threads; i++) {
		codec_release(&indexer->workers[i].codec);
		unpacker_release(&indexer->workers[i].unpacker);
		buffer_release(&indexer->workers[i].borrowed);
	}
	free(indexer->workers);
	pack_release(&indexer->pack);
	free(indexer->entries);
	free(indexer->objects);
	free(indexer->offsets);
	free(indexer->crcs);
	free(indexer->ids);
	oid_set_release(&indexer->ref_bases);
	free(indexer->ref_deltas);
	*indexer = (struct indexer){ 0 };
}
