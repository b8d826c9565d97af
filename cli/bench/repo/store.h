#ifndef CLI_BENCH_REPO_STORE_H
#define CLI_BENCH_REPO_STORE_H

/* What keeping a repository under an algorithm costs, found by converting it in TMPDIR. */

#include "lib/parallel.h"
#include "objects/repo/repo.h"

struct store_cost {
	const struct vcs_hash *hash;
	double convert_seconds; /* NAN for the repository's own hash */
	double fsck_seconds;
	uint64_t object_bytes; /* packs, their indexes and loose objects */
	uint64_t table_bytes;
};

/* Fills in @cost, whose hash is set. */
MUST_CHECK int store_measure(struct store_cost *cost, struct vcs_repo *repo, unsigned threads,
			     const struct progress *progress, struct vcs_error *err);

#endif
