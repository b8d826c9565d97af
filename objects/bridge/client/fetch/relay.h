#ifndef OBJECTS_BRIDGE_CLIENT_FETCH_RELAY_H
#define OBJECTS_BRIDGE_CLIENT_FETCH_RELAY_H

#include "objects/bridge/client/fetch/upstream.h"

/* Lets @git talk to an @upstream that has only advertised, with nothing translated. */
MUST_CHECK int fetch_relay(struct wire *git, struct upstream *upstream, struct vcs_error *err);

#endif
