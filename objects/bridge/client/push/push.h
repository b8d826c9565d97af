#ifndef OBJECTS_BRIDGE_CLIENT_PUSH_PUSH_H
#define OBJECTS_BRIDGE_CLIENT_PUSH_PUSH_H

/* The remote helper's side of a push. */

#include "objects/bridge/client/transport.h"

/*
 * Plays the receive-pack of @remote under the hash of @repo to @git, whose "connect" has been
 * answered. Under equal hashes it only relays.
 */
MUST_CHECK int helper_serve_push(struct wire *git, struct vcs_repo *repo,
				 const struct remote *remote, struct vcs_error *err);

#endif
