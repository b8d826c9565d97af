#ifndef OBJECTS_PACK_UNPACK_H
#define OBJECTS_PACK_UNPACK_H

/* Rebuilds single objects from a pack by following their chains of deltas. */

#include "objects/pack/base_cache.h"

/* One thread's; set @cache.limit and zero the rest. */
struct unpacker {
	struct base_cache cache;
	struct pack_entry *chain; /* the deltas to apply, last first */
	size_t chain_capacity;
	struct buffer delta;
	struct buffer uncached[2];

	uint64_t failed_offset; /* the entry at which the last failure arose */
	/* The caller may give another copy of the object in a damaged entry. */
	struct {
		const struct pack *pack;
		uint64_t offset;
		struct rebuilt_object object;
	} stand_in;
	/* Replaces pack_entry_base(), for a pack without an index. It may set @stand_in. */
	int (*find_base)(uint64_t *offset, void *context, const struct pack_entry *delta,
			 struct vcs_error *err);
	void *context;
};

/* Inflates no more than the start of one delta. */
MUST_CHECK int unpack_info(enum vcs_object_type *type, uint64_t *size, struct unpacker *unpacker,
			   struct codec *codec, const struct pack *pack, uint64_t offset,
			   struct vcs_error *err);
/* @out->body lasts until the next call. It lies in @spare unless it is cached. */
MUST_CHECK int unpack_object(struct rebuilt_object *out, struct buffer *spare,
			     struct unpacker *unpacker, struct codec *codec,
			     const struct pack *pack, uint64_t offset, struct vcs_error *err);
void unpacker_release(struct unpacker *unpacker);

#endif
