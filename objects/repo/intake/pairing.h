#ifndef OBJECTS_REPO_INTAKE_PAIRING_H
#define OBJECTS_REPO_INTAKE_PAIRING_H

/* Enters new objects into a repository's translation tables. */

#include <pthread.h>

#include "objects/map/writer.h"
#include "objects/repo/repo.h"

/* Zero-initialise. */
struct pairing {
	struct vcs_repo *repo;
	unsigned threads;
	pthread_mutex_t lock;	    /* several threads may add at once */
	struct map_builder *tables; /* the blobs' pairs, for each of the repository's tables */
	size_t table_count;
	struct oid_list underived; /* objects whose other ids depend on what they link to */
};

MUST_CHECK int pairing_open(struct pairing *pairing, struct vcs_repo *repo, unsigned threads,
			    struct vcs_error *err);
/* Objects that have their ids. They must be readable by the time of the next flush. */
MUST_CHECK int pairing_add(struct pairing *pairing, const struct object_job *objects, size_t count,
			   struct vcs_error *err);
/* The same for one whose body is not at hand. */
MUST_CHECK int pairing_add_stored(struct pairing *pairing, const struct vcs_oid *id,
				  struct vcs_error *err);
/* @unpaired is as for intake_flush(). */
MUST_CHECK int pairing_flush(struct vcs_error *unpaired, struct pairing *pairing,
			     struct vcs_error *err);
void pairing_release(struct pairing *pairing);

#endif
