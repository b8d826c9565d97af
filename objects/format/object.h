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

/*
 * Under SHA-1 every call below detects collision attacks. Those that return an id give the null
 * one for half of a collision, so pass it to object_check_collision() before relying on it.
 */

struct vcs_oid object_id(const struct vcs_hash *hash, enum vcs_object_type type, struct span body);
/* For a body that arrives in pieces: begin, hash_update(), end. */
void object_id_begin(struct hash_state *state, const struct vcs_hash *hash,
		     enum vcs_object_type type, uint64_t size);
struct vcs_oid object_id_end(struct hash_state *state);

/* Fails with VCS_ECONFLICT, naming the object @name, if hashing it gave @id as a refusal. */
MUST_CHECK int object_check_collision(const struct vcs_oid *id, const struct vcs_hash *hash,
				      const char *name, struct vcs_error *err);
/* object_id() and the check, which names the object by its plain SHA-1. */
MUST_CHECK int object_id_checked(struct vcs_oid *out, const struct vcs_hash *hash,
				 enum vcs_object_type type, struct span body,
				 struct vcs_error *err);
/* Tells that failure from other conflicts. @err may be NULL. */
bool error_is_collision_attack(const struct vcs_error *err);
/* The way out: with @skip_detection, a stand-in for @hash that only this file's calls take. */
const struct vcs_hash *object_id_hash(const struct vcs_hash *hash, bool skip_detection);

/* Every repository has this object, stored or not. */
struct vcs_oid empty_tree_id(const struct vcs_hash *hash);

struct object_job {
	enum vcs_object_type type;
	struct span body;
	struct vcs_oid *id; /* receives the result */
};

/*
 * Hashes any number of objects through the algorithm's batch kernel, and checks them as
 * object_id_checked() does. After a failure, the first null id is the culprit's.
 */
MUST_CHECK int object_ids(const struct vcs_hash *hash, const struct object_job *jobs, size_t count,
			  struct vcs_error *err);

#endif
