#ifndef OBJECTS_FORMAT_OBJECT_H
#define OBJECTS_FORMAT_OBJECT_H

#include "objects/format/oid.h"

/* The largest object that is ever held in memory. Only blobs may be larger; they stream. */
#define OBJECT_MAX_HELD_SIZE (((uint64_t)1 << 31) - 1)
/* Blobs above this size stream wherever their storage allows it. */
#define OBJECT_STREAM_SIZE (16 * MIB)

const char *object_type_name(enum vcs_object_type type);
/* VCS_OBJECT_NONE for an unknown name. */
enum vcs_object_type object_type_parse(struct span name);

/* "blob 6\0": what is hashed before the body. */
struct object_header {
	uint8_t bytes[HASH_MAX_PREFIX_SIZE - 1];
	uint8_t size;
};

struct object_header object_header(enum vcs_object_type type, uint64_t size);
bool cursor_take_object_header(enum vcs_object_type *type, uint64_t *size, struct span *in);

struct vcs_oid object_id(const struct vcs_hash *hash, enum vcs_object_type type, struct span body);
/* For a body that arrives in pieces: begin, hash_update(), end. */
void object_id_begin(struct hash_state *state, const struct vcs_hash *hash,
		     enum vcs_object_type type, uint64_t size);
struct vcs_oid object_id_end(struct hash_state *state);

/* Every repository has this object, stored or not. */
struct vcs_oid empty_tree_id(const struct vcs_hash *hash);

struct object_job {
	enum vcs_object_type type;
	struct span body;
	struct vcs_oid *id; /* receives the result */
};

/* Hashes any number of objects through the algorithm's batch kernel. */
void object_ids(const struct vcs_hash *hash, const struct object_job *jobs, size_t count);

#endif
