#ifndef OBJECTS_BRIDGE_SERVER_UPLOAD_FETCH_H
#define OBJECTS_BRIDGE_SERVER_UPLOAD_FETCH_H

/* The answer to one fetch request, as far as the protocol's versions agree. Ids are own ids. */

#include "objects/bridge/server/upload/ancestry.h"
#include "objects/bridge/server/upload/session.h"

/* Set the first two fields, and @refs if they are known. Zero the rest. */
struct served_fetch {
	struct upload *upload;
	const struct upload_request *request;
	struct shown_refs refs; /* all visible ones, once @refs.items is set */

	struct object_filter *filter;
	struct oid_list wants;
	struct ancestry ancestry;
	struct numbers wanted_commits;

	struct oid_set common;
	uint64_t oldest_common; /* the time of that commit */
	size_t common_when_asked;
	bool is_ready;

	struct oid_set client_shallow;
	struct oid_set boundary; /* the commits whose parents the client is not to get */
};

MUST_CHECK int served_fetch_list_refs(struct served_fetch *self, struct vcs_error *err);
/* Finds the wants, and refuses a request that the settings forbid. */
MUST_CHECK int served_fetch_begin(struct served_fetch *self, struct vcs_error *err);
/* Takes note of a have, which is under the client's hash. */
MUST_CHECK int served_fetch_have(bool *is_common, struct served_fetch *self,
				 const struct vcs_oid *other_id, struct vcs_error *err);
/* Sets @is_ready if more haves would hardly make the pack smaller. */
MUST_CHECK int served_fetch_check_ready(struct served_fetch *self, struct vcs_error *err);
/* Settles the boundary, and if @tell puts the "shallow" and "unshallow" lines. */
MUST_CHECK int served_fetch_deepen(struct served_fetch *self, bool tell, struct vcs_error *err);
/* Version 2 has a @heading before the pack; it may be NULL. */
MUST_CHECK int served_fetch_send_pack(struct served_fetch *self, const char *heading,
				      struct vcs_error *err);
void served_fetch_release(struct served_fetch *self);

/* Adds the request's wants to @wants. */
MUST_CHECK int served_fetch_find_wants(struct served_fetch *self, struct vcs_error *err);

#endif
