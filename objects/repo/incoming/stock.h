#ifndef OBJECTS_REPO_INCOMING_STOCK_H
#define OBJECTS_REPO_INCOMING_STOCK_H

/*
 * What a repository has already. Most objects that arrive are new, and the odb would look at its
 * directories again for each of them.
 */

#include "objects/repo/incoming/arrival.h"

/* Zero-initialise, for no objects at all. Threads may share it. */
struct stock {
	struct odb *odb;
	struct odb_pack *packs;
	size_t pack_count;
	struct oid_set loose;
};

MUST_CHECK int stock_take(struct stock *stock, struct odb *odb, struct vcs_error *err);
bool stock_has(const struct stock *stock, const struct vcs_oid *id);
/* Fails with VCS_ECONFLICT if other bytes are stored under the id of @object. */
MUST_CHECK int stock_compare(const struct stock *stock, struct arrival_reader *reader,
			     const struct arrival *arrival, const struct arrived *object,
			     struct vcs_error *err);
void stock_release(struct stock *stock);

#endif
