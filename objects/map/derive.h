#ifndef OBJECTS_MAP_DERIVE_H
#define OBJECTS_MAP_DERIVE_H

/* Works out an object's id and bytes under another hash from the objects that it links to. */

#include "lib/compress.h"
#include "objects/format/oid_set.h"
#include "objects/map/writer.h"
#include "objects/store/odb.h"

/* How objects are read. Only @info is asked about objects that may not be there. */
struct derive_source {
	/* VCS_ENOTFOUND if there is no such object. */
	int (*info)(enum vcs_object_type *type, uint64_t *size, void *context,
		    const struct vcs_oid *id, struct vcs_error *err);
	/* Replaces @out with the body. */
	int (*read)(struct buffer *out, void *context, const struct vcs_oid *id,
		    struct vcs_error *err);
	/* Used for blobs, so that none has to fit in memory. */
	int (*stream)(void *context, const struct vcs_oid *id, chunk_sink *sink, void *sink_context,
		      struct vcs_error *err);
	void *context;
};

/* Reads through @reader. */
struct derive_source derive_source_of(struct odb_reader *reader);

/* Set all but @state, which starts as NULL. For one thread; it remembers what it derives. */
struct deriver {
	const struct vcs_hash *own;
	const struct vcs_hash *other;
	const struct map_table *table; /* believed before anything is derived; may be NULL */
	const struct oid_set *shallow; /* commits whose parents may be absent; may be NULL */
	struct derive_source source;
	bool keep_going; /* before VCS_ECHOICE, derive all that does not need the absent object */
	struct deriver_state *state;
};

/*
 * These check each object that they read against its id. They fail with VCS_ENOTFOUND if @id
 * is not there, with VCS_ECHOICE if it depends on an absent gitlink, shallow parent or mergetag
 * target that has no recorded id, and with VCS_ECORRUPT if anything else is missing.
 */
MUST_CHECK int derive_id(struct vcs_oid *out, struct deriver *deriver, const struct vcs_oid *id,
			 struct vcs_error *err);
/* Replaces @out with the body under the other hash. */
MUST_CHECK int derive_body(struct buffer *out, enum vcs_object_type *type, struct deriver *deriver,
			   const struct vcs_oid *id, struct vcs_error *err);

/* Takes the id of an absent object on trust. It then counts among the pairs, with its flags. */
MUST_CHECK int derive_assume(struct deriver *deriver, const struct map_pair *pair,
			     struct vcs_error *err);
/* With @keep_going: whether @id was met and got no id, and for want of which object's. */
bool derive_obstacle(struct vcs_oid *out, const struct deriver *deriver, const struct vcs_oid *id);

/* The pairs derived so far, for map_write(); valid until the next call on @deriver. */
struct map_batch derive_batch(const struct deriver *deriver);
void deriver_release(struct deriver *deriver);

#endif
