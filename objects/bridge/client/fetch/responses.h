#ifndef OBJECTS_BRIDGE_CLIENT_FETCH_RESPONSES_H
#define OBJECTS_BRIDGE_CLIENT_FETCH_RESPONSES_H

/* What an upload-pack answers, apart from its advertisement and the pack. */

#include "objects/bridge/wire/advert.h"

/* Whether @name starts with one of the @prefixes. None at all choose every name. */
bool prefixes_match(const struct string_list *prefixes, const char *name);

/* Appends the refs that @prefixes choose, in the server's order. An unborn HEAD has a zero id. */
MUST_CHECK int ls_refs_read(struct ref_list *out, struct wire *wire, const struct vcs_hash *hash,
			    const struct string_list *prefixes, struct vcs_error *err);

/* Set @hash, add to @offered, and zero the rest. */
struct acks {
	const struct vcs_hash *hash;
	struct oid_set offered; /* only these may be acknowledged */
	struct oid_set common;
	bool ready; /* the server has heard enough */
};

/* The answer to one round of haves. In version 2, the pack's sections follow if it is ready. */
MUST_CHECK int acks_read(struct acks *acks, struct wire *wire, unsigned version,
			 struct vcs_error *err);
void acks_release(struct acks *acks);

/* Refuses a server whose history ends at @commit, unless ours does too. @ours may be NULL. */
MUST_CHECK int boundary_check(const struct vcs_oid *commit, const struct oid_set *ours,
			      const struct wire *wire, struct vcs_error *err);
/* Reads from the end of the negotiation up to the pack, checking the boundary as above. */
MUST_CHECK int pack_preamble_read(struct wire *wire, unsigned version, const struct vcs_hash *hash,
				  const struct oid_set *shallow, struct vcs_error *err);

#endif
