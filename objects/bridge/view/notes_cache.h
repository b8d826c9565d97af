#ifndef OBJECTS_BRIDGE_VIEW_NOTES_CACHE_H
#define OBJECTS_BRIDGE_VIEW_NOTES_CACHE_H

/*
 * What last became of a notes ref. Re-keying reads every note, and every push lists every ref, so
 * without this a large notes ref would slow down pushes that have nothing to do with it.
 */

#include "objects/bridge/view/bridge.h"

/* Set the first four fields and zero the rest; release with free(entry.stayed.ids). */
struct notes_cache_entry {
	const struct bridge *bridge;
	const char *name;
	enum map_side from; /* of the ids in the paths of @tip */
	struct vcs_oid tip;

	struct vcs_oid result;
	struct oid_list stayed; /* objects whose notes kept their paths */
};

/* False, with the rest untouched, unless there is a sound entry for this tip. */
bool notes_cache_read(struct notes_cache_entry *entry);
/* A failure only costs time later. */
void notes_cache_write(const struct notes_cache_entry *entry);

#endif
