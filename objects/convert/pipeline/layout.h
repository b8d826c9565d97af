#ifndef OBJECTS_CONVERT_PIPELINE_LAYOUT_H
#define OBJECTS_CONVERT_PIPELINE_LAYOUT_H

/* Decides the order of the new pack's entries, and what each is a delta of. */

#include "objects/convert/pipeline/graph.h"

/* Zero-initialise. */
struct pack_layout {
	uint32_t count;
	uint32_t *nodes;   /* by entry */
	uint32_t *entries; /* by node; NO_OBJECT for a base that a thin pack lacks */
	uint32_t *bases;   /* by node: the one to try a delta against, or NO_OBJECT */
};

/* Blobs come first, and may be placed before anything else is translated. */
MUST_CHECK int layout_place_blobs(struct pack_layout *layout, const struct pipeline *pipeline,
				  struct vcs_error *err);
MUST_CHECK int layout_place_the_rest(struct pack_layout *layout, const struct pipeline *pipeline,
				     struct vcs_error *err);
/* For a shipment, instead of those two. */
MUST_CHECK int layout_place_all(struct pack_layout *layout, const struct pipeline *pipeline,
				struct vcs_error *err);
void layout_release(struct pack_layout *layout);

/*
 * Gives bases to the written nodes that have none in @bases, where a delta is worth it. A
 * conversion does the blobs and the rest apart; a shipment does all at once, whatever @of_blobs
 * says.
 */
MUST_CHECK int find_new_bases(uint32_t *bases, const struct pipeline *pipeline, bool of_blobs,
			      struct vcs_error *err);

#endif
