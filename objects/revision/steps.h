#ifndef OBJECTS_REVISION_STEPS_H
#define OBJECTS_REVISION_STEPS_H

/* The steps that a revision is made of. For objects/revision/ alone. */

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

MUST_CHECK int revision_type(enum vcs_object_type *out, struct revision_parser *parser,
			     const struct vcs_oid *id, struct vcs_error *err);
/* Parents count from 1. */
MUST_CHECK int revision_parent(struct vcs_oid *commit, struct revision_parser *parser,
			       uint64_t number, struct vcs_error *err);
/* From a tree to what it holds at @path. */
MUST_CHECK int revision_descend(struct vcs_oid *id, struct revision_parser *parser,
				struct span path, struct vcs_error *err);

#endif
