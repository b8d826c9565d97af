#ifndef OBJECTS_BRIDGE_SERVER_UPLOAD_SESSION_H
#define OBJECTS_BRIDGE_SERVER_UPLOAD_SESSION_H

/* One run of upload-pack, and the refs that it shows. */

#include "objects/bridge/server/upload/reply.h"
#include "objects/bridge/server/upload/settings.h"
#include "objects/bridge/server/visible_refs.h"

struct upload {
	const struct serving *serving;
	struct wire *client;
	struct upload_settings settings;
	struct ref_visibility visibility;
	struct reply reply;
	struct bridge bridge;
};

/* Sorted by the client's names. Only an unborn HEAD has no id. Zero-initialise. */
struct shown_refs {
	struct shown_ref *items;
	size_t count;
};

/* The visible refs that start with one of @prefixes; all, if that is NULL or empty. */
MUST_CHECK int upload_show_refs(struct shown_refs *out, struct upload *upload,
				const struct string_list *prefixes, struct vcs_error *err);
const struct shown_ref *shown_refs_find(const struct shown_refs *refs, const char *name);
void shown_refs_release(struct shown_refs *refs);

MUST_CHECK int upload_serve_v0(struct upload *upload, struct vcs_error *err);
MUST_CHECK int upload_serve_v2(struct upload *upload, struct vcs_error *err);

#endif
