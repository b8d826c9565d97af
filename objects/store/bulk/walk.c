#include "objects/store/bulk/walk.h"

#include <stdlib.h>

#include "objects/pack/delta.h"
#include "objects/store/checked.h"
#include "objects/store/loose.h"

/* One thread's. It reads an object from exactly where the inventory found it. */
struct rebuilder {
	_Alignas(CACHE_LINE) const struct walk *walk;
	const struct inventory *inventory;
	struct buffer delta; /* the last one applied */
	struct codec codec;
	struct loose_object loose;
	struct odb_reader odb;
};

static const struct vcs_hash *own_hash(const struct walk *walk)
{
	return object_id_hash(walk->inventory->hash, walk->skip_detection || walk->skip_check);
}

static const struct vcs_hash *other_hash(const struct walk *walk)
{
	return object_id_hash(walk->other_hash, walk->skip_detection);
}

static void stream_begin(struct object_hasher *hasher, const struct walk *walk,
			 struct walk_object *object)
{
	object->streamed = object->skip_hash = true;
	*hasher = (struct object_hasher){ .hash = own_hash(walk), .other_hash = other_hash(walk) };
	object_hasher_begin(hasher, (struct object_info){ object->type, object->size });
}

/* @rc is how the streaming went. */
static int stream_end(int rc, struct object_hasher *hasher, const struct inventory *inventory,
		      struct walk_object *object, struct vcs_error *err)
{
	const struct vcs_oid *id = &inventory->ids[object->number];

	if (rc)
		return rc;
	object->id = object_id_end(&hasher->state);
	rc = object_check_collision(&object->id, hasher->hash, oid_hex(id, inventory->hash).text,
				    err);
	if (rc || !hasher->other_hash)
		return rc;
	object->other_id = object_id_end(&hasher->other_state);
	return object_check_collision(&object->other_id, hasher->other_hash,
				      oid_hex(id, inventory->hash).text, err);
}

/* For what the inventory cannot place: it was repacked since, or its base is not listed. */
static int read_anywhere(struct rebuilder *rebuilder, const struct walk_read *read,
			 struct vcs_error *err)
{
	struct walk_object *object = read->object;
	const struct vcs_oid *id = &rebuilder->inventory->ids[object->number];
	struct object_hasher hasher;
	struct object_info info;
	int rc;

	rc = odb_read_info(&info, &rebuilder->odb, id, err);
	if (rc)
		return rc;
	object->size = info.size;
	if (!walk_should_stream(read))
		return odb_read(read->storage, &object->type, &rebuilder->odb, id, err);
	stream_begin(&hasher, rebuilder->walk, object);
	rc = odb_stream(&rebuilder->odb, id, object_hasher_write, &hasher, err);
	return stream_end(rc, &hasher, rebuilder->inventory, object, err);
}

static int read_loose(struct rebuilder *rebuilder, const struct walk_read *read,
		      struct vcs_error *err)
{
	struct walk_object *object = read->object;
	const struct inventory *inventory = rebuilder->inventory;
	const char *store =
		odb_store_path(inventory->odb, inventory->objects[object->number].source);
	struct object_hasher hasher;
	int rc = loose_open(&rebuilder->loose, &rebuilder->codec, store,
			    &inventory->ids[object->number], inventory->hash, err);

	if (rc == VCS_ENOTFOUND)
		return read_anywhere(rebuilder, read, err);
	if (rc)
		return rc;
	object->size = rebuilder->loose.size;
	if (!walk_should_stream(read))
		return loose_read(read->storage, &rebuilder->loose, &rebuilder->codec, err);
	stream_begin(&hasher, rebuilder->walk, object);
	rc = loose_stream(&rebuilder->loose, &rebuilder->codec, object_hasher_write, &hasher, err);
	return stream_end(rc, &hasher, rebuilder->inventory, object, err);
}

static int read_packed(struct rebuilder *rebuilder, const struct walk_read *read,
		       struct vcs_error *err)
{
	struct walk_object *object = read->object;
	const struct stored_object *stored = &rebuilder->inventory->objects[object->number];
	const struct pack *pack = rebuilder->inventory->packs[stored->source].pack;
	struct codec *codec = &rebuilder->codec;
	struct object_hasher hasher;
	struct pack_entry entry;
	size_t stored_size = 0;
	int rc = pack_entry_parse(&entry, pack, stored->offset, err);

	if (rc)
		return rc;
	/* The forest gives these two no type, and cuts a cycle's members from their bases. */
	if (stored->type == VCS_OBJECT_NONE)
		return pack_entry_blame(stored->base == NO_OBJECT ? delta_refuse_cycle(err) :
								    delta_refuse_depth(err),
					pack, &entry, err);
	object->size = entry.size;
	if (read->base) {
		rc = pack_entry_patch(read->storage, &stored_size, &rebuilder->delta, codec, pack,
				      &entry, read->base->body, err);
	} else if (walk_should_stream(read)) {
		stream_begin(&hasher, rebuilder->walk, object);
		rc = codec_inflate_stream(&stored_size, codec,
					  pack_bytes_from(pack, entry.data_offset), entry.size,
					  object_hasher_write, &hasher, err);
		rc = pack_entry_blame(stream_end(rc, &hasher, rebuilder->inventory, object, err),
				      pack, &entry, err);
	} else {
		rc = pack_entry_inflate(read->storage, &stored_size, codec, pack, &entry, err);
	}
	object->stored_size = stored_size;
	return rc;
}

/* Hands @damage to the caller, who may decide to go on. */
static int report_damage(const struct walk *walk, unsigned worker, uint32_t n,
			 struct vcs_error *damage, struct vcs_error *err)
{
	error_prepend(damage, "object %s",
		      oid_hex(&walk->inventory->ids[n], walk->inventory->hash).text);
	if (walk->damaged)
		return walk->damaged(walk->context, worker, n, damage, err);
	return error_set(err, error_nonzero(damage->code), "%s", damage->message);
}

/* In place of a body, a damaged object holds the cause, for its deltas to repeat. */
static int keep_cause(const struct walk_read *read, uint32_t damaged, struct span cause,
		      struct vcs_error *err)
{
	read->object->damaged = damaged;
	buffer_clear(read->storage);
	buffer_append_span(read->storage, cause);
	return buffer_check(read->storage, err);
}

/* For the object's own faults it returns 0, marks it as damaged and describes that in @failure. */
static int read_or_mark(struct rebuilder *rebuilder, const struct walk_read *read,
			struct vcs_error *failure)
{
	const struct inventory *inventory = rebuilder->inventory;
	const struct stored_object *stored = &inventory->objects[read->object->number];
	const struct walk_object *base = read->base;
	int rc;

	if (base && base->damaged != NO_OBJECT) {
		error_write(failure, VCS_ECORRUPT,
			    "it is a delta of %s, which cannot be read: %.*s",
			    oid_hex(&inventory->ids[base->damaged], inventory->hash).text,
			    SPAN_ARG(base->body));
		return keep_cause(read, base->damaged, base->body, failure);
	}
	if (stored->flags & STORED_LOOSE)
		rc = read_loose(rebuilder, read, failure);
	else if (stored->unrooted)
		rc = read_anywhere(rebuilder, read, failure);
	else
		rc = read_packed(rebuilder, read, failure);
	if (!status_is_damage(rc))
		return rc;
	return keep_cause(read, read->object->number, span_of_string(failure->message), failure);
}

static int read_object(void *rebuilders, unsigned worker, const struct walk_read *read,
		       struct vcs_error *err)
{
	struct rebuilder *rebuilder = (struct rebuilder *)rebuilders + worker;
	const struct walk *walk = rebuilder->walk;
	struct vcs_error failure;
	int rc = read_or_mark(rebuilder, read, &failure);

	if (rc)
		return error_set(err, rc, "%s", failure.message);
	read->object->skip_hash |= walk->skip_check;
	if (read->wanted && read->object->damaged != NO_OBJECT)
		return report_damage(walk, worker, read->object->number, &failure, err);
	if (!read->wanted || !walk->rebuilt)
		return 0;
	walk_read_finish(read);
	return walk->rebuilt(walk->context, worker, read->object, read->base,
			     buffer_span(&rebuilder->delta), err);
}

static int report_mismatch(const struct walk *walk, unsigned worker,
			   const struct walk_object *object, struct vcs_error *err)
{
	const struct inventory *inventory = walk->inventory;
	const struct stored_object *stored = &inventory->objects[object->number];
	const char *place = stored->flags & STORED_LOOSE ?
				    odb_store_path(inventory->odb, stored->source) :
				    inventory->packs[stored->source].pack->path;
	struct vcs_error damage;

	error_write(&damage, VCS_ECORRUPT, "hash mismatch: its content in %s hashes to %s", place,
		    oid_hex(&object->id, inventory->hash).text);
	return report_damage(walk, worker, object->number, &damage, err);
}

static int hash_blobs(const struct walk *walk, struct walk_object *const *objects, size_t count,
		      struct vcs_error *err)
{
	struct object_job jobs[WALK_MAX_BATCH];
	size_t job_count = 0;
	int rc;

	for (size_t i = 0; i < count; i++)
		if (objects[i]->type == VCS_OBJECT_BLOB && !objects[i]->streamed)
			jobs[job_count++] = (struct object_job){ VCS_OBJECT_BLOB, objects[i]->body,
								 &objects[i]->other_id };
	rc = object_ids(other_hash(walk), jobs, job_count, err);
	for (size_t i = 0; rc && i < count; i++)
		if (objects[i]->type == VCS_OBJECT_BLOB && oid_is_zero(&objects[i]->other_id))
			return error_wrap(err, rc, "blob %s",
					  oid_hex(&objects[i]->id, walk->inventory->hash).text);
	return rc;
}

static int check_batch(void *rebuilders, unsigned worker, struct walk_object *const *objects,
		       size_t count, struct vcs_error *err)
{
	const struct walk *walk = ((struct rebuilder *)rebuilders)[worker].walk;
	struct walk_object *good[WALK_MAX_BATCH];
	size_t good_count = 0;
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++) {
		if (walk->skip_check ||
		    oid_equal(&objects[i]->id, &walk->inventory->ids[objects[i]->number]))
			good[good_count++] = objects[i];
		else
			rc = report_mismatch(walk, worker, objects[i], err);
	}
	if (rc || !good_count)
		return rc;
	if (walk->other_hash)
		rc = hash_blobs(walk, good, good_count, err);
	return rc || !walk->visit ? rc : walk->visit(walk->context, worker, good, good_count, err);
}

static bool is_wanted(void *rebuilders, uint32_t n)
{
	const struct walk *walk = ((struct rebuilder *)rebuilders)->walk;

	return walk->wanted ? walk->wanted(walk->context, n) :
			      !(walk->inventory->objects[n].flags & STORED_DUPLICATE);
}

int walk_run(const struct walk *walk, struct vcs_error *err)
{
	const struct inventory *inventory = walk->inventory;
	unsigned threads = parallel_thread_count(walk->threads);
	struct rebuilder *rebuilders = parallel_state_new(threads, sizeof(*rebuilders));
	const struct delta_walk deltas = {
		.objects = inventory->objects,
		.forest = inventory->forest,
		.count = inventory->count,
		.threads = threads,
		.memory = walk->memory,
		.meter = walk->meter,
		.hash = own_hash(walk),
		.context = rebuilders,
		.wanted = is_wanted,
		.read = read_object,
		.visit = check_batch,
	};
	int rc;

	if (!rebuilders)
		return error_no_memory(err);
	for (unsigned i = 0; i < threads; i++)
		rebuilders[i] = (struct rebuilder){ walk, inventory, .odb.odb = inventory->odb };
	rc = delta_walk_run(&deltas, err);
	for (unsigned i = 0; i < threads; i++) {
		buffer_release(&rebuilders[i].delta);
		codec_release(&rebuilders[i].codec);
		loose_release(&rebuilders[i].loose);
		odb_reader_release(&rebuilders[i].odb);
	}
	free(rebuilders);
	return rc;
}
