#ifndef OBJECTS_SIGNATURE_FORM_H
#define OBJECTS_SIGNATURE_FORM_H

/*
 * Objects as they were under another hash, for those who cannot take the table's word: with a
 * forged entry, a genuine signature would vouch for whatever files the forger likes.
 */

#include "objects/repo/other_ids.h"

/* Set the first three fields and zero the rest. For one thread. */
struct forms {
	struct vcs_repo *repo;
	struct odb_reader *reader;
	const struct vcs_hash *hash; /* not the repository's own; it must have a table */
	struct other_ids *ids;
	struct oid_set proven;
};

/* Replaces @out with the other form of @id, having checked that it translates to what is stored. */
MUST_CHECK int forms_read(struct buffer *out, struct forms *forms, const struct vcs_oid *id,
			  struct vcs_error *err);
/*
 * Checks the other id of @id against its contents, and so on for a tag's target, a commit's tree
 * and all that a tree holds. The ids of parents, gitlinks and mergetag targets stay unproven.
 */
MUST_CHECK int forms_prove(struct forms *forms, const struct vcs_oid *id, struct vcs_error *err);
void forms_release(struct forms *forms);

#endif
