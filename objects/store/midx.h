#ifndef OBJECTS_STORE_MIDX_H
#define OBJECTS_STORE_MIDX_H

/* git's multi-pack-index. It is only a cache, so vcs finds no objects through it. */

#include "lib/file.h"

#define MIDX_NAME "multi-pack-index"

/* Whether the one in @pack_dir, or a layer of it, names a pack that is gone. git rejects that. */
MUST_CHECK int midx_is_stale(bool *out, const char *pack_dir, struct vcs_error *err);
/* With its bitmaps and layers. The caller holds its lock. */
MUST_CHECK int midx_remove(const char *pack_dir, struct vcs_error *err);

#endif
