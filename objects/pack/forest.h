#ifndef OBJECTS_PACK_FOREST_H
#define OBJECTS_PACK_FOREST_H

#include "objects/format/object.h"

#define NO_OBJECT UINT32_MAX

/* The walk uses @base, @weight and @type; the rest is for a store's inventory. */
struct stored_object {
	uint64_t offset; /* of its pack entry */
	uint32_t source; /* index into the packs, or the store of a loose object */
	uint32_t base;	 /* what it is a delta of, or NO_OBJECT */
	uint32_t weight; /* estimated inflated size, for sharing out work */
	uint8_t type;	 /* enum vcs_object_type; none where damage hides it */
	uint8_t flags;
	bool unrooted; /* a delta whose base is not in the inventory */
};

/*
 * *@out, for free(), lists every number once: each delta tree in one run, a base before its deltas.
 * Passes each root's type and weight down to its deltas. Deltas in or below a cycle, or too deep,
 * are left without a type.
 */
MUST_CHECK int forest_build(uint32_t **out, struct stored_object *objects, uint32_t count,
			    struct vcs_error *err);

#endif
