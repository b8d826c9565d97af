#ifndef OBJECTS_STORE_BULK_WALK_H
#define OBJECTS_STORE_BULK_WALK_H

/* A delta walk over a store's objects, which checks each against its id. */

#include "objects/pack/delta_walk.h"
#include "objects/store/bulk/inventory.h"

/* Callbacks run on any worker, and a failure of theirs ends the walk. Each may be NULL. */
struct walk {
	const struct inventory *inventory;
	unsigned threads;
	size_t memory;	     /* for all workers' batches and bases; 0 for the default */
	struct meter *meter; /* the walk adds its objects to the total */
	bool skip_check;     /* do not hash objects to compare them with their ids */
	/* Use plain SHA-1. Otherwise a collision attack, which is no damage, ends the walk. */
	bool skip_detection;
	const struct vcs_hash *other_hash; /* also hash blobs under this one */
	void *context;

	/* Picks the objects; without it, all but the duplicates. Their bases are rebuilt unseen. */
	bool (*wanted)(void *context, uint32_t number);
	/* After a rebuild, before the check. @base is NULL unless @delta was applied to it. */
	int (*rebuilt)(void *context, unsigned worker, struct walk_object *object,
		       struct walk_object *base, struct span delta, struct vcs_error *err);
	/* Up to WALK_MAX_BATCH objects that match their ids. */
	int (*visit)(void *context, unsigned worker, struct walk_object *const *objects,
		     size_t count, struct vcs_error *err);
	/* An object that cannot be read or does not match; without this, it ends the walk. */
	int (*damaged)(void *context, unsigned worker, uint32_t number,
		       const struct vcs_error *damage, struct vcs_error *err);
};

/* With one thread, objects are visited in the order of the inventory's forest. */
MUST_CHECK int walk_run(const struct walk *walk, struct vcs_error *err);

#endif
