#ifndef OBJECTS_REPO_INTAKE_PAIRING_H
#define OBJECTS_REPO_INTAKE_PAIRING_H

/* Enters new objects into a repository's translation tables. Not for several threads at once. */

#include "objects/map/writer.h"
#include "objects/repo/repo.h"

/* Zero-initialise. */
struct pairing {
	struct vcs_repo *repo;
	struct map_builder *tables; /* the blobs' pairs, for each of the repository's tables */
	size_t table_count;
	struct oid_list underived; /* objects whose other names depend on what they link to */
};

MUST_CHECK int pairing_open(struct pairing *pairing, struct vcs_repo *repo, struct vcs_error *err);
MUST_CHECK int pairing_add_blob(struct pairing *pairing, size_t table, const struct vcs_oid *own,
				const struct vcs_oid *other, struct vcs_error *err);
/* Any object, which must be readable by the time of the next flush. */
MUST_CHECK int pairing_add_stored(struct pairing *pairing, const struct vcs_oid *id,
				  struct vcs_error *err);
/* @unpaired is as for intake_flush(). */
MUST_CHECK int pairing_flush(struct vcs_error *unpaired, struct pairing *pairing,
			     struct vcs_error *err);
void pairing_release(struct pairing *pairing);

#endif
