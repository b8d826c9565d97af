#ifndef LIB_ORDERED_H
#define LIB_ORDERED_H

/* Work done in parallel whose results are needed in order, as for one output file. */

#include "lib/buffer.h"

struct side_job {
	int (*run)(void *context, struct vcs_error *err);
	void *context;
};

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
	 * May be NULL. Other work, which a worker leaves the job for as early as it can. Worker 0
	 * is spared while there is anything else to do, since it alone reports progress.
	 */
	const struct side_job *meanwhile;
};

MUST_CHECK int ordered_run(const struct ordered_job *job, struct vcs_error *err);

#endif
