#ifndef OBJECTS_BRIDGE_CLIENT_FETCH_HAVES_H
#define OBJECTS_BRIDGE_CLIENT_FETCH_HAVES_H

/* Chooses the commits to offer in a negotiation, and gives them under the remote's hash. */

#include "objects/bridge/client/fetch/responses.h"
#include "objects/bridge/view/bridge.h"

/* Set the first group and zero the rest. Ids in the last are own ids. */
struct haves {
	struct bridge *bridge;
	const char *remote_name;
	const struct ref_list *wanted; /* the remote's tips that we lack */
	const struct oid_list *shared; /* the own ids of those that we have */

	struct oid_set tips;
	struct oid_list first; /* where the wanted refs were last time */
	size_t first_taken;
	struct history *history;
	size_t common_count; /* that @history leaves out */
};

/* As @offer in struct download. */
MUST_CHECK int haves_offer(struct haves *haves, struct acks *acks, size_t count,
			   struct vcs_error *err);
void haves_release(struct haves *haves);

#endif
