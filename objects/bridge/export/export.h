#ifndef OBJECTS_BRIDGE_EXPORT_EXPORT_H
#define OBJECTS_BRIDGE_EXPORT_EXPORT_H

/* Own objects become a pack under the other hash. All ids here are own ids. */

#include "objects/bridge/view/bridge.h"

struct object_filter;

/* Parses what `git rev-list --filter` takes. VCS_EUNSUPPORTED names a kind that is not served. */
MUST_CHECK int object_filter_parse(struct object_filter **out, struct span text,
				   struct vcs_error *err);
void object_filter_free(struct object_filter *filter);

/* All is borrowed, and all but @wants may be NULL. bridge_derive() has covered the wants. */
struct export_request {
	const struct oid_list *wants;
	const struct oid_list *haves; /* the peer has these, and all that they reach */
	/* The peer's whole boundary now, and afterwards; without the second it stays as it is. */
	const struct oid_set *peer_shallow;
	const struct oid_set *new_shallow;
	const struct object_filter *filter; /* leaves the wants themselves alone */
	const struct oid_list *tags;	    /* each goes along if what it points at does */
	bool thin;			    /* deltas may have bases that only the peer has */
	bool no_offset_deltas;
	/* Told of each commit in the pack whose signature is over the own hash alone. */
	oid_visitor *on_signed;
	void *context;
};

/* @sink is called on any one thread at a time. Progress goes to the bridge's output. */
MUST_CHECK int bridge_export(struct bridge *bridge, const struct export_request *request,
			     chunk_sink *sink, void *context, struct vcs_error *err);

#endif
