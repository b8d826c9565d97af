#ifndef OBJECTS_MAP_MEMO_H
#define OBJECTS_MAP_MEMO_H

/* The versions of a tree ask for the same ids over and over, so recent answers are kept at hand. */

#include <stdlib.h>

#include "objects/map/table.h"

#define MAP_MEMO_SLOTS 8192

/* For one thread and one table. Zero-initialise, and free() @slots. */
struct map_memo {
	struct map_pair *slots;
};

/* map_table_find() by own id, for a @table that may be NULL. Without memory it is only slower. */
static inline bool map_memo_find(struct map_pair *out, struct map_memo *memo,
				 const struct map_table *table, const struct vcs_oid *own)
{
	struct map_pair *slot;

	if (!table)
		return false;
	if (!memo->slots)
		memo->slots = calloc(MAP_MEMO_SLOTS, sizeof(*memo->slots));
	/* An empty slot holds the zero id. */
	if (!memo->slots || oid_is_zero(own))
		return map_table_find(out, table, MAP_OWN, own);
	slot = &memo->slots[(own->bytes[0] << 8 | own->bytes[1]) % MAP_MEMO_SLOTS];
	if (oid_equal(&slot->own, own))
		*out = *slot;
	else if (map_table_find(out, table, MAP_OWN, own))
		*slot = *out;
	else
		return false;
	return true;
}

#endif
