#ifndef OBJECTS_BRIDGE_SERVER_SERVE_H
#define OBJECTS_BRIDGE_SERVER_SERVE_H

/* Serves a repository to stock git under a hash that need not be its own. */

#include "objects/bridge/view/bridge.h"
#include "objects/bridge/wire/packet.h"

struct serving {
	struct vcs_repo *repo;
	const struct vcs_hash *hash; /* that clients see */
	struct wire *client;
	unsigned version;	     /* of the protocol, as the client asked */
	bool stateless;		     /* one request, and no advertisement before it */
	bool advertise_only;	     /* and no request */
	struct served_root root;     /* if it has a directory, that overrides vcs.submoduleRoot */
	struct bridge_output output; /* for what cannot go through a side band */
};

/* Where the protocol has a way to tell the client of a failure, these use it too. */
MUST_CHECK int serve_upload_pack(const struct serving *serving, struct vcs_error *err);
MUST_CHECK int serve_receive_pack(const struct serving *serving, struct vcs_error *err);

#endif
