#ifndef OBJECTS_BRIDGE_IMPORT_GITMODULES_H
#define OBJECTS_BRIDGE_IMPORT_GITMODULES_H

#include "objects/bridge/view/bridge.h"

/*
 * Adds to @urls, once each, the safe URLs in the .gitmodules of each commit that @tips reach within
 * @odb: a submodule that was removed is named only by the older ones. Given a @bridge whose other
 * hash is that of @odb, a file may also be one of its own objects.
 */
MUST_CHECK int gitmodules_list_urls(struct string_list *urls, struct odb *odb,
				    const struct ref_list *tips, struct bridge *bridge,
				    struct vcs_error *err);

#endif
