#ifndef CLI_BENCH_REPO_SPEEDS_H
#define CLI_BENCH_REPO_SPEEDS_H

/* Times hashing a repository's sampled objects under each algorithm. */

#include "cli/bench/repo/survey.h"

struct speed {
	double bytes_per_second; /* NAN where nothing was timed */
	double spread;
};

enum contender_kind {
	CONTENDER_USUAL, /* as vcs gives ids, so SHA-1 with collision detection */
	CONTENDER_PLAIN_SHA1,
	CONTENDER_LIBGIT2, /* its collision-detecting SHA-1, which has no batches */
};

struct contender {
	const struct vcs_hash *hash;
	enum contender_kind kind;
	struct speed single[GROUP_COUNT];
	struct speed batch[GROUP_COUNT];
};

/* The better of the two modes. */
double contender_speed(const struct contender *contender, size_t group);

/* Sorts the @contenders too, fastest first. */
MUST_CHECK int speeds_measure(struct contender *contenders, size_t count,
			      const struct survey *survey, double seconds,
			      const struct progress *progress, struct vcs_error *err);

#endif
