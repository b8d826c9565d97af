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
	uint64_t least; /* the current class has sizes from this power of two to the next; 0 at the
			   end */
	uint64_t smaller; /* the OR of the sizes seen below it, whose top bit is the next class */
	size_t window, scanned; /* the jobs last looked at, up to 64, begin and end here */
	uint64_t found;		/* one bit for each of them that is in the class and not taken */
};

struct lane {
	_Alignas(CACHE_LINE) uint8_t chain[HASH_MAX_CHAIN_SIZE];
	uint8_t staged[2 * HASH_MAX_BLOCK_SIZE];
	const struct hash_job *job;
	size_t rest; /* bytes not yet taken */
	bool padded;
};

struct scheduler {
	const struct vcs_hash *algorithm;
	const struct hash_kernel *kernel;
	const struct block_hash *blocks;
	struct block_driver *driver;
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
	return value ? (uint64_t)1 << (63 - __builtin_clzll(value)) : 0;
}

/* Messages of a few blocks are not worth telling apart. */
static uint64_t rounded_size(const struct hash_job *job)
{
	return job->size | 256;
}

static void queue_init(struct queue *queue, const struct hash_job *jobs, size_t count)
{
	uint64_t sizes = 0;

	for (size_t i = 0; i < count; i++)
		sizes |= rounded_size(&jobs[i]);
	*queue = (struct queue){ .jobs = jobs, .count = count, .least = highest_bit(sizes) };
}

/* Collects bits, because a branch on each job's size would mostly be mispredicted. */
static void queue_scan(struct queue *queue)
{
	uint64_t least = queue->least, smaller = queue->smaller, found = 0;

	queue->window = queue->scanned;
	queue->scanned = MIN_OF(queue->window + 64, queue->count);
	for (size_t i = queue->scanned; i-- > queue->window;) {
		uint64_t size = rounded_size(&queue->jobs[i]);

		found = 2 * found + (size - least < least);
		smaller |= size & -(uint64_t)(size < least);
	}
	queue->found = found;
	queue->smaller = smaller;
	if (queue->scanned == queue->count) {
		queue->least = highest_bit(smaller);
		queue->smaller = 0;
		queue->scanned = 0;
	}
}

static ALWAYS_INLINE const struct hash_job *queue_take(struct queue *queue)
{
	size_t index;

	while (!queue->found) {
		if (!queue->least)
			return NULL;
		queue_scan(queue);
	}
	index = queue->window + (size_t)__builtin_ctzll(queue->found);
	queue->found &= queue->found - 1;
	return &queue->jobs[index];
}

/* Takes the next @size bytes of the lane's message by copying them, from its prefix and its data.
 */
static const uint8_t *stage(struct lane *lane, size_t size)
{
	const struct hash_job *job = lane->job;
	size_t part = 0;

	if (lane->rest > job->size) {
		size_t left = lane->rest - job->size;

		part = MIN_OF(size, left);
		memcpy(lane->staged, job->prefix + (job->prefix_size - left), part);
	}
	if (size > part)
		memcpy(lane->staged + part, job->data + (job->size + part - lane->rest),
		       size - part);
	lane->rest -= size;
	return lane->staged;
}

/* Points *run at the lane's next blocks, short of the last, and returns their count. */
static ALWAYS_INLINE size_t take_run(const uint8_t **run, struct lane *lane, size_t block_size)
{
	const struct hash_job *job = lane->job;
	size_t rest = lane->rest;
	size_t count;

	if (rest > job->size) {
		*run = stage(lane, block_size);
		return 1;
	}
	count = blocks_before_last(rest, block_size);
	lane->rest = rest - count * block_size;
	*run = job->data + (job->size - rest);
	return count;
}

static void close_waiting(struct scheduler *s)
{
	if (s->waiting)
		s->closer->close(s->endings, s->waiting, s->algorithm->digest_size);
	s->waiting = 0;
}

/* Sets the message of lane @i aside for close(), and puts a free lane in its place. */
static ALWAYS_INLINE void park(struct scheduler *s, unsigned i)
{
	struct lane *lane = s->lanes[i];
	const struct hash_job *job = lane->job;
	struct hash_ending *ending;

	/* Closing no sooner than this gives the CPU work that does not wait on the last blocks. */
	if (s->waiting == s->closer->lanes)
		close_waiting(s);
	ending = &s->endings[s->waiting];
	*ending = (struct hash_ending){ lane->chain, lane->staged, lane->rest, job->digest };
	if (lane->rest && lane->rest <= job->size)
		ending->tail = job->data + (job->size - lane->rest);
	else
		stage(lane, lane->rest);

	s->lanes[i] = s->parked[s->waiting];
	s->chains[i] = s->lanes[i]->chain;
	s->parked[s->waiting++] = lane;
}

/* Gives lane @i the next run of its message, or else disposes of the message and returns false. */
static ALWAYS_INLINE bool continue_job(struct scheduler *s, unsigned i)
{
	struct lane *lane = s->lanes[i];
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
		lane->padded = true;
		s->runs[i] = stage(lane, rest);
		s->run_lengths[i] = s->blocks->pad(
			lane->staged, rest, lane->job->prefix_size + lane->job->size, lane->chain);
		if (s->run_lengths[i])
			return true;
	}
	s->blocks->finish(lane->job->digest, lane->chain, s->algorithm, s->kernel);
	return false;
}

/* The chain is started even if no job is left, since a kernel may still run on it. */
static ALWAYS_INLINE bool start_next_job(struct scheduler *s, struct lane *lane)
{
	const struct hash_job *job = queue_take(&s->queue);

	s->blocks->start(lane->chain, s->algorithm);
	if (!job)
		return false;
	lane->job = job;
	lane->rest = job->prefix_size + job->size;
	lane->padded = false;
	return true;
}

/* Gives lane @i a run, of its own message or of the next; false if there is none. */
static ALWAYS_INLINE bool refill(struct scheduler *s, unsigned i)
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

/* False once every message has left its lane. */
static bool refill_all(struct scheduler *s)
{
	/* Backward, since retiring moves the last lane down. */
	for (unsigned i = s->busy; i--;) {
		if (!s->run_lengths[i] && !refill(s, i))
			retire(s, i);
	}
	return s->busy;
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

	if (s->driver)
		s->driver->compress(s->driver, s->kernel, s->chains, s->runs, used, count);
	else
		s->kernel->compress(s->chains, s->runs, count);

	size = count * s->blocks->block_size;
	for (unsigned i = 0; i < used; i++) {
		s->runs[i] += size;
		s->run_lengths[i] -= count;
	}
}

void hash_in_lanes(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		   const struct hash_job *jobs, size_t count, struct block_driver *driver)
{
	struct lane lanes[2 * HASH_MAX_LANES];
	struct scheduler s = { .algorithm = algorithm,
			       .kernel = kernel,
			       .blocks = algorithm->blocks,
			       .driver = driver,
			       .closer = kernel->close ? kernel : NULL };

	queue_init(&s.queue, jobs, count);
	for (unsigned i = 0; i < kernel->lanes; i++) {
		s.lanes[i] = &lanes[i];
		s.chains[i] = lanes[i].chain;
		s.parked[i] = &lanes[kernel->lanes + i];
		s.busy += start_next_job(&s, &lanes[i]);
	}
	while (refill_all(&s))
		advance(&s);
	close_waiting(&s);
}

void hash_in_turn(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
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
		hash_in_lanes(algorithm, kernel, jobs, count, NULL);
	else
		hash_in_turn(algorithm, kernel, jobs, count);
}

void hash_batch(const struct vcs_hash *algorithm, const struct hash_job *jobs, size_t count)
{
	hash_batch_with(algorithm, algorithm->kernels, jobs, count);
}
