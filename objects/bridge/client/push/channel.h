#ifndef OBJECTS_BRIDGE_CLIENT_PUSH_CHANNEL_H
#define OBJECTS_BRIDGE_CLIENT_PUSH_CHANNEL_H

/*
 * A connection to a remote's receive-pack over file or ssh: an advertisement, one request and its
 * response. What the remote says during the request is kept for later, so neither side can block
 * the other.
 */

#include "objects/bridge/client/transport.h"

/* Zero-initialise. It must not move. */
struct channel {
	struct connection connection;
	bool awaits_request; /* none of it was sent yet */
	bool cut_off;	     /* the remote hung up during the request; it may have said why */
};

MUST_CHECK int channel_open(struct channel *channel, const struct remote *remote,
			    struct vcs_error *err);
/* Sends the rest of the request, after which the wire is only for reading. */
MUST_CHECK int channel_end_request(struct channel *channel, struct vcs_error *err);
/* As connection_close(). If no request was begun, it tells the remote that there is none. */
int channel_close(struct channel *channel, int rc, struct vcs_error *err);

#endif
