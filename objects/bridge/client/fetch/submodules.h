#ifndef OBJECTS_BRIDGE_CLIENT_FETCH_SUBMODULES_H
#define OBJECTS_BRIDGE_CLIENT_FETCH_SUBMODULES_H

#include "objects/bridge/client/transport.h"

/*
 * Mirrors the submodules of @remote, at the @urls from its .gitmodules, below @dir, and adds them
 * to the options of @bridge; likewise their own. One that cannot be fetched is worth a warning.
 */
MUST_CHECK int submodules_fetch(struct bridge *bridge, const struct remote *remote,
				const struct string_list *urls, const char *dir,
				struct vcs_error *err);

#endif
