#ifndef OBJECTS_BRIDGE_SERVER_HTTP_REQUEST_H
#define OBJECTS_BRIDGE_SERVER_HTTP_REQUEST_H

/* What a request to the CGI program means, and whether it is allowed. See gitprotocol-http(5). */

#include "objects/bridge/server/served.h"

enum http_status {
	HTTP_OK = 200,
	HTTP_BAD_REQUEST = 400,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_METHOD_NOT_ALLOWED = 405,
	HTTP_TOO_LARGE = 413,
	HTTP_UNSUPPORTED_TYPE = 415,
	HTTP_SERVER_ERROR = 500,
};

const char *http_status_text(enum http_status status);

/* The web server's variables, with "" for those that are not set. */
struct cgi_variables {
	const char *method;
	const char *path;
	const char *query;
	const char *content_type;
	const char *content_length;
	const char *content_encoding;
};

/* That of a chunked body, which lasts to the end of the input. */
#define HTTP_UNKNOWN_LENGTH UINT64_MAX

struct http_request {
	struct path repository; /* the path up to the service's part */
	enum service service;
	bool wants_advert;
	bool is_gzipped;
	uint64_t length;
};

/* With any status but HTTP_OK, these two explain it in @err. */
MUST_CHECK enum http_status http_request_parse(struct http_request *out,
					       const struct cgi_variables *cgi,
					       struct vcs_error *err);
/* @user is the one that the web server has authenticated, or "". */
MUST_CHECK enum http_status http_request_permit(const struct http_request *request,
						const struct config *config, const char *user,
						struct vcs_error *err);

#endif
