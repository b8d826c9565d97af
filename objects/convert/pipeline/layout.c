#include "objects/convert/pipeline/layout.h"

#include <stdlib.h>

static bool can_be_base(const struct pipeline *pipeline, uint32_t n)
{
	return node_is_written(pipeline, n) || pipeline->marks[n] & NODE_AT_PEER;
}

/*
 * An object keeps its base. If that is left out, it takes the nearest ancestor that is written,
 * or else the first written relative, which then stands in for the ancestors in between. Each
 * step still leads to a higher ancestor, so no chain grows longer than it was.
 */
static void choose_bases(uint32_t *bases, const struct pipeline *pipeline, bool of_blobs)
{
	const struct inventory *inventory = &pipeline->inventory;
	const struct stored_object *objects = inventory->objects;

	for (uint32_t at = 0; at < inventory->count; at++) {
		uint32_t n = inventory->forest[at], above = objects[n].base;

		if ((objects[n].type == VCS_OBJECT_BLOB) != of_blobs)
			continue;
		bases[n] = NO_OBJECT;
		if (!node_is_written(pipeline, n))
			continue;
		while (above != NO_OBJECT && !can_be_base(pipeline, above) &&
		       bases[above] == NO_OBJECT) {
			bases[above] = n;
			above = objects[above].base;
		}
		if (above != NO_OBJECT)
			bases[n] = can_be_base(pipeline, above) ? above : bases[above];
	}
}

/* Places @n after those of its bases that have no place yet. */
static void place(struct pack_layout *layout, const struct pipeline *pipeline, uint32_t n)
{
	uint32_t chain = 0;

	for (uint32_t at = n;
	     at != NO_OBJECT && layout->entries[at] == NO_OBJECT && node_is_written(pipeline, at);
	     at = layout->bases[at])
		chain++;
	layout->count += chain;
	for (uint32_t entry = layout->count; chain--; n = layout->bases[n]) {
		layout->entries[n] = --entry;
		layout->nodes[entry] = n;
	}
}

/* Each type lies together, in the source's order, which git chose for walking history. */
static void place_type(struct pack_layout *layout, const struct pipeline *pipeline,
		       enum vcs_object_type type)
{
	for (uint32_t n = 0; n < pipeline->inventory.count; n++)
		if (node_type(pipeline, n) == type && node_is_written(pipeline, n))
			place(layout, pipeline, n);
}

static int layout_open(struct pack_layout *layout, const struct pipeline *pipeline,
		       struct vcs_error *err)
{
	uint32_t count = pipeline->inventory.count;

	layout->nodes = array_new(count, sizeof(*layout->nodes));
	layout->entries = array_new(count, sizeof(*layout->entries));
	layout->bases = array_new(count, sizeof(*layout->bases));
	if (!layout->nodes || !layout->entries || !layout->bases)
		return error_no_memory(err);
	for (uint32_t n = 0; n < count; n++)
		layout->entries[n] = layout->bases[n] = NO_OBJECT;
	choose_bases(layout->bases, pipeline, true);
	return 0;
}

static void place_all_but_blobs(struct pack_layout *layout, const struct pipeline *pipeline)
{
	/* Commits take the longest to make for their size, so the disk catches up meanwhile. */
	place_type(layout, pipeline, VCS_OBJECT_TREE);
	place_type(layout, pipeline, VCS_OBJECT_TAG);
	place_type(layout, pipeline, VCS_OBJECT_COMMIT);
}

int layout_place_blobs(struct pack_layout *layout, const struct pipeline *pipeline,
		       struct vcs_error *err)
{
	int rc = layout_open(layout, pipeline, err);

	if (!rc)
		rc = find_new_bases(layout->bases, pipeline, true, err);
	if (!rc)
		place_type(layout, pipeline, VCS_OBJECT_BLOB);
	return rc;
}

int layout_place_the_rest(struct pack_layout *layout, const struct pipeline *pipeline,
			  struct vcs_error *err)
{
	int rc;

	choose_bases(layout->bases, pipeline, false);
	rc = find_new_bases(layout->bases, pipeline, false, err);
	if (!rc)
		place_all_but_blobs(layout, pipeline);
	return rc;
}

int layout_place_all(struct pack_layout *layout, const struct pipeline *pipeline,
		     struct vcs_error *err)
{
	int rc = layout_open(layout, pipeline, err);

	if (rc)
		return rc;
	choose_bases(layout->bases, pipeline, false);
	rc = find_new_bases(layout->bases, pipeline, true, err);
	if (rc)
		return rc;
	place_type(layout, pipeline, VCS_OBJECT_BLOB);
	place_all_but_blobs(layout, pipeline);
	return 0;
}

void layout_release(struct pack_layout *layout)
{
	free(layout->nodes);
	free(layout->entries);
	free(layout->bases);
}
