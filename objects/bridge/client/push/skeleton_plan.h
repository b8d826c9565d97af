#ifndef OBJECTS_BRIDGE_CLIENT_PUSH_SKELETON_PLAN_H
#define OBJECTS_BRIDGE_CLIENT_PUSH_SKELETON_PLAN_H

/*
 * What git needs in order to pack a push: the new objects; the bases for their deltas; the trees of
 * the edge commits, on which the new ones build; and paths from the remote's tips down to those.
 */

#include "objects/bridge/export/choose.h"

/* Zero-initialise. All ids are own ids. */
struct skeleton_plan {
	struct packing_list pushed; /* the new objects, as a thin pack */
	struct oid_set objects;	    /* the others */
	struct numbers name_hashes; /* by number in @objects */
	struct oid_list leaves;	    /* commits whose parents are left out */
};

MUST_CHECK int skeleton_plan_make(struct skeleton_plan *out, struct bridge *bridge,
				  const struct export_request *request, struct vcs_error *err);
void skeleton_plan_release(struct skeleton_plan *plan);

#endif
