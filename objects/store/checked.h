#ifndef OBJECTS_STORE_CHECKED_H
#define OBJECTS_STORE_CHECKED_H

/* Reads that check an object against its id, and the hashing of streams that they rest on. */

#include "objects/store/odb.h"

/* Hashes a body in pieces on its way to @sink. Set the first four fields and zero the rest. */
struct object_hasher {
	const struct vcs_hash *hash; /* this and the next two may each be NULL */
	const struct vcs_hash *other_hash;
	chunk_sink *sink;
	void *context;
	uint64_t size; /* so far */
	struct hash_state state;
	struct hash_state other_state;
};

void object_hasher_begin(struct object_hasher *hasher, struct object_info info);
/* A chunk_sink whose context is the hasher. Then object_id_end() gives each state's id. */
MUST_CHECK int object_hasher_write(void *hasher, struct span chunk, struct vcs_error *err);

/*
 * Fails with VCS_ECORRUPT unless the object that was read as @id hashed to it, or with
 * VCS_ECONFLICT for a collision attack.
 */
MUST_CHECK int object_check_id(const struct vcs_oid *id, struct vcs_oid actual,
			       const struct vcs_hash *hash, struct vcs_error *err);

MUST_CHECK int odb_read_checked(struct buffer *out, enum vcs_object_type *type,
				struct odb_reader *reader, const struct vcs_oid *id,
				struct vcs_error *err);
/* Streams through @hasher, whose @hash it sets. The sink has had every byte before the check. */
MUST_CHECK int odb_stream_checked(struct object_hasher *hasher, struct odb_reader *reader,
				  const struct vcs_oid *id, struct object_info info,
				  struct vcs_error *err);

#endif
