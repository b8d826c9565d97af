#ifndef OBJECTS_REVISION_ABBREVIATION_H
#define OBJECTS_REVISION_ABBREVIATION_H

/* Finds the object that the first digits of an id mean. */

#include "objects/revision/revision.h"

/* An id as typed. */
struct abbreviation {
	struct span text;
	struct oid_prefix prefix;
	const struct vcs_hash *hash; /* NULL for the repository's own, and failing that any */
	enum vcs_object_type wanted; /* prefer what can be peeled to this, if anything */
};

MUST_CHECK int abbreviation_resolve(struct vcs_oid *out, struct revision_parser *parser,
				    const struct abbreviation *typed, struct vcs_error *err);

#endif
