#ifndef CLI_BENCH_LIBGIT2_H
#define CLI_BENCH_LIBGIT2_H

/* libgit2's collision-detecting SHA-1, as a peer. It takes 11 ms to start, so it loads on demand.
 */

#include "objects/format/object.h"

/* Fails with VCS_ENOTFOUND if it is not installed, or vcs was built without it. */
MUST_CHECK int libgit2_load(struct vcs_error *err);

/* These need it loaded. An object that it refuses leaves @id undefined. */
void libgit2_object_id(struct vcs_oid *id, enum vcs_object_type type, struct span body);
const char *libgit2_version(void);

#endif
