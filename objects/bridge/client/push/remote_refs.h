#ifndef OBJECTS_BRIDGE_CLIENT_PUSH_REMOTE_REFS_H
#define OBJECTS_BRIDGE_CLIENT_PUSH_REMOTE_REFS_H

/* A remote's refs as the local git is to see them. */

#include "objects/bridge/view/bridge.h"
#include "objects/bridge/wire/advert.h"

struct remote_ref {
	char *name;
	struct vcs_oid id;	  /* if the object is not here, an id that names none */
	const struct ref *theirs; /* as advertised */
};

/* Zero-initialise. */
struct remote_refs {
	struct remote_ref *items; /* sorted by name */
	size_t count;
	struct oid_set haves; /* the own ids of all advertised objects that are here */
};

/* @theirs must outlive @out. */
MUST_CHECK int remote_refs_translate(struct remote_refs *out, struct bridge *bridge,
				     const struct advert *theirs, struct vcs_error *err);
/* By the own name; NULL if there is none. */
const struct remote_ref *remote_refs_find(const struct remote_refs *refs, const char *name);
MUST_CHECK int remote_refs_list(struct ref_list *out, const struct remote_refs *refs,
				struct vcs_error *err);
void remote_refs_release(struct remote_refs *refs);

/* As bridge_own_value(), but with an id that names no object in place of zero. */
MUST_CHECK int remote_value_translate(struct vcs_oid *out, struct bridge *bridge, const char *name,
				      const struct vcs_oid *other_id, struct vcs_error *err);

#endif
