#ifndef OBJECTS_MAP_ENCODE_H
#define OBJECTS_MAP_ENCODE_H

/* Streams pairs into a file of a table from wherever they lie. For objects/map/ alone. */

#include "objects/map/files.h"
#include "objects/map/writer.h"

/* Numbered pairs, which may repeat. */
struct map_source {
	const struct vcs_hash *hashes[MAP_SIDES];
	uint32_t count;
	const uint8_t *(*id)(const void *context, enum map_side side, uint32_t number);
	uint8_t (*flags)(const void *context, uint32_t number);
	const void *context;
	/* Every number, by rising id on each side. Encoding overwrites them. */
	uint32_t *orders[MAP_SIDES];
	const struct map_original *originals;
	size_t original_count;
};

/* The file, synced, appears in @dir as *@path. Equal contents give equal bytes and one name. */
MUST_CHECK int map_encode(struct path *path, const char *dir, const struct sharing *sharing,
			  const struct map_source *source, struct vcs_error *err);

#endif
