#ifndef OBJECTS_BRIDGE_VIEW_SIBLINGS_H
#define OBJECTS_BRIDGE_VIEW_SIBLINGS_H

/* A server names gitlinks from the other repositories that it serves. */

#include "objects/bridge/view/bridge.h"
#include "objects/convert/job.h"

/* The absent commits @unknown, and the history whose .gitmodules say where they are. */
struct gitlink_query {
	struct job *job; /* that is running, and needs their ids */
	const struct oid_list *unknown;
	struct odb *odb; /* under either hash */
	const struct oid_list *tips;
};

/*
 * As submodule_find_ids(), but first asks the repositories under @bridge->root. Like a fetch from
 * one, this may add to its table. One that is damaged is passed over with a warning.
 */
MUST_CHECK int bridge_find_gitlinks(struct known_ids *known, struct bridge *bridge,
				    const struct gitlink_query *query, struct vcs_error *err);

#endif
