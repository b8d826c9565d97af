/*
 * The batch scheduler, for every algorithm that is a struct block_hash.
 *
 * A message is a few runs of contiguous blocks: the one that holds its prefix, its body where it
 * lies, and its padded tail. Each lane holds one message. The kernel advances all lanes to the end
 * of the shortest run, and a lane whose message is done takes the next.
 */

#include <string.h>

#include "lib/hash/blocks.h"
#include "lib/hash/cpu.h"

/*
 * Hands out jobs longest first, to within a factor of two, so that the lanes run dry together.
 * One pass over the jobs for each size class needs no memory, unlike sorting.
 */
struct queue {
	const struct hash_job *jobs;
	size_t count;
	size_t position;
	uint64_t classes; /* one bit for each class that still has jobs */
};

struct lane {
	_Alignas(CACHE_LINE) struct block_stream stream;
	const struct hash_job *job;
	bool padded;
};

struct scheduler {
	const struct vcs_hash *algorithm;
	const struct hash_kernel *kernel;
	struct queue queue;

	/* The first @busy of each array are in use. */
	unsigned busy;
	struct lane *lanes[HASH_MAX_LANES];
	void *chains[HASH_MAX_LANES];
	const uint8_t *runs[HASH_MAX_LANES];
	size_t run_lengths[HASH_MAX_LANES]; /* in blocks */
};

static uint64_t highest_bit(uint64_t value)
{
	return (uint64_t)1 << (63 - __builtin_clzll(value));
}

/* Messages of a few blocks are not worth telling apart. */
static uint64_t rounded_size(const struct hash_job *job)
{
	return job->size | 256;
}

static void queue_init(struct queue *queue, const struct hash_job *jobs, size_t count)
{
	*queue = (struct queue){ .jobs = jobs, .count = count };
	for (size_t i = 0; i < count; i++)
		queue->classes |= highest_bit(rounded_size(&jobs[i]));
}

static const struct hash_job *queue_take(struct queue *queue)
{
	while (queue->classes) {
		uint64_t lowest = highest_bit(queue->classes);

		for (size_t i = queue->position; i < queue->count; i++) {
			if (rounded_size(&queue->jobs[i]) - lowest < lowest) {
				queue->position = i + 1;
				return &queue->jobs[i];
			}
		}
		queue->classes ^= lowest;
		queue->position = 0;
	}
	return NULL;
}

/* Copies the next @size bytes of the lane's message, from its prefix and its data. */
static void stage(struct lane *lane, size_t size)
{
	const struct hash_job *job = lane->job;
	struct block_stream *stream = &lane->stream;
	size_t part = 0;

	if (stream->taken < job->prefix_size) {
		part = MIN_OF(size, job->prefix_size - stream->taken);
		memcpy(stream->staged, job->prefix + stream->taken, part);
	}
	if (size > part)
		memcpy(stream->staged + part, job->data + (stream->taken + part - job->prefix_size),
		       size - part);
	stream->taken += size;
}

/* Points *run at the lane's next blocks and returns their count; 0 once the message is done. */
static size_t take_run(const uint8_t **run, struct lane *lane, const struct block_hash *blocks)
{
	const struct hash_job *job = lane->job;
	struct block_stream *stream = &lane->stream;
	size_t rest = job->prefix_size + job->size - stream->taken;
	size_t count;

	if (lane->padded)
		return 0;
	*run = stream->staged;
	if (rest <= blocks->block_size) {
		stage(lane, rest);
		lane->padded = true;
		return blocks->pad(stream->staged, rest, stream->taken, stream->chain);
	}
	if (stream->taken < job->prefix_size) {
		stage(lane, blocks->block_size);
		return 1;
	}
	count = (rest - 1) / blocks->block_size;
	*run = job->data + (stream->taken - job->prefix_size);
	stream->taken += count * blocks->block_size;
	return count;
}

static bool start_next_job(struct scheduler *s, struct lane *lane)
{
	lane->job = queue_take(&s->queue);
	if (!lane->job)
		return false;
	lane->stream.taken = 0;
	lane->padded = false;
	s->algorithm->blocks->start(lane->stream.chain, s->algorithm);
	return true;
}

/* Gives lane @i a run, of its own message or of the next; false if there is none. */
static bool refill(struct scheduler *s, unsigned i)
{
	const struct block_hash *blocks = s->algorithm->blocks;
	struct lane *lane = s->lanes[i];

	do {
		s->run_lengths[i] = take_run(&s->runs[i], lane, blocks);
		if (s->run_lengths[i])
			return true;
		blocks->finish(lane->job->digest, lane->stream.chain, s->algorithm, s->kernel);
	} while (start_next_job(s, lane));
	return false;
}

/* The first kernel from @kernel on that is the right one for @count messages. */
static const struct hash_kernel *kernel_for(const struct hash_kernel *kernel, size_t count)
{
	while ((kernel->lanes > 1 && count < kernel->min_lanes) || !cpu_has(kernel->needs))
		kernel++;
	return kernel;
}

static void retire(struct scheduler *s, unsigned i)
{
	const struct hash_kernel *narrower;
	unsigned last = --s->busy;
	void *freed = s->chains[i];

	s->lanes[i] = s->lanes[last];
	s->runs[i] = s->runs[last];
	s->run_lengths[i] = s->run_lengths[last];
	s->chains[i] = s->chains[last];
	s->chains[last] = freed;

	narrower = kernel_for(s->kernel, s->busy);
	if (narrower->compress)
		s->kernel = narrower;
}

static void refill_all(struct scheduler *s)
{
	/* Backward, since retiring moves the last lane down. */
	for (unsigned i = s->busy; i--;) {
		if (!s->run_lengths[i] && !refill(s, i))
			retire(s, i);
	}
}

static void advance(struct scheduler *s)
{
	unsigned used = MIN_OF(s->busy, s->kernel->lanes);
	size_t count = s->run_lengths[0];
	size_t size;

	for (unsigned i = 1; i < used; i++)
		count = MIN_OF(count, s->run_lengths[i]);
	/* A kernel's spare lanes hash another's blocks into a chain that nobody reads. */
	for (unsigned i = used; i < s->kernel->lanes; i++)
		s->runs[i] = s->runs[0];

	s->kernel->compress(s->chains, s->runs, count);

	size = count * s->algorithm->blocks->block_size;
	for (unsigned i = 0; i < used; i++) {
		s->runs[i] += size;
		s->run_lengths[i] -= count;
	}
}

static void hash_in_lanes(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			  const struct hash_job *jobs, size_t count)
{
	struct lane lanes[HASH_MAX_LANES];
	struct scheduler s = { .algorithm = algorithm, .kernel = kernel };

	queue_init(&s.queue, jobs, count);
	for (unsigned i = 0; i < HASH_MAX_LANES; i++) {
		s.lanes[i] = &lanes[i];
		s.chains[i] = lanes[i].stream.chain;
	}
	while (s.busy < kernel->lanes && start_next_job(&s, &lanes[s.busy]))
		s.busy++;
	for (unsigned i = s.busy; i < kernel->lanes; i++)
		algorithm->blocks->start(s.chains[i], algorithm);

	for (refill_all(&s); s.busy; refill_all(&s))
		advance(&s);
}

static void hash_in_turn(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			 const struct hash_job *jobs, size_t count)
{
	struct hash_state state;

	for (size_t i = 0; i < count; i++) {
		hash_init_with(&state, algorithm, kernel);
		hash_update(&state, jobs[i].prefix, jobs[i].prefix_size);
		hash_update(&state, jobs[i].data, jobs[i].size);
		hash_final(jobs[i].digest, &state);
	}
}

void hash_batch_with(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		     const struct hash_job *jobs, size_t count)
{
	kernel = kernel_for(kernel, count);
	if (algorithm->batch)
		algorithm->batch(algorithm, kernel, jobs, count);
	else if (kernel->lanes > 1)
		hash_in_lanes(algorithm, kernel, jobs, count);
	else
		hash_in_turn(algorithm, kernel, jobs, count);
}

void hash_batch(const struct vcs_hash *algorithm, const struct hash_job *jobs, size_t count)
{
	hash_batch_with(algorithm, algorithm->kernels, jobs, count);
}
