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
	bool side_job_taken;
};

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
	if (!rc && worker && job->meanwhile && !queue->side_job_taken) {
		queue->side_job_taken = true;
		pthread_mutex_unlock(&queue->lock);
		rc = job->meanwhile->run(job->meanwhile->context, err);
		pthread_mutex_lock(&queue->lock);
	}
	if (rc) {
		queue->failed = true;
		pthread_cond_broadcast(&queue->drained);
	}
	/* Every lower index is claimed already, so waiting for them cannot deadlock. */
	while (!queue->failed && queue->next <= index && queue->waiting_bytes > job->memory)
		pthread_cond_wait(&queue->drained, &queue->lock);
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
	};
	int rc;

	if (!queue.results)
		return error_no_memory(err);
	rc = parallel_for(job->threads, job->count, run_one, &queue, err);
	if (!rc && job->meanwhile && !queue.side_job_taken)
		rc = job->meanwhile->run(job->meanwhile->context, err);
	for (size_t i = queue.next; i < job->count; i++)
		buffer_release(&queue.results[i].bytes);
	free(queue.results);
	pthread_cond_destroy(&queue.drained);
	pthread_mutex_destroy(&queue.lock);
	return rc;
}
