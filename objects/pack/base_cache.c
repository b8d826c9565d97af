#include "objects/pack/base_cache.h"

#include <stdlib.h>

#define FIRST_SIZE (1 * MIB)
#define GROWTH 4
#define RING_BYTES_PER_SLOT 512
/*
 * An object takes at most this share of the ring, and as much again may be skipped so that it does
 * not wrap. A reservation therefore overwrites only the oldest two shares.
 */
#define SHARES 8

/* Two objects may want one slot; the loser's deltas then start one link further up the chain. */
struct base_slot {
	const struct pack *pack;
	uint64_t offset;
	uint64_t start; /* what @head was */
	uint32_t size;
	enum vcs_object_type type;
};

void base_cache_release(struct base_cache *cache)
{
	free(cache->ring);
	free(cache->slots);
	*cache = (struct base_cache){ .limit = cache->limit };
}

void base_cache_prepare(struct base_cache *cache)
{
	size_t most_slots = cache->limit / (RING_BYTES_PER_SLOT + sizeof(struct base_slot));
	size_t wanted = MAX_OF(cache->wanted_size, FIRST_SIZE);
	size_t slot_count = MIN_OF(wanted / RING_BYTES_PER_SLOT, most_slots);

	if (slot_count <= cache->slot_count)
		return;
	base_cache_release(cache);
	cache->ring = malloc(slot_count * RING_BYTES_PER_SLOT);
	cache->slots = calloc(slot_count, sizeof(*cache->slots));
	if (!cache->ring || !cache->slots) {
		cache->limit = slot_count * RING_BYTES_PER_SLOT / 2;
		base_cache_release(cache);
		return;
	}
	cache->slot_count = slot_count;
	cache->size = slot_count * RING_BYTES_PER_SLOT;
}

static struct base_slot *slot_for(const struct base_cache *cache, const struct pack *pack,
				  uint64_t offset)
{
	uint64_t mixed = (offset + (uintptr_t)pack) * 0x9e3779b97f4a7c15;

	return &cache->slots[(mixed >> 32) * cache->slot_count >> 32];
}

uint8_t *base_cache_reserve(struct base_cache *cache, uint64_t size)
{
	size_t at;

	if (!cache->size || size > cache->size / SHARES) {
		if (size <= cache->limit / SHARES)
			cache->wanted_size =
				MAX_OF(cache->wanted_size, (size_t)size * SHARES * GROWTH);
		return NULL;
	}
	at = (size_t)(cache->head % cache->size);
	if (size > cache->size - at) {
		cache->head += cache->size - at;
		at = 0;
	}
	cache->head += size;
	if (cache->head > cache->size)
		cache->wanted_size = MAX_OF(cache->wanted_size, cache->size * GROWTH);
	return cache->ring + at;
}

void base_cache_add(struct base_cache *cache, const struct pack *pack, uint64_t offset,
		    struct rebuilt_object object)
{
	*slot_for(cache, pack, offset) = (struct base_slot){
		.pack = pack,
		.offset = offset,
		.start = cache->head - object.body.size,
		.size = (uint32_t)object.body.size,
		.type = object.type,
	};
}

bool base_cache_find(struct rebuilt_object *out, struct base_cache *cache, const struct pack *pack,
		     uint64_t offset)
{
	const struct base_slot *slot = cache->size ? slot_for(cache, pack, offset) : NULL;
	uint8_t *room;

	if (!slot || slot->pack != pack || slot->offset != offset ||
	    cache->head - slot->start > cache->size)
		return false;
	out->type = slot->type;
	out->body = span_of(cache->ring + slot->start % cache->size, slot->size);
	if (cache->head - slot->start <= cache->size - 2 * (cache->size / SHARES))
		return true;
	/* It is in use but about to be overwritten, so it moves to the front. */
	room = base_cache_reserve(cache, slot->size);
	if (!room)
		return false;
	out->body.data = memmove(room, out->body.data, slot->size);
	base_cache_add(cache, pack, offset, *out);
	return true;
}
