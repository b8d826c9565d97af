#ifndef OBJECTS_STORE_BULK_FOREST_H
#define OBJECTS_STORE_BULK_FOREST_H

#include "objects/store/bulk/inventory.h"

/*
 * Fills in @inventory->forest from the objects' bases, and passes each root's type and weight
 * down to its deltas. Deltas in or below a cycle, or too deep, are left without a type.
 */
MUST_CHECK int forest_build(struct inventory *inventory, struct vcs_error *err);

#endif
