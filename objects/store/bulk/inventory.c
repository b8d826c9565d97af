#include "objects/store/bulk/inventory.h"

#include <stdlib.h>

#include "lib/parallel.h"
#include "lib/sort.h"
#include "objects/store/loose.h"

#define OBJECTS_PER_TASK 4096
#define PREFETCH_DISTANCE 16
/* Callers number further things after the objects, and keep flags in the top bit. */
#define MAX_OBJECTS (UINT32_MAX / 4)

struct number_range {
	uint32_t first;
	uint32_t end;
};

struct header_reader {
	_Alignas(CACHE_LINE) struct codec codec;
	struct loose_object loose;
	struct odb_reader odb;
};

struct inventory_builder {
	struct inventory *inventory;
	const struct inventory_options *options;
	unsigned threads;
	size_t id_capacity;
	size_t object_capacity;
	struct number_range *pack_ranges;
	struct header_reader *readers;
	size_t store;		/* being listed */
	struct oid_list sought; /* of options->only, those in no pack so far */
};

static int reserve(struct inventory_builder *builder, size_t extra, struct vcs_error *err)
{
	struct inventory *inventory = builder->inventory;
	size_t needed = inventory->count + extra;
	int rc;

	if (needed > MAX_OBJECTS)
		return error_set(err, VCS_ELIMIT, "%s: more than %u objects",
				 odb_store_path(inventory->odb, 0), MAX_OBJECTS);
	rc = ARRAY_RESERVE(inventory->ids, builder->id_capacity, needed, err);
	return rc ? rc : ARRAY_RESERVE(inventory->objects, builder->object_capacity, needed, err);
}

static void put(const struct inventory_builder *builder, size_t n, const struct vcs_oid *id,
		struct stored_object object)
{
	object.base = NO_OBJECT;
	object.flags |= builder->store ? STORED_BORROWED : 0;
	builder->inventory->ids[n] = *id;
	builder->inventory->objects[n] = object;
}

static int add_loose(struct inventory_builder *builder, const struct vcs_oid *id,
		     struct vcs_error *err)
{
	struct stored_object object = { .source = (uint32_t)builder->store, .flags = STORED_LOOSE };
	int rc = reserve(builder, 1, err);

	if (!rc)
		put(builder, builder->inventory->count++, id, object);
	return rc;
}

/* Puts the index positions of the objects to take from @pack into @entries; returns how many. */
static size_t choose_entries(struct sort_item *entries, struct inventory_builder *builder,
			     const struct pack *pack)
{
	struct oid_list *sought = &builder->sought;
	size_t count = 0, left = 0;
	uint32_t position;

	if (!builder->options->only) {
		for (position = 0; position < pack->count; position++)
			entries[position].value = position;
		return pack->count;
	}
	for (size_t i = 0; i < sought->count; i++) {
		if (pack_find(&position, pack, &sought->ids[i]))
			entries[count++].value = position;
		else
			sought->ids[left++] = sought->ids[i];
	}
	sought->count = left;
	return count;
}

struct sorted_entries {
	const struct inventory_builder *builder;
	uint32_t source;
	const struct sort_item *items;
};

static int put_entries_task(void *context, UNUSED unsigned worker, size_t first, size_t end,
			    UNUSED struct vcs_error *err)
{
	const struct sorted_entries *sorted = context;
	const struct inventory *inventory = sorted->builder->inventory;
	const struct pack *pack = inventory->packs[sorted->source].pack;

	for (size_t i = first; i < end; i++) {
		const struct sort_item *entry = &sorted->items[i];
		struct vcs_oid id = oid_from_raw(pack_id_at(pack, entry->value), pack->hash);

		/* Offset order jumps about in the index. */
		if (i + PREFETCH_DISTANCE < end)
			__builtin_prefetch(pack_id_at(pack, entry[PREFETCH_DISTANCE].value));
		put(sorted->builder, inventory->count + i, &id,
		    (struct stored_object){ .offset = entry->key, .source = sorted->source });
	}
	return 0;
}

static int add_entries(struct inventory_builder *builder, uint32_t source,
		       struct sort_item *entries, struct vcs_error *err)
{
	const struct pack *pack = builder->inventory->packs[source].pack;
	size_t count = choose_entries(entries, builder, pack);
	struct sorted_entries sorted = { builder, source, entries };
	int rc = reserve(builder, count, err);

	for (size_t i = 0; !rc && i < count; i++) {
		uint64_t offset = 0;

		rc = pack_offset_at(&offset, pack, entries[i].value, err);
		entries[i].key = offset;
	}
	if (!rc)
		rc = sort_by_key(entries, count, builder->threads, err);
	if (!rc)
		rc = parallel_ranges_timed(builder->options->workload, builder->threads, count,
					   OBJECTS_PER_TASK, put_entries_task, &sorted, err);
	if (!rc)
		builder->inventory->count += (uint32_t)count;
	return rc;
}

static int add_pack(struct inventory_builder *builder, uint32_t source, struct vcs_error *err)
{
	const struct inventory_options *options = builder->options;
	struct inventory *inventory = builder->inventory;
	size_t most = options->only ? builder->sought.count : inventory->packs[source].pack->count;
	struct sort_item *entries = array_new(most, sizeof(*entries));
	struct vcs_error failure;
	int rc;

	if (!entries)
		return error_no_memory(err);
	builder->pack_ranges[source].first = inventory->count;
	rc = add_entries(builder, source, entries, &failure);
	builder->pack_ranges[source].end = inventory->count;
	free(entries);
	if (rc == VCS_ECORRUPT && options->on_damage)
		return options->on_damage(options->context, &failure, err);
	return rc ? error_set(err, rc, "%s", failure.message) : 0;
}

static int add_packs_of_store(struct inventory_builder *builder, struct vcs_error *err)
{
	int rc = 0;

	for (uint32_t source = 0; !rc && source < builder->inventory->pack_count; source++)
		if (builder->inventory->packs[source].store == builder->store)
			rc = add_pack(builder, source, err);
	return rc;
}

static int note_loose(void *context, const struct vcs_oid *id, struct vcs_error *err)
{
	return oid_list_add(context, id, err);
}

static int list_objects(struct inventory_builder *builder, struct vcs_error *err)
{
	const struct inventory_options *options = builder->options;
	struct inventory *inventory = builder->inventory;
	size_t store_count = options->own_store_only ? 1 : odb_store_count(inventory->odb);
	struct vcs_oid empty_tree = empty_tree_id(inventory->hash);
	struct oid_list *loose = array_new(store_count, sizeof(*loose));
	int rc = 0;

	if (!loose)
		return error_no_memory(err);
	for (size_t i = 0; !rc && options->only && i < options->only->count; i++)
		rc = oid_list_add(&builder->sought, &options->only->ids[i], err);
	/* Loose objects first: what a repack takes away meanwhile is then in a pack that we see. */
	for (size_t store = 0; !rc && !options->only && store < store_count; store++)
		rc = odb_each_loose(inventory->odb, store, note_loose, &loose[store], err);
	if (!rc)
		rc = odb_list_packs(&inventory->packs, &inventory->pack_count, inventory->odb,
				    options->on_damage, options->context, err);
	builder->pack_ranges = array_new(inventory->pack_count, sizeof(*builder->pack_ranges));
	if (!rc && !builder->pack_ranges)
		rc = error_no_memory(err);
	for (; !rc && builder->store < store_count; builder->store++) {
		rc = add_packs_of_store(builder, err);
		for (size_t i = 0; !rc && i < loose[builder->store].count; i++)
			rc = add_loose(builder, &loose[builder->store].ids[i], err);
	}
	/* A loose object that is not where it is said to be is looked for everywhere. */
	builder->store = 0;
	if (!rc && options->with_empty_tree)
		rc = oid_list_add(&builder->sought, &empty_tree, err);
	for (size_t i = 0; !rc && i < builder->sought.count; i++)
		rc = add_loose(builder, &builder->sought.ids[i], err);
	for (size_t store = 0; store < store_count; store++)
		free(loose[store].ids);
	free(loose);
	return rc;
}

/* A slot holds a number plus one, so that zeroed memory is an empty table. */
uint32_t inventory_find(const struct inventory *inventory, const struct vcs_oid *id)
{
	for (size_t at = oid_bucket(&inventory->key, id);; at++) {
		uint32_t held = atomic_load_explicit(&inventory->slots[at & inventory->slot_mask],
						     memory_order_relaxed);

		if (!held || oid_equal(&inventory->ids[held - 1], id))
			return held - 1;
	}
}

void inventory_prefetch(const struct inventory *inventory, const struct vcs_oid *ids, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t at = oid_bucket(&inventory->key, &ids[i]) & inventory->slot_mask;
		uint32_t held = atomic_load_explicit(&inventory->slots[at], memory_order_relaxed);

		__builtin_prefetch(inventory->ids + held - (held > 0));
	}
}

static void index_object(struct inventory *inventory, uint32_t n)
{
	const struct vcs_oid *id = &inventory->ids[n];

	for (size_t at = oid_bucket(&inventory->key, id);; at++) {
		_Atomic uint32_t *slot = &inventory->slots[at & inventory->slot_mask];
		uint32_t held = 0;

		if (atomic_compare_exchange_strong(slot, &held, n + 1))
			return;
		if (!oid_equal(&inventory->ids[held - 1], id))
			continue;
		/* The lowest number wins, so the result does not depend on the threads. */
		while (held > n + 1 && !atomic_compare_exchange_weak(slot, &held, n + 1))
			;
		inventory->objects[MAX_OF(held - 1, n)].flags |= STORED_DUPLICATE;
		return;
	}
}

static int index_task(void *context, UNUSED unsigned worker, size_t first, size_t end,
		      UNUSED struct vcs_error *err)
{
	struct inventory *inventory = context;

	for (uint32_t n = (uint32_t)first; n < end; n++)
		index_object(inventory, n);
	return 0;
}

/* Bases mostly lie close before their deltas, so the search widens backwards from @n. */
static uint32_t find_by_offset(const struct inventory_builder *builder, uint32_t n, uint64_t offset)
{
	const struct inventory *inventory = builder->inventory;
	const struct stored_object *objects = inventory->objects;
	uint32_t first = builder->pack_ranges[objects[n].source].first;
	uint32_t low = n, high = n;

	for (uint32_t step = 1; low > first && objects[low].offset > offset; step *= 2) {
		high = low;
		low -= MIN_OF(step, low - first);
	}
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (objects[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	if (objects[low].offset != offset)
		return NO_OBJECT;
	return objects[low].flags & STORED_DUPLICATE ?
		       inventory_find(inventory, &inventory->ids[low]) :
		       low;
}

static int read_packed_header(struct object_info *info, struct inventory_builder *builder,
			      struct header_reader *reader, uint32_t n, struct vcs_error *err)
{
	struct inventory *inventory = builder->inventory;
	struct stored_object *object = &inventory->objects[n];
	struct pack_entry entry;
	int rc = pack_entry_parse(&entry, inventory->packs[object->source].pack, object->offset,
				  err);

	if (rc)
		return rc;
	info->size = entry.size;
	if (entry.kind == PACK_OFS_DELTA) {
		object->base = find_by_offset(builder, n, entry.base_offset);
	} else if (entry.kind == PACK_REF_DELTA) {
		struct vcs_oid base_id = oid_from_raw(entry.base_id, inventory->hash);

		object->base = inventory_find(inventory, &base_id);
	} else {
		info->type = (enum vcs_object_type)entry.kind;
		return 0;
	}
	if (object->base != NO_OBJECT)
		return 0;
	object->unrooted = true;
	return odb_read_info(info, &reader->odb, &inventory->ids[n], err);
}

static int read_loose_header(struct object_info *info, const struct inventory *inventory,
			     struct header_reader *reader, uint32_t n, struct vcs_error *err)
{
	const char *store = odb_store_path(inventory->odb, inventory->objects[n].source);
	int rc = loose_open(&reader->loose, &reader->codec, store, &inventory->ids[n],
			    inventory->hash, err);

	if (rc == VCS_ENOTFOUND)
		return odb_read_info(info, &reader->odb, &inventory->ids[n], err);
	*info = (struct object_info){ reader->loose.type, reader->loose.size };
	return rc;
}

/* Each entry starts on a cache line of its own, and mostly on another page. */
static void prefetch_header(const struct inventory *inventory, const struct stored_object *object)
{
	if (!(object->flags & STORED_LOOSE))
		__builtin_prefetch(
			pack_bytes_from(inventory->packs[object->source].pack, object->offset)
				.data);
}

static int header_task(void *context, unsigned worker, size_t first, size_t end,
		       struct vcs_error *err)
{
	struct inventory_builder *builder = context;
	struct inventory *inventory = builder->inventory;
	struct header_reader *reader = &builder->readers[worker];

	reader->odb.odb = inventory->odb;
	for (uint32_t n = (uint32_t)first; n < end; n++) {
		struct stored_object *object = &inventory->objects[n];
		struct object_info info = { 0 };
		int rc;

		if (n + PREFETCH_DISTANCE < end)
			prefetch_header(inventory, object + PREFETCH_DISTANCE);
		rc = object->flags & STORED_LOOSE ?
			     read_loose_header(&info, inventory, reader, n, err) :
			     read_packed_header(&info, builder, reader, n, err);
		if (rc && !status_is_damage(rc))
			return rc;
		object->type = rc ? VCS_OBJECT_NONE : (uint8_t)info.type;
		object->weight = (uint32_t)MIN_OF(info.size, UINT32_MAX);
	}
	return 0;
}

static int link_objects(struct inventory_builder *builder, struct vcs_error *err)
{
	struct inventory *inventory = builder->inventory;
	size_t slot_count = 16;
	int rc;

	while (slot_count < (size_t)inventory->count * 2)
		slot_count *= 2;
	inventory->slot_mask = slot_count - 1;
	inventory->slots = array_new(slot_count, sizeof(*inventory->slots));
	inventory->key = oid_bucket_key_new();
	builder->readers = parallel_state_new(builder->threads, sizeof(*builder->readers));
	if (!inventory->slots || !builder->readers)
		return error_no_memory(err);
	rc = parallel_ranges_timed(builder->options->workload, builder->threads, inventory->count,
				   OBJECTS_PER_TASK, index_task, inventory, err);
	if (!rc)
		rc = parallel_ranges_timed(builder->options->workload, builder->threads,
					   inventory->count, OBJECTS_PER_TASK, header_task, builder,
					   err);
	for (unsigned i = 0; i < builder->threads; i++) {
		codec_release(&builder->readers[i].codec);
		loose_release(&builder->readers[i].loose);
		odb_reader_release(&builder->readers[i].odb);
	}
	return rc;
}

int inventory_build(struct inventory *inventory, struct odb *odb,
		    const struct inventory_options *options, struct vcs_error *err)
{
	struct inventory_builder builder = { .inventory = inventory, .options = options };
	int rc;

	builder.threads = parallel_thread_count(options->threads);
	inventory->odb = odb;
	inventory->is_complete = !options->only;
	inventory->hash = odb_hash(odb);
	rc = list_objects(&builder, err);
	if (!rc)
		rc = link_objects(&builder, err);
	if (!rc)
		rc = forest_build(&inventory->forest, inventory->objects, inventory->count, err);
	free(builder.pack_ranges);
	free(builder.readers);
	free(builder.sought.ids);
	return rc;
}

void inventory_release(struct inventory *inventory)
{
	free(inventory->packs);
	free(inventory->ids);
	free(inventory->objects);
	free(inventory->forest);
	free(inventory->slots);
	*inventory = (struct inventory){ 0 };
}
