#ifndef OBJECTS_STORE_BULK_REBUILD_H
#define OBJECTS_STORE_BULK_REBUILD_H

/* Reads one object of an inventory from exactly where the inventory found it. */

#include "objects/store/bulk/walk.h"
#include "objects/store/loose.h"

/* One thread's. Set the first three fields and zero the rest. */
struct rebuilder {
	const struct inventory *inventory;
	const struct vcs_hash *other_hash;
	bool detect_collisions;	    /* in streamed blobs */
	struct buffer delta;	    /* the last one applied */
	struct vcs_oid streamed_id; /* what the last streamed blob hashed to */
	struct codec codec;
	struct loose_object loose;
	struct odb_reader odb;
};

/*
 * Fills in @object, whose number is set, with its body in @storage. @base is the body of its
 * delta base, if it has one. With @may_stream a large blob is hashed in passing instead.
 */
MUST_CHECK int rebuild_object(struct walk_object *object, struct buffer *storage,
			      struct rebuilder *rebuilder, struct span base, bool may_stream,
			      struct vcs_error *err);
void rebuilder_release(struct rebuilder *rebuilder);

#endif
