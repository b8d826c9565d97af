#ifndef OBJECTS_STORE_BULK_REUSE_H
#define OBJECTS_STORE_BULK_REUSE_H

#include "objects/pack/emitter.h"
#include "objects/store/bulk/inventory.h"

/*
 * pack_item_reuse() for the packed object @n, which has not been read. Its bytes are checked
 * against the index's CRC, and inflated only if their end cannot be found otherwise.
 */
MUST_CHECK int inventory_reuse(struct pack_item *item, const struct inventory *inventory,
			       uint32_t n, struct codec *codec, struct vcs_error *err);

#endif
