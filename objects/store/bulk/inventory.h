#ifndef OBJECTS_STORE_BULK_INVENTORY_H
#define OBJECTS_STORE_BULK_INVENTORY_H

/*
 * A store's objects, numbered in the order in which they lie on disk, with the forest that their
 * deltas form. Indexes and entry headers give all of it; nothing packed is inflated.
 */

#include <stdatomic.h>

#include "lib/workload.h"
#include "objects/format/oid_set.h"
#include "objects/pack/forest.h"
#include "objects/store/odb.h"

enum stored_flag {
	STORED_LOOSE = 1 << 0,
	STORED_BORROWED = 1 << 1,  /* in an alternate */
	STORED_DUPLICATE = 1 << 2, /* an earlier number has the same id */
};

/* Zero-initialise. Once built it is only read, so threads may share it. */
struct inventory {
	struct odb *odb;
	const struct vcs_hash *hash;
	struct odb_pack *packs;
	size_t pack_count;

	bool is_complete; /* it has every entry of its packs */
	uint32_t count;
	struct vcs_oid *ids;
	struct stored_object *objects;
	/* Every number once: each delta tree in one run, a base before its deltas. */
	uint32_t *forest;

	_Atomic uint32_t *slots;
	size_t slot_mask;
	struct oid_bucket_key key;
};

struct inventory_options {
	unsigned threads;
	bool own_store_only;
	bool with_empty_tree; /* even if it is not stored */
	/* Only these objects, which must exist; the time taken then follows their number. */
	const struct oid_list *only;
	/* Told of each pack that is unusable as a whole; without it, that is an error. */
	odb_damage_visitor *on_damage;
	void *context;
	struct workload *workload; /* may be NULL */
};

/* Whether a failure to read an object is that object's fault, rather than the system's. */
static inline bool status_is_damage(int status)
{
	return status == VCS_ECORRUPT || status == VCS_ELIMIT || status == VCS_ENOTFOUND;
}

/* Damage to single objects is no error here: it shows when they are read. */
MUST_CHECK int inventory_build(struct inventory *inventory, struct odb *odb,
			       const struct inventory_options *options, struct vcs_error *err);
void inventory_release(struct inventory *inventory);

/* The first number that has @id, or NO_OBJECT. Delta bases are always first numbers. */
uint32_t inventory_find(const struct inventory *inventory, const struct vcs_oid *id);
/* Lets the cache misses of finding all these ids overlap. */
void inventory_prefetch(const struct inventory *inventory, const struct vcs_oid *ids, size_t count);

#endif
