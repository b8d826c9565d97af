#include "lib/workload.h"

#include <time.h>

#include "lib/error.h"

static uint64_t nanoseconds(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void workload_begin_stage(struct workload *workload)
{
	if (!workload)
		return;
	atomic_store(&workload->longest_task, 0);
	for (unsigned lane = 0; lane < WORKLOAD_LANES; lane++)
		atomic_store(&workload->lanes[lane], 0);
	workload->stage_start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
}

void workload_end_stage(struct workload *workload)
{
	uint64_t total, longest;

	if (!workload)
		return;
	total = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - workload->stage_start;
	longest = workload->longest_task;
	for (unsigned lane = 0; lane < WORKLOAD_LANES; lane++) {
		uint64_t length = workload->lanes[lane];

		longest = MAX_OF(longest, length);
	}
	workload->shared += total - MIN_OF(total, longest);
}

uint64_t workload_clock(const struct workload *workload)
{
	return workload ? nanoseconds(CLOCK_THREAD_CPUTIME_ID) : 0;
}

void workload_note_task(struct workload *workload, uint64_t start)
{
	uint_fast64_t length, longest;

	if (!workload)
		return;
	length = workload_clock(workload) - start;
	longest = atomic_load(&workload->longest_task);
	while (length > longest &&
	       !atomic_compare_exchange_weak(&workload->longest_task, &longest, length))
		;
}

void workload_note_step(struct workload *workload, unsigned lane, uint64_t start)
{
	if (workload)
		atomic_fetch_add(&workload->lanes[lane], workload_clock(workload) - start);
}
