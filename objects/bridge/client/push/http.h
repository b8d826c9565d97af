#ifndef OBJECTS_BRIDGE_CLIENT_PUSH_HTTP_H
#define OBJECTS_BRIDGE_CLIENT_PUSH_HTTP_H

/*
 * A push through git's own HTTP helper, which knows the user's proxies, certificates and
 * credentials. It offers no connection to receive-pack, so it gets a repository to push from.
 */

#include "objects/bridge/client/push/skeleton.h"
#include "objects/bridge/client/transport.h"
#include "objects/bridge/wire/push.h"

/* Zero-initialise. */
struct http_push {
	char *shown_url;
	/* The helper shows no capabilities, so all are assumed; it names one that is missing. */
	struct advert advert;
	struct skeleton skeleton;
	bool was_sent;

	struct child helper;
	struct wire wire;
	struct buffer answer;
};

/* Checks the protocol policy, and lists the remote's refs. */
MUST_CHECK int http_push_open(struct http_push *http, const struct vcs_repo *repo,
			      const struct remote *remote, struct vcs_error *err);
/* Once the skeleton has the objects. The remote's messages go to standard error. */
MUST_CHECK int http_push_send(struct push_report *out, struct http_push *http,
			      const struct push_request *request, struct vcs_error *err);
void http_push_close(struct http_push *http);

#endif
