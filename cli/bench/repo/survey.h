#ifndef CLI_BENCH_REPO_SURVEY_H
#define CLI_BENCH_REPO_SURVEY_H

/* Reads a whole repository once, timing the steps, and keeps a bounded sample of its objects. */

#include "lib/parallel.h"
#include "objects/repo/repo.h"

/* All objects; each type; each size class. */
#define GROUP_COUNT 9

struct group {
	const char *name;
	uint64_t objects;
	uint64_t bytes;

	/* A random sample of them, in the order in which they are read. */
	struct object_job *jobs;
	size_t job_count;
	struct buffer bodies;
};

/* Zero-initialise. Seconds are those of one thread. */
struct survey {
	struct group groups[GROUP_COUNT];
	double inflating;
	double patching;
	double hashing;
	struct vcs_oid discarded_id; /* where the jobs' results go */
};

MUST_CHECK int survey_run(struct survey *survey, struct vcs_repo *repo,
			  const struct progress *progress, struct vcs_error *err);
void survey_release(struct survey *survey);

#endif
