#include "lib/ordered.h"

#include <pthread.h>
#include <stdlib.h>

#include "lib/parallel.h"

struct result {
	struct buffer bytes;
	bool ready;
};

struct ordered_queue {
	const struct ordered_job *job;
	pthread_mutex_t lock;
	pthread_cond_t drained;
	struct result *results;
	size_t next; /* to be consumed */
	size_t waiting_bytes;
	bool consuming;
	bool failed;
	const struct side_job *side_job; /* the first that nobody has taken */
};

int side_jobs_run(const struct side_job *job, struct vcs_error *err)
{
	int rc = 0;

	for (; !rc && job; job = job->next)
		rc = job->run(job->context, err);
	return rc;
}

/* Called and returns with the lock held. */
static int take_side_job(struct ordered_queue *queue, struct vcs_error *err)
{
	const struct side_job *side = queue->side_job;
	uint64_t start = workload_clock(queue->job->workload);
	int rc;

	queue->side_job = side->next;
	pthread_mutex_unlock(&queue->lock);
	rc = side->run(side->context, err);
	workload_note_task(queue->job->workload, start);
	pthread_mutex_lock(&queue->lock);
	return rc;
}

/* Called and returns with the lock held, but consumes without it. */
static int consume_ready(struct ordered_queue *queue, unsigned worker, struct vcs_error *err)
{
	const struct ordered_job *job = queue->job;
	int rc = 0;

	queue->consuming = true;
	while (!rc && !queue->failed && queue->next < job->count &&
	       queue->results[queue->next].ready) {
		size_t index = queue->next;
		struct buffer *bytes = &queue->results[index].bytes;
		size_t held = bytes->capacity;

		pthread_mutex_unlock(&queue->lock);
		rc = job->consume(job->context, worker, index, buffer_span(bytes), err);
		buffer_release(bytes);
		pthread_mutex_lock(&queue->lock);
		queue->next++;
		queue->waiting_bytes -= held;
		pthread_cond_broadcast(&queue->drained);
	}
	queue->consuming = false;
	return rc;
}

/* Every lower index is claimed already, so waiting for them cannot deadlock. */
static bool must_wait(const struct ordered_queue *queue, size_t index)
{
	const struct ordered_job *job = queue->job;
	/* Workers that left after their last result could not assist with the backlog. */
	bool stays = job->assist && index + job->threads >= job->count;

	return !queue->failed && queue->next <= index &&
	       (stays || queue->waiting_bytes > job->memory);
}

/* Called and returns with the lock held. */
static int assist_and_wait(struct ordered_queue *queue, size_t index, struct vcs_error *err)
{
	const struct ordered_job *job = queue->job;
	int rc = 0;

	do {
		size_t seen = queue->next;

		if (job->assist) {
			pthread_mutex_unlock(&queue->lock);
			rc = job->assist(job->context, err);
			pthread_mutex_lock(&queue->lock);
		}
		if (!rc && queue->next == seen && must_wait(queue, index))
			pthread_cond_wait(&queue->drained, &queue->lock);
	} while (!rc && must_wait(queue, index));
	return rc;
}

static int run_one(void *context, unsigned worker, size_t index, struct vcs_error *err)
{
	struct ordered_queue *queue = context;
	const struct ordered_job *job = queue->job;
	struct buffer bytes = { 0 };
	int rc = job->produce(job->context, worker, index, &bytes, err);

	if (!rc)
		rc = buffer_check(&bytes, err);
	pthread_mutex_lock(&queue->lock);
	queue->results[index] = (struct result){ bytes, !rc };
	queue->waiting_bytes += bytes.capacity;
	if (!rc && !queue->consuming)
		rc = consume_ready(queue, worker, err);
	if (!rc && worker && queue->side_job)
		rc = take_side_job(queue, err);
	if (!rc)
		rc = assist_and_wait(queue, index, err);
	if (rc) {
		queue->failed = true;
		pthread_cond_broadcast(&queue->drained);
	}
	pthread_mutex_unlock(&queue->lock);
	return rc;
}

int ordered_run(const struct ordered_job *job, struct vcs_error *err)
{
	struct ordered_queue queue = {
		.job = job,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.drained = PTHREAD_COND_INITIALIZER,
		.results = array_new(job->count, sizeof(*queue.results)),
		.side_job = job->meanwhile,
	};
	int rc;

	if (!queue.results)
		return error_no_memory(err);
	rc = parallel_for(job->threads, job->count, run_one, &queue, err);
	pthread_mutex_lock(&queue.lock);
	while (!rc && queue.side_job)
		rc = take_side_job(&queue, err);
	pthread_mutex_unlock(&queue.lock);
	for (size_t i = queue.next; i < job->count; i++)
		buffer_release(&queue.results[i].bytes);
	free(queue.results);
	pthread_cond_destroy(&queue.drained);
	pthread_mutex_destroy(&queue.lock);
	return rc;
}
