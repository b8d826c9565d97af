#ifndef OBJECTS_BRIDGE_WIRE_URL_H
#define OBJECTS_BRIDGE_WIRE_URL_H

/* The address of a remote, read as git reads it. See "GIT URLS" in git-fetch(1). */

#include "objects/repo/config/config.h"

#define HELPER_PREFIX "vcs::"

enum url_scheme {
	URL_FILE,
	URL_SSH,
	URL_GIT,
	URL_HTTP,
	URL_HTTPS,
};

/* Zero-initialise. An HTTP URL stays in one piece, and has only a scheme. */
struct url {
	enum url_scheme scheme;
	char *host; /* with any "USER@", and without brackets */
	char *port; /* digits, or NULL */
	char *path;
};

/* Refuses other schemes, remote helpers, and parts that a program could take for options. */
MUST_CHECK int url_parse(struct url *out, const char *text, struct vcs_error *err);
void url_release(struct url *url);

/* As in "protocol.NAME.allow". */
const char *url_scheme_name(enum url_scheme scheme);
/* Whether it is a plain path, as against "SCHEME://…" or "HOST:PATH". */
bool url_is_path(const char *text);
/* For free(): with each %XX as its byte, but for %00. */
char *url_decode(struct span text);
/* For free(): without a user name and password, since a token may stand in for either. */
char *url_shown(const char *text);

/* For free(): @text after url.*.insteadOf, applied once, and without "vcs::". */
char *url_rewrite(const char *text, const struct config *config);
/* The same for what followed "vcs::". Rules that lead there are git's, and it has applied them. */
char *url_rewrite_inner(const char *text, const struct config *config, bool for_push);
/* For free(): @text itself, unless it starts with "./" or "../" and so goes on from @base. */
char *url_resolve(const char *text, const char *base);

#endif
