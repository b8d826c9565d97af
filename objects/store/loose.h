#ifndef OBJECTS_STORE_LOOSE_H
#define OBJECTS_STORE_LOOSE_H

/* One object in a file of its own. Errors name the file. */

#include "lib/compress.h"
#include "lib/file.h"
#include "objects/format/object.h"

/* Zero-initialise. */
struct loose_object {
	enum vcs_object_type type;
	uint64_t size;
	struct loose_state *state;
};

/* "@objects_dir/ab/cdef..." */
MUST_CHECK int loose_path(struct path *out, const char *objects_dir, const struct vcs_oid *id,
			  const struct vcs_hash *hash, struct vcs_error *err);
/* Sets each element of @out whose fan-out directory exists: one listing in place of 256 tries. */
MUST_CHECK int loose_list_fanout(bool out[UINT8_MAX + 1], const char *objects_dir,
				 struct vcs_error *err);
/* Visits, in id order, the objects whose ids start with @first_byte. */
MUST_CHECK int loose_each_in(const char *objects_dir, uint8_t first_byte,
			     const struct vcs_hash *hash, oid_visitor *visit, void *context,
			     struct vcs_error *err);

/* Opens the file and reads its header; @object may be one that is open already. */
MUST_CHECK int loose_open(struct loose_object *object, struct codec *codec, const char *objects_dir,
			  const struct vcs_oid *id, const struct vcs_hash *hash,
			  struct vcs_error *err);
/* Replaces @out with the body. */
MUST_CHECK int loose_read(struct buffer *out, struct loose_object *object, struct codec *codec,
			  struct vcs_error *err);
MUST_CHECK int loose_stream(struct loose_object *object, struct codec *codec, chunk_sink *sink,
			    void *context, struct vcs_error *err);
void loose_release(struct loose_object *object);

#endif
