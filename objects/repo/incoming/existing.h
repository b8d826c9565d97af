#ifndef OBJECTS_REPO_INCOMING_EXISTING_H
#define OBJECTS_REPO_INCOMING_EXISTING_H

/*
 * What a repository has already. Most objects that arrive are new, and the odb would look at its
 * directories again for each of them.
 */

#include "objects/repo/incoming/admit.h"

/* Zero-initialise, for no objects at all. Threads may share it. */
struct existing {
	struct odb_pack *packs;
	size_t pack_count;
	struct oid_set loose;
};

MUST_CHECK int existing_list(struct existing *existing, struct odb *odb, struct vcs_error *err);
bool existing_has(const struct existing *existing, const struct vcs_oid *id);
/* Fails with VCS_ECONFLICT if other bytes are stored under the id of @object. */
MUST_CHECK int existing_compare(const struct existing *existing, struct buffer *scratch,
				unsigned worker, const struct incoming_pack *in,
				const struct walk_object *object, struct vcs_error *err);
void existing_release(struct existing *existing);

#endif
