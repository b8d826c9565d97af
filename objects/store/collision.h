#ifndef OBJECTS_STORE_COLLISION_H
#define OBJECTS_STORE_COLLISION_H

/*
 * SHA-1 that detects collision attacks, as git's does. It comes from libgit2, which takes 11 ms
 * to start and so is loaded on first use. Any thread may call these.
 */

#include "objects/format/object.h"

/* Fails with VCS_EUNSUPPORTED if libgit2 cannot be loaded. */
MUST_CHECK int collision_detector_load(struct vcs_error *err);

/* Also fails, with VCS_ECORRUPT, if @body is one half of a collision; the caller adds its name. */
MUST_CHECK int sha1_detecting(struct vcs_oid *out, enum vcs_object_type type, struct span body,
			      struct vcs_error *err);
/* The same for a blob that is the file at @path, in bounded memory. */
MUST_CHECK int sha1_detecting_file(struct vcs_oid *out, const char *path, struct vcs_error *err);

#endif
