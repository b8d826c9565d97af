#ifndef CLI_BENCH_TIMING_H
#define CLI_BENCH_TIMING_H

/* Times candidates in short turns, so that whatever disturbs the machine hits them all alike. */

#include "lib/parallel.h"

struct estimate {
	double median;
	double spread; /* the median absolute deviation, as a fraction of the median */
};

/* Overwrites @samples. @count is not 0. */
struct estimate estimate_from(double *samples, size_t count);

struct trial {
	/* Does the same work @repeats times, on the calling thread. */
	void (*run)(void *context, uint64_t repeats);
	void *context;
	struct estimate seconds; /* the result: what the work takes once */
};

/*
 * Warms each trial up, then gives them turns in shuffled order for about @seconds in all, or as
 * long as three turns each take. @progress may be NULL.
 */
MUST_CHECK int trials_run(struct trial *trials, size_t count, double seconds,
			  const struct progress *progress, struct vcs_error *err);

/* Fills @order with the numbers below @count, in an order that @seed decides. */
void shuffle_indexes(size_t *order, size_t count, uint64_t seed);
/* Bytes without a pattern, the same on every run. */
void fill_with_noise(uint8_t *data, size_t size);

#endif
