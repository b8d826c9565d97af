#ifndef OBJECTS_BRIDGE_CLIENT_FETCH_DOWNLOAD_H
#define OBJECTS_BRIDGE_CLIENT_FETCH_DOWNLOAD_H

#include "objects/bridge/client/fetch/upstream.h"

/*
 * Gets those of the remote's @tips that the repository lacks, and imports them. Afterwards
 * bridge_own_id() knows all; the caller publishes. A clone has no refs to read yet.
 */
MUST_CHECK int download_tips(struct bridge *bridge, struct upstream *upstream,
			     const struct ref_list *tips, bool is_clone, struct vcs_error *err);

#endif
