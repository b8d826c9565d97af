#ifndef LIB_PARALLEL_H
#define LIB_PARALLEL_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/error.h"
#include "lib/workload.h"

#define PARALLEL_MAX_THREADS 1024

/* @requested, or for 0 the number of CPUs that this process may use. */
unsigned parallel_thread_count(unsigned requested);

/* @worker is below the thread count and picks per-thread state; 0 is the calling thread. */
typedef int parallel_task(void *context, unsigned worker, size_t index, struct vcs_error *err);

/*
 * Runs @task for each index below @count on up to @threads threads, which claim indexes in
 * rising order. After a failure no new task starts, and the lowest failed index is reported.
 */
MUST_CHECK int parallel_for(unsigned threads, size_t count, parallel_task *task, void *context,
			    struct vcs_error *err);

typedef int range_task(void *context, unsigned worker, size_t first, size_t end,
		       struct vcs_error *err);

/* As parallel_for(), where each task is @step indexes in a row, and the last one what is left. */
MUST_CHECK int parallel_ranges(unsigned threads, size_t count, size_t step, range_task *task,
			       void *context, struct vcs_error *err);

/* The two above, each as one stage of @workload, which may be NULL. */
MUST_CHECK int parallel_for_timed(struct workload *workload, unsigned threads, size_t count,
				  parallel_task *task, void *context, struct vcs_error *err);
MUST_CHECK int parallel_ranges_timed(struct workload *workload, unsigned threads, size_t count,
				     size_t step, range_task *task, void *context,
				     struct vcs_error *err);

/* @count zeroed per-thread structs, aligned to a cache line; for free(). */
void *parallel_state_new(unsigned count, size_t size);

/* Called on the thread that began the job. A non-zero result cancels it. */
struct progress {
	int (*report)(void *payload, const char *phase, uint64_t done, uint64_t total);
	void *payload;
	struct workload *workload; /* may be NULL */
};

static inline struct workload *progress_workload(const struct progress *progress)
{
	return progress ? progress->workload : NULL;
}

/* Announces a phase, whose work need not be counted. @progress may be NULL. Fails as below. */
MUST_CHECK int progress_enter(const struct progress *progress, const char *phase,
			      struct vcs_error *err);

/* Counts one phase's work across threads. */
struct meter {
	const struct progress *progress; /* may be NULL */
	const char *phase;
	uint64_t total;
	atomic_uint_fast64_t done;
};

/* Call it per batch rather than per item. Fails with VCS_ECANCELLED. */
MUST_CHECK int meter_advance(struct meter *meter, unsigned worker, uint64_t amount,
			     struct vcs_error *err);

/* Seconds on a monotonic clock. */
double clock_seconds(void);

#endif
