#ifndef OBJECTS_BRIDGE_CLIENT_TRANSPORT_H
#define OBJECTS_BRIDGE_CLIENT_TRANSPORT_H

/* Reaches a remote as git would, with the user's settings and protocol policy. */

#include "lib/process.h"
#include "objects/bridge/view/bridge.h"
#include "objects/bridge/wire/advert.h"

enum service {
	SERVICE_UPLOAD_PACK,
	SERVICE_RECEIVE_PACK,
};

/* All is borrowed. */
struct remote {
	const char *name; /* of the configured remote, or else the URL again */
	const char *url;  /* without "vcs::" */
	const struct config *config;
	const char *program; /* in place of git-upload-pack or git-receive-pack; may be NULL */
	int ip_version;	     /* 4, 6 or 0 */
	int verbosity;	     /* 1 is git's default */
	bool shows_progress;
	bool from_repository; /* the URL is from .gitmodules or the like, and not from the user */
	struct bridge_output output;
};

/* Zero-initialise. It must not move. */
struct connection {
	struct wire wire;
	struct advert advert;
	bool stateless; /* over HTTP: each request stands alone, and a marker ends each response */
	struct child child;
	char *shown_url;
};

bool remote_is_http(const struct remote *remote);
/* Fails unless git's protocol.*.allow and its variables let the URL be used. */
MUST_CHECK int remote_check_policy(const struct remote *remote, struct vcs_error *err);

/* Checks that, and reads the advertisement. A push over HTTP cannot go this way. */
MUST_CHECK int connection_open(struct connection *connection, const struct remote *remote,
			       enum service service, struct vcs_error *err);
/* Also after a failed open. Hangs up and waits. Returns @rc if that is a failure, and otherwise how
 * the program ended. */
int connection_close(struct connection *connection, int rc, struct vcs_error *err);

#endif
