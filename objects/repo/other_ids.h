#ifndef OBJECTS_REPO_OTHER_IDS_H
#define OBJECTS_REPO_OTHER_IDS_H

/* An object's name and bytes under another hash: recorded, or else derived on the spot. */

#include "objects/repo/repo.h"

/* The table for @hash, which the repository owns; VCS_ENOTFOUND says how to get one. */
MUST_CHECK int other_ids_table(const struct map_table **out, struct vcs_repo *repo,
			       const struct vcs_hash *hash, struct vcs_error *err);

/* For one thread. It remembers what it derives, so keep it for as many calls as there are. */
struct other_ids;

/*
 * @hash may be the repository's own, which changes nothing. Otherwise the repository must have a
 * table for it, or this fails with VCS_ENOTFOUND. @repo must outlive *@out.
 */
MUST_CHECK int other_ids_open(struct other_ids **out, struct vcs_repo *repo,
			      const struct vcs_hash *hash, struct vcs_error *err);
void other_ids_free(struct other_ids *ids);

/*
 * These take a native @id. They fail with VCS_ENOTFOUND if there is no such object, and with
 * VCS_ECHOICE if it depends on a commit that is absent and has no recorded name.
 */
MUST_CHECK int other_ids_id(struct vcs_oid *out, struct other_ids *ids, const struct vcs_oid *id,
			    struct vcs_error *err);
/* Replaces @out with the body. A blob's is the same under every hash: stream it from the odb. */
MUST_CHECK int other_ids_read(struct buffer *out, enum vcs_object_type *type, struct other_ids *ids,
			      const struct vcs_oid *id, struct vcs_error *err);

#endif
