#include "lib/parallel.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "lib/system/system.h"

/*
 * Nothing here recurses, and stacks count against `ulimit -d`. A whole conversion takes about
 * 120 KiB, and ThreadSanitizer 400 more.
 */
#define THREAD_STACK_SIZE MIB

struct parallel_job {
	parallel_task *task;
	void *context;
	size_t count;
	atomic_size_t next;
	atomic_bool failed;
};

struct parallel_worker {
	struct parallel_job *job;
	pthread_t thread;
	unsigned number;
	size_t failed_index;
	int rc;
	struct vcs_error err;
};

unsigned parallel_thread_count(unsigned requested)
{
	long count = requested ? (long)requested : system_cpu_count();

	return (unsigned)MIN_OF(MAX_OF(count, 1), PARALLEL_MAX_THREADS);
}

static void *work(void *argument)
{
	struct parallel_worker *self = argument;
	struct parallel_job *job = self->job;

	while (!atomic_load_explicit(&job->failed, memory_order_relaxed)) {
		size_t index = atomic_fetch_add(&job->next, 1);

		if (index >= job->count)
			break;
		self->rc = job->task(job->context, self->number, index, &self->err);
		if (self->rc) {
			self->failed_index = index;
			atomic_store(&job->failed, true);
		}
	}
	return NULL;
}

/* Returns how many workers there are, counting the caller. Fewer than asked only costs time. */
static unsigned start_workers(struct parallel_worker *workers, unsigned count,
			      struct parallel_job *job)
{
	pthread_attr_t attributes;
	unsigned started = 1;

	workers[0].job = job;
	if (pthread_attr_init(&attributes))
		return started;
	pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
	for (; started < count; started++) {
		workers[started].job = job;
		workers[started].number = started;
		if (pthread_create(&workers[started].thread, &attributes, work, &workers[started]))
			break;
	}
	pthread_attr_destroy(&attributes);
	return started;
}

int parallel_for(unsigned threads, size_t count, parallel_task *task, void *context,
		 struct vcs_error *err)
{
	struct parallel_job job = { .task = task, .context = context, .count = count };
	const struct parallel_worker *first_failed = NULL;
	struct parallel_worker *workers;
	int rc = 0;

	threads = (unsigned)MIN_OF(threads, count);
	if (threads <= 1) {
		for (size_t index = 0; !rc && index < count; index++)
			rc = task(context, 0, index, err);
		return rc;
	}
	workers = calloc(threads, sizeof(*workers));
	if (!workers)
		return error_no_memory(err);
	threads = start_workers(workers, threads, &job);
	work(&workers[0]);
	for (unsigned i = 0; i < threads; i++) {
		if (i)
			pthread_join(workers[i].thread, NULL);
		if (workers[i].rc &&
		    (!first_failed || workers[i].failed_index < first_failed->failed_index))
			first_failed = &workers[i];
	}
	if (first_failed) {
		rc = first_failed->rc;
		if (err)
			*err = first_failed->err;
	}
	free(workers);
	return rc;
}

struct timed_tasks {
	struct workload *workload;
	parallel_task *task;
	void *context;
};

static int run_timed(void *context, unsigned worker, size_t index, struct vcs_error *err)
{
	const struct timed_tasks *tasks = context;
	uint64_t start = workload_clock(tasks->workload);
	int rc = tasks->task(tasks->context, worker, index, err);

	workload_note_task(tasks->workload, start);
	return rc;
}

int parallel_for_timed(struct workload *workload, unsigned threads, size_t count,
		       parallel_task *task, void *context, struct vcs_error *err)
{
	struct timed_tasks tasks = { workload, task, context };
	int rc;

	workload_begin_stage(workload);
	rc = parallel_for(threads, count, run_timed, &tasks, err);
	workload_end_stage(workload);
	return rc;
}

struct ranges {
	size_t count;
	size_t step;
	range_task *task;
	void *context;
};

static int run_range(void *context, unsigned worker, size_t index, struct vcs_error *err)
{
	const struct ranges *ranges = context;
	size_t first = index * ranges->step, end = MIN_OF(first + ranges->step, ranges->count);

	return ranges->task(ranges->context, worker, first, end, err);
}

int parallel_ranges_timed(struct workload *workload, unsigned threads, size_t count, size_t step,
			  range_task *task, void *context, struct vcs_error *err)
{
	struct ranges ranges = { count, step, task, context };

	return parallel_for_timed(workload, threads, (count + step - 1) / step, run_range, &ranges,
				  err);
}

int parallel_ranges(unsigned threads, size_t count, size_t step, range_task *task, void *context,
		    struct vcs_error *err)
{
	return parallel_ranges_timed(NULL, threads, count, step, task, context, err);
}

void *parallel_state_new(unsigned count, size_t size)
{
	size_t bytes = (count * size / CACHE_LINE + 1) * CACHE_LINE;
	void *state = aligned_alloc(CACHE_LINE, bytes);

	return state ? memset(state, 0, bytes) : NULL;
}

int meter_advance(struct meter *meter, unsigned worker, uint64_t amount, struct vcs_error *err)
{
	const struct progress *progress = meter ? meter->progress : NULL;
	uint64_t done;

	if (!progress || !progress->report)
		return 0;
	done = atomic_fetch_add_explicit(&meter->done, amount, memory_order_relaxed) + amount;
	if (!worker && progress->report(progress->payload, meter->phase, done, meter->total))
		return error_set(err, VCS_ECANCELLED, "interrupted");
	return 0;
}

int progress_enter(const struct progress *progress, const char *phase, struct vcs_error *err)
{
	return meter_advance(&(struct meter){ progress, phase, .total = 0 }, 0, 0, err);
}

double clock_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
