#ifndef OBJECTS_PACK_DELTA_WALK_H
#define OBJECTS_PACK_DELTA_WALK_H

/*
 * The fast way to read many objects: down the delta forest on all threads, so that each object is
 * rebuilt once, from a base that is still in memory, and hashed in a batch with its neighbours.
 */

#include "lib/buffer.h"
#include "lib/parallel.h"
#include "objects/pack/forest.h"

#define WALK_MAX_BATCH 256

struct walk_object {
	uint32_t number;
	enum vcs_object_type type;
	uint64_t size;
	struct span body;	 /* empty if @streamed */
	bool streamed;		 /* a blob too large to hold */
	bool skip_hash;		 /* its reader has set @id, or nobody needs it */
	uint32_t damaged;	 /* it or the base that could not be read, or NO_OBJECT */
	uint64_t stored_size;	 /* of its zlib stream in a pack; 0 if it is loose */
	struct vcs_oid id;	 /* what it hashed to */
	struct vcs_oid other_id; /* of a blob, under the other hash of a store's walk */
	struct buffer notes;	 /* the caller's; starts empty and lasts as long as the body */
};

/* What the walk asks its source to read. */
struct walk_read {
	struct walk_object *object; /* to fill in; its number and type are set */
	struct buffer *storage;	    /* for the body; empty */
	struct walk_object *base;   /* NULL unless it is a delta */
	bool wanted;		    /* rather than needed only as a base */
	bool may_stream;
};

/* Callbacks run on any worker, and a failure of theirs ends the walk. */
struct delta_walk {
	struct stored_object *objects; /* written to only with @next_delta */
	const uint32_t *forest;	       /* from forest_build() */
	uint32_t count;
	unsigned threads;	     /* not 0 */
	size_t memory;		     /* for all workers' batches and bases; 0 for the default */
	struct meter *meter;	     /* the walk adds the objects that are @wanted to the total */
	const struct vcs_hash *hash; /* for object_ids(), so it may be from object_id_hash() */
	void *context;

	bool (*wanted)(void *context, uint32_t number);
	int (*read)(void *context, unsigned worker, const struct walk_read *read,
		    struct vcs_error *err);
	/* Up to WALK_MAX_BATCH hashed objects, none of them damaged. */
	int (*visit)(void *context, unsigned worker, struct walk_object *const *objects,
		     size_t count, struct vcs_error *err);
	/*
	 * Optional, for deltas whose base shows only once it is hashed. Gives those of a visited
	 * @base in turn; NO_OBJECT starts and ends the list. They must not be @wanted themselves.
	 */
	uint32_t (*next_delta)(void *context, uint32_t base, uint32_t previous);
};

MUST_CHECK int delta_walk_run(const struct delta_walk *walk, struct vcs_error *err);

static inline bool walk_should_stream(const struct walk_read *read)
{
	return read->may_stream && read->object->type == VCS_OBJECT_BLOB &&
	       read->object->size > OBJECT_STREAM_SIZE;
}

/* Sets the body and size from the storage. The walk does so after each read. */
static inline void walk_read_finish(const struct walk_read *read)
{
	read->object->body = buffer_span(read->storage);
	if (!read->object->streamed)
		read->object->size = read->storage->size;
}

#endif
