#ifndef OBJECTS_GC_GC_H
#define OBJECTS_GC_GC_H

/* Moves a repository's own objects into one pack, and leaves each table as one file. */

#include "lib/parallel.h"
#include "objects/repo/repo.h"

struct gc_options {
	unsigned threads;
	const struct progress *progress;
	bool aggressive; /* reuse no stored bytes, and search a wider window */
};

/* Zero-initialise. */
struct gc_report {
	struct vcs_oid pack; /* the name of the new pack, if it has objects */
	uint64_t pack_size;
	uint64_t objects;
	uint64_t deltas;
	uint64_t reused_deltas;
	uint64_t removed_loose;
	uint64_t removed_packs;
	uint64_t kept_packs; /* those with a .keep or a .promisor file */
};

/*
 * No object is lost, reachable or not, and readers, writers and git's repackers may run meanwhile.
 * Precious objects are left where they are. VCS_ELOCKED if another gc, ours or git's, is running.
 */
MUST_CHECK int gc_run(struct gc_report *report, struct vcs_repo *repo,
		      const struct gc_options *options, struct vcs_error *err);

#endif
