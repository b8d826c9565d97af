#ifndef OBJECTS_BRIDGE_SERVER_HTTP_BODY_H
#define OBJECTS_BRIDGE_SERVER_HTTP_BODY_H

/* The body of a request: no more than its Content-Length, and inflated if it is gzipped. */

#include "objects/bridge/server/http/request.h"
#include "objects/bridge/wire/packet.h"

/* Zero-initialise. It must not move. */
struct http_body {
	byte_source *read;
	void *context;
	uint64_t left; /* to read from there */
	struct buffer held;
	size_t taken; /* of @held */
	struct z_stream_s *gzip;
	bool gzip_ended;
};

/* From now on @wire reads the body of @request, out of what it would have read. */
MUST_CHECK int http_body_attach(struct http_body *body, struct wire *wire,
				const struct http_request *request, struct vcs_error *err);
/*
 * Takes in all of it first, since some web servers read no answer until then. VCS_ELIMIT if it is
 * over GIT_HTTP_MAX_REQUEST_BUFFER, or else http.maxRequestBuffer.
 */
MUST_CHECK int http_body_hold(struct http_body *body, const struct config *config,
			      struct vcs_error *err);
void http_body_release(struct http_body *body);

#endif
