#ifndef OBJECTS_STORE_ODB_WRITE_H
#define OBJECTS_STORE_ODB_WRITE_H

/*
 * Adds loose objects to the repository's own store. An object that is stored already is not
 * written again, but its file is touched, so that a prune running meanwhile spares it. Under a
 * HASH_STEERABLE hash the two are also compared, and a difference is VCS_ECONFLICT.
 */

#include "objects/store/odb.h"

/* One thread's contexts. Set the first two fields and zero the rest. */
struct odb_writer {
	struct odb *odb;
	bool sync; /* each object and its directory; by default git does not */
	struct odb_writer_state *state;
};

/* The caller vouches that @id is the object's id. */
MUST_CHECK int odb_write(struct odb_writer *writer, const struct vcs_oid *id,
			 enum vcs_object_type type, struct span body, struct vcs_error *err);
/* Only the first half of that, for a caller that packs new objects itself. */
MUST_CHECK int odb_reuse(bool *stored, struct odb_writer *writer, const struct vcs_oid *id,
			 enum vcs_object_type type, struct span body, struct vcs_error *err);

/* Passes a whole body to @sink. It is called at most once. */
typedef int body_producer(void *context, chunk_sink *sink, void *sink_context,
			  struct vcs_error *err);

/* In bounded memory. Bytes that are not those of @id give VCS_ECONFLICT and are not stored. */
MUST_CHECK int odb_write_stream(struct odb_writer *writer, const struct vcs_oid *id,
				struct object_info info, body_producer *produce, void *context,
				struct vcs_error *err);
/* The same for all that is left to read from @fd; @name is for messages. */
MUST_CHECK int odb_write_fd(struct odb_writer *writer, const struct vcs_oid *id,
			    struct object_info info, int fd, const char *name,
			    struct vcs_error *err);
void odb_writer_release(struct odb_writer *writer);

#endif
