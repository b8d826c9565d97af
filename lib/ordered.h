#ifndef LIB_ORDERED_H
#define LIB_ORDERED_H

/* Work done in parallel whose results are needed in order, as for one output file. */

#include "lib/buffer.h"
#include "lib/workload.h"

struct side_job {
	int (*run)(void *context, struct vcs_error *err);
	void *context;
	const struct side_job *next; /* may be NULL; it may run at the same time */
};

/* Runs @job, which may be NULL, and those after it, on this thread. */
MUST_CHECK int side_jobs_run(const struct side_job *job, struct vcs_error *err);

struct ordered_job {
	unsigned threads;
	size_t count;
	size_t memory; /* producers wait while results of this size are waiting */
	void *context;
	/* Appends the result for @index to the empty @out. Runs on many workers at once. */
	int (*produce)(void *context, unsigned worker, size_t index, struct buffer *out,
		       struct vcs_error *err);
	/* Runs by rising @index, on one worker at a time: whichever finds the next result ready. */
	int (*consume)(void *context, unsigned worker, size_t index, struct span result,
		       struct vcs_error *err);
	/*
	 * May be NULL. Other work, which workers leave the job for as early as they can. Worker 0
	 * is spared while there is anything else to do, since it alone reports progress.
	 */
	const struct side_job *meanwhile;
	/*
	 * May be NULL. Does work that @consume left over, if there is any. Workers call it after
	 * each result and in place of waiting, many at once.
	 */
	int (*assist)(void *context, struct vcs_error *err);
	struct workload *workload; /* may be NULL; each side job is noted as a task */
};

MUST_CHECK int ordered_run(const struct ordered_job *job, struct vcs_error *err);

#endif
