#ifndef OBJECTS_STORE_NEW_OBJECTS_H
#define OBJECTS_STORE_NEW_OBJECTS_H

/* Small objects that are made in memory and then stored together. */

#include "lib/lock.h"
#include "objects/format/object.h"
#include "objects/format/oid_set.h"

/* Set the first two fields and zero the rest. */
struct new_objects {
	const struct vcs_hash *hash;
	const struct sharing *sharing;
	struct oid_set ids;
	struct object_in_memory *objects; /* by number in @ids */
	size_t capacity;
	struct buffer bodies;
};

/* Copies the object whose id is @id, unless the set has it. */
MUST_CHECK int new_objects_put(struct new_objects *set, const struct vcs_oid *id,
			       enum vcs_object_type type, struct span body, struct vcs_error *err);
/* Hashes it first. Fails if an append to @body did. */
MUST_CHECK int new_objects_add(struct vcs_oid *id, struct new_objects *set,
			       enum vcs_object_type type, const struct buffer *body,
			       struct vcs_error *err);
/* Stores and syncs those that @objects_dir lacks: loose if they are few, else as one pack. */
MUST_CHECK int new_objects_store(const struct new_objects *set, const char *objects_dir,
				 struct vcs_error *err);
/* Stores those of @chosen, a view of @set->ids, as one pack. @keep is as in struct pack_writer. */
MUST_CHECK int new_objects_pack(const struct new_objects *set, const struct oid_view *chosen,
				const char *objects_dir, struct locks *keep, struct vcs_error *err);
void new_objects_release(struct new_objects *set);

#endif
