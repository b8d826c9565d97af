#ifndef OBJECTS_PACK_BASE_CACHE_H
#define OBJECTS_PACK_BASE_CACHE_H

/*
 * Rebuilt objects, kept in case a delta needs them. They are built in place in one ring of memory,
 * so nothing is allocated or freed per object. The ring starts small and grows if it fills up.
 */

#include "objects/pack/pack.h"

#define BASE_CACHE_DEFAULT_LIMIT (96 * MIB)

/* Set @limit, in bytes, and zero the rest. */
struct base_cache {
	size_t limit;
	uint8_t *ring;
	size_t size;
	size_t wanted_size;
	uint64_t head; /* counts bytes without wrapping */
	struct base_slot *slots;
	size_t slot_count;
};

struct rebuilt_object {
	enum vcs_object_type type;
	struct span body;
};

/* Call it before each chain. It may empty the cache; without memory, the cache just misses. */
void base_cache_prepare(struct base_cache *cache);
/* A body that was just found or added stays valid through the next reservation. */
bool base_cache_find(struct rebuilt_object *out, struct base_cache *cache, const struct pack *pack,
		     uint64_t offset);
/* Room to build an object in, or NULL if it is too large to keep. */
uint8_t *base_cache_reserve(struct base_cache *cache, uint64_t size);
/* Records @object, which fills the latest reservation. */
void base_cache_add(struct base_cache *cache, const struct pack *pack, uint64_t offset,
		    struct rebuilt_object object);
void base_cache_release(struct base_cache *cache);

#endif
