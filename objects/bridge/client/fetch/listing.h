#ifndef OBJECTS_BRIDGE_CLIENT_FETCH_LISTING_H
#define OBJECTS_BRIDGE_CLIENT_FETCH_LISTING_H

#include "objects/bridge/client/fetch/request.h"
#include "objects/bridge/client/fetch/upstream.h"

/*
 * Adds the remote's refs that @request asks for to @out, with own names and ids, and imports what
 * that takes; the caller publishes. If git asks for no ref in particular, that is only HEAD,
 * branches and tags: other refs that are not here get the remote's ids, padded or cut.
 */
MUST_CHECK int listing_make(struct ref_list *out, struct bridge *bridge, struct upstream *upstream,
			    const struct git_request *request, bool is_clone,
			    struct vcs_error *err);

#endif
