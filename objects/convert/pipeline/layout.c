#include "objects/convert/pipeline/layout.h"

#include <stdlib.h>

/*
 * An object keeps its base. If that is left out, it takes the nearest ancestor that is written,
 * or else the first written relative, which then stands in for the ancestors in between. Each
 * step still leads to a higher ancestor, so no chain grows longer than it was.
 */
static void choose_bases(uint32_t *bases, const struct pipeline *pipeline)
{
	const struct inventory *inventory = &pipeline->inventory;
	const struct stored_object *objects = inventory->objects;

	for (uint32_t at = 0; at < inventory->count; at++) {
		uint32_t n = inventory->forest[at], above = objects[n].base;

		bases[n] = NO_OBJECT;
		if (!node_is_written(pipeline, n))
			continue;
		while (above != NO_OBJECT && !node_is_written(pipeline, above) &&
		       bases[above] == NO_OBJECT) {
			bases[above] = n;
			above = objects[above].base;
		}
		if (above != NO_OBJECT)
			bases[n] = node_is_written(pipeline, above) ? above : bases[above];
	}
}

/* Places @n after those of its bases that have no place yet. */
static void place(struct layout *layout, uint32_t n)
{
	uint32_t chain = 0;

	for (uint32_t at = n; at != NO_OBJECT && layout->entries[at] == NO_OBJECT;
	     at = layout->bases[at])
		chain++;
	layout->count += chain;
	for (uint32_t entry = layout->count; chain--; n = layout->bases[n]) {
		layout->entries[n] = --entry;
		layout->nodes[entry] = n;
	}
}

int layout_build(struct layout *layout, const struct pipeline *pipeline, struct vcs_error *err)
{
	/*
	 * Each type lies together, in the source's order, which git chose for walking history.
	 * Blobs come before trees so that one thread copies them while the others make trees.
	 */
	static const enum vcs_object_type types[] = { VCS_OBJECT_COMMIT, VCS_OBJECT_TAG,
						      VCS_OBJECT_BLOB, VCS_OBJECT_TREE };
	uint32_t count = pipeline->inventory.count;

	layout->nodes = array_new(count, sizeof(*layout->nodes));
	layout->entries = array_new(count, sizeof(*layout->entries));
	layout->bases = array_new(count, sizeof(*layout->bases));
	if (!layout->nodes || !layout->entries || !layout->bases)
		return error_no_memory(err);
	choose_bases(layout->bases, pipeline);
	for (uint32_t n = 0; n < count; n++)
		layout->entries[n] = NO_OBJECT;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		for (uint32_t n = 0; n < count; n++)
			if (node_type(pipeline, n) == types[i] && node_is_written(pipeline, n))
				place(layout, n);
	return 0;
}

void layout_release(struct layout *layout)
{
	free(layout->nodes);
	free(layout->entries);
	free(layout->bases);
}
