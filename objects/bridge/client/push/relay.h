#ifndef OBJECTS_BRIDGE_CLIENT_PUSH_RELAY_H
#define OBJECTS_BRIDGE_CLIENT_PUSH_RELAY_H

#include "objects/bridge/client/push/channel.h"
#include "objects/bridge/client/push/http.h"

/* Passes a push between @git and a remote under the same hash, a signed one too. */
MUST_CHECK int push_relay(struct wire *git, struct channel *channel, struct vcs_error *err);
/* The same over HTTP, where git's helper repeats the push and so none can be signed. */
MUST_CHECK int push_relay_http(struct wire *git, struct http_push *http,
			       const struct vcs_repo *repo, struct vcs_error *err);

#endif
