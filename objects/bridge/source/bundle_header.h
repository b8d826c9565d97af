#ifndef OBJECTS_BRIDGE_SOURCE_BUNDLE_HEADER_H
#define OBJECTS_BRIDGE_SOURCE_BUNDLE_HEADER_H

/* What comes before the pack in a bundle; see gitformat-bundle(5). */

#include "objects/repo/refs/refs.h"

/* Zero-initialise. */
struct bundle_header {
	const struct vcs_hash *hash;
	bool is_filtered;	     /* it leaves objects out, as a partial clone does */
	struct vcs_oid prerequisite; /* one of the commits that it builds on; zero if none */
	struct ref_list refs;	     /* sorted, each once, with any names */
};

/* Leaves @in at the pack. */
MUST_CHECK int bundle_header_take(struct bundle_header *out, struct span *in,
				  struct vcs_error *err);
void bundle_header_release(struct bundle_header *header);

#endif
