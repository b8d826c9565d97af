#ifndef OBJECTS_BRIDGE_VIEW_GITMODULES_H
#define OBJECTS_BRIDGE_VIEW_GITMODULES_H

#include "objects/bridge/view/bridge.h"

struct gitmodules_search {
	struct odb *odb;
	const struct oid_list *tips; /* those that @odb lacks are passed over */
	/* May be NULL. If @odb is under its other hash, a file may be one of its own objects. */
	struct bridge *bridge;
	const struct map_table *done; /* may be NULL; commits that it pairs are not read */
};

/*
 * Adds to @urls, once each, the safe URLs in the .gitmodules of each commit that the tips reach
 * within the store: a submodule that was removed is named only by the older ones.
 */
MUST_CHECK int gitmodules_list_urls(struct string_list *urls, const struct gitmodules_search *where,
				    struct vcs_error *err);

#endif
