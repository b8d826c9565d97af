#ifndef OBJECTS_STORE_COLLISION_H
#define OBJECTS_STORE_COLLISION_H

/*
 * SHA-1 that detects collision attacks, as git's does. It comes from libgit2, which takes 11 ms
 * to start and so is loaded on first use. Any thread may call these.
 */

#include "objects/format/object.h"
#include "objects/store/spool.h"

/* Fails with VCS_EUNSUPPORTED if libgit2 cannot be loaded, or gives a wrong id. */
MUST_CHECK int collision_detector_load(struct vcs_error *err);

/* Also fails, with VCS_ECONFLICT, if @body is one half of a collision; the caller names it. */
MUST_CHECK int sha1_detecting(struct vcs_oid *out, enum vcs_object_type type, struct span body,
			      struct vcs_error *err);
/* The same, in bounded memory, for a blob that is the whole of the regular file @fd. */
MUST_CHECK int sha1_detecting_file(struct vcs_oid *out, int fd, struct vcs_error *err);

/* object_ids(), but through the detector if @detect, which needs SHA-1. A refusal gives the id. */
MUST_CHECK int object_ids_detecting(const struct vcs_hash *hash, bool detect,
				    const struct object_job *jobs, size_t count,
				    struct vcs_error *err);

/* Names a blob that arrives in pieces, if asked with detection. Zero-initialise. */
struct blob_namer {
	struct hash_state state;
	struct spool spool; /* libgit2 hashes only whole objects */
};

MUST_CHECK int blob_namer_begin(struct blob_namer *namer, const struct vcs_hash *hash, bool detect,
				uint64_t size, struct vcs_error *err);
/* A chunk_sink whose context is the namer. */
MUST_CHECK int blob_namer_write(void *namer, struct span chunk, struct vcs_error *err);
MUST_CHECK int blob_namer_end(struct vcs_oid *out, struct blob_namer *namer, struct vcs_error *err);
void blob_namer_release(struct blob_namer *namer);

#endif
