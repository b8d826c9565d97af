/*
 * The batch scheduler, for every algorithm that is a struct block_hash.
 *
 * A message is a few runs of contiguous blocks: the one that holds its prefix, its body where it
 * lies, and its padded tail. Each lane holds one message. The kernel advances all lanes to the end
 * of the shortest run, and a lane whose message is done takes the next. If the kernel has
 * close(), a message leaves its lane before its tail and waits until there are enough to close.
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
	size_t rest; /* bytes not yet taken */
	bool padded;
};

struct scheduler {
	const struct vcs_hash *algorithm;
	const struct hash_kernel *kernel;
	const struct block_hash *blocks;
	struct queue queue;

	/* The first @busy of each array are in use. */
	unsigned busy;
	struct lane *lanes[HASH_MAX_LANES];
	void *chains[HASH_MAX_LANES];
	const uint8_t *runs[HASH_MAX_LANES];
	size_t run_lengths[HASH_MAX_LANES]; /* in blocks */

	/* The kernel that the batch began with, if it has close(), and what waits for it. */
	const struct hash_kernel *closer;
	unsigned waiting;
	struct hash_ending endings[HASH_MAX_LANES];
	struct lane *parked[HASH_MAX_LANES]; /* these hold the endings' chains; the rest are free */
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

static ALWAYS_INLINE const struct hash_job *queue_take(struct queue *queue)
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
	lane->rest -= size;
}

/* Points *run at the lane's next blocks, short of the last, and returns their count. */
static size_t take_run(const uint8_t **run, struct lane *lane, size_t block_size)
{
	const struct hash_job *job = lane->job;
	struct block_stream *stream = &lane->stream;
	size_t count;

	if (stream->taken < job->prefix_size) {
		stage(lane, block_size);
		*run = stream->staged;
		return 1;
	}
	count = blocks_before_last(lane->rest, block_size);
	*run = job->data + (stream->taken - job->prefix_size);
	stream->taken += count * block_size;
	lane->rest -= count * block_size;
	return count;
}

static void close_waiting(struct scheduler *s)
{
	if (s->waiting)
		s->closer->close(s->endings, s->waiting, s->algorithm->digest_size);
	s->waiting = 0;
}

/* Sets the message of lane @i aside for close(), and puts a free lane in its place. */
static void park(struct scheduler *s, unsigned i)
{
	struct lane *lane = s->lanes[i];
	const struct hash_job *job = lane->job;
	struct hash_ending *ending = &s->endings[s->waiting];

	*ending = (struct hash_ending){ lane->stream.chain, lane->stream.staged, lane->rest,
					job->digest };
	if (lane->rest && lane->rest <= job->size)
		ending->tail = job->data + (job->size - lane->rest);
	else
		stage(lane, lane->rest);

	s->lanes[i] = s->parked[s->waiting];
	s->chains[i] = s->lanes[i]->stream.chain;
	s->parked[s->waiting] = lane;
	if (++s->waiting == s->closer->lanes)
		close_waiting(s);
}

/* Gives lane @i the next run of its message, or else disposes of the message and returns false. */
static bool continue_job(struct scheduler *s, unsigned i)
{
	struct lane *lane = s->lanes[i];
	struct block_stream *stream = &lane->stream;
	size_t rest = lane->rest;

	if (rest > s->blocks->block_size) {
		s->run_lengths[i] = take_run(&s->runs[i], lane, s->blocks->block_size);
		return true;
	}
	if (s->closer) {
		park(s, i);
		return false;
	}
	if (!lane->padded) {
		stage(lane, rest);
		lane->padded = true;
		s->runs[i] = stream->staged;
		s->run_lengths[i] =
			s->blocks->pad(stream->staged, rest, stream->taken, stream->chain);
		if (s->run_lengths[i])
			return true;
	}
	s->blocks->finish(lane->job->digest, stream->chain, s->algorithm, s->kernel);
	return false;
}

/* The chain is started even if no job is left, since a kernel may still run on it. */
static ALWAYS_INLINE bool start_next_job(struct scheduler *s, struct lane *lane)
{
	const struct hash_job *job = queue_take(&s->queue);

	s->blocks->start(lane->stream.chain, s->algorithm);
	if (!job)
		return false;
	lane->job = job;
	lane->stream.taken = 0;
	lane->rest = job->prefix_size + job->size;
	lane->padded = false;
	return true;
}

/* Gives lane @i a run, of its own message or of the next; false if there is none. */
static bool refill(struct scheduler *s, unsigned i)
{
	while (!continue_job(s, i)) {
		if (!start_next_job(s, s->lanes[i]))
			return false;
	}
	return true;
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

	size = count * s->blocks->block_size;
	for (unsigned i = 0; i < used; i++) {
		s->runs[i] += size;
		s->run_lengths[i] -= count;
	}
}

static void hash_in_lanes(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			  const struct hash_job *jobs, size_t count)
{
	struct lane lanes[2 * HASH_MAX_LANES];
	struct scheduler s = { .algorithm = algorithm,
			       .kernel = kernel,
			       .blocks = algorithm->blocks,
			       .closer = kernel->close ? kernel : NULL };

	queue_init(&s.queue, jobs, count);
	for (unsigned i = 0; i < kernel->lanes; i++) {
		s.lanes[i] = &lanes[i];
		s.chains[i] = lanes[i].stream.chain;
		s.parked[i] = &lanes[kernel->lanes + i];
		s.busy += start_next_job(&s, &lanes[i]);
	}
	for (refill_all(&s); s.busy; refill_all(&s))
		advance(&s);
	close_waiting(&s);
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
