#ifndef LIB_HASH_BLAKE3_H
#define LIB_HASH_BLAKE3_H

/*
 * BLAKE3 cuts a message into chunks and hashes their chaining values up a binary tree. Chunks and
 * parents alike are runs of blocks, so kernels take runs and fill their lanes with any mix of them.
 */

#include "lib/hash/hash.h"

#define BLAKE3_BLOCK_SIZE ((size_t)64)
#define BLAKE3_CHUNK_SIZE ((size_t)1024)
#define BLAKE3_CHAIN_SIZE ((size_t)32)
#define BLAKE3_ROUNDS 7
#define BLAKE3_MAX_LANES 16

enum blake3_flag {
	BLAKE3_CHUNK_START = 1 << 0,
	BLAKE3_CHUNK_END = 1 << 1,
	BLAKE3_PARENT = 1 << 2,
	BLAKE3_ROOT = 1 << 3,
	BLAKE3_KEYED = 1 << 4,

	/* A run's other flags go with all of its blocks. */
	BLAKE3_FIRST_ONLY = BLAKE3_CHUNK_START,
	BLAKE3_LAST_ONLY = BLAKE3_CHUNK_END | BLAKE3_ROOT,
};

/* Blocks of one chunk, or a parent's one. The first and last may be copies that lie elsewhere. */
struct blake3_run {
	uint8_t *out; /* may overlap the input of this run and earlier ones */
	const uint8_t *chain;
	const uint8_t *first; /* unused if there is only one block */
	const uint8_t *middle;
	const uint8_t *last; /* padded with zeros */
	/* Vector kernels load the rest as four words. */
	uint64_t chunk;
	uint16_t count;
	uint16_t last_size;
	uint32_t flags;
};

/* Hashes independent runs, from one to as many as it has lanes. */
typedef void blake3_runs_fn(const struct blake3_run *runs, size_t count);

struct blake3_calls {
	blake3_runs_fn *hash_runs;
	size_t lanes;
};

/* Collects runs until there is one for each lane. */
struct blake3_queue {
	const struct blake3_calls *calls;
	size_t count;
	struct blake3_run runs[BLAKE3_MAX_LANES];
};

static const uint32_t blake3_iv[8] = { 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
				       0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19 };

/* The order in which each round takes a block's words. */
static const uint8_t blake3_schedule[BLAKE3_ROUNDS][16] = {
	{ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 },
	{ 2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8 },
	{ 3, 4, 10, 12, 13, 2, 7, 14, 6, 5, 9, 0, 11, 15, 8, 1 },
	{ 10, 7, 12, 9, 14, 3, 13, 15, 4, 0, 11, 2, 5, 8, 1, 6 },
	{ 12, 13, 9, 11, 15, 10, 14, 8, 7, 2, 5, 3, 0, 1, 6, 4 },
	{ 9, 14, 11, 5, 8, 12, 15, 1, 13, 3, 0, 10, 2, 6, 4, 7 },
	{ 11, 15, 5, 0, 1, 9, 8, 6, 14, 10, 2, 12, 3, 4, 7, 13 },
};

/* Where a round's @i-th mix finds its word of @row: it takes four columns, then four diagonals. */
static ALWAYS_INLINE size_t blake3_word_at(size_t i, size_t row)
{
	return 4 * row + (i + i / 4 * row) % 4;
}

/* Past the end of @run, its last block again. */
static inline const uint8_t *blake3_block_at(const struct blake3_run *run, size_t index)
{
	if (index + 1 >= run->count)
		return run->last;
	return index ? run->middle + (index - 1) * BLAKE3_BLOCK_SIZE : run->first;
}

static inline uint32_t blake3_flags_at(const struct blake3_run *run, size_t index)
{
	return run->flags & ~(index ? BLAKE3_FIRST_ONLY : 0U) &
	       ~(index + 1 < run->count ? BLAKE3_LAST_ONLY : 0U);
}

/* In place: gcc copies a returned run with loads that stall on the stores just before them. */
static inline void blake3_parent(struct blake3_run *run, uint8_t *out, const uint8_t *key,
				 const uint8_t *children, uint32_t flags)
{
	*run = (struct blake3_run){ .out = out,
				    .chain = key,
				    .last = children,
				    .count = 1,
				    .last_size = BLAKE3_BLOCK_SIZE,
				    .flags = flags | BLAKE3_PARENT };
}

static inline void blake3_queue_init(struct blake3_queue *queue, const struct hash_kernel *kernel)
{
	queue->calls = kernel->calls;
	queue->count = 0;
}

static inline void blake3_flush(struct blake3_queue *queue)
{
	if (queue->count)
		queue->calls->hash_runs(queue->runs, queue->count);
	queue->count = 0;
}

/* The caller fills the place that this returns. */
static inline struct blake3_run *blake3_enqueue(struct blake3_queue *queue)
{
	if (queue->count == queue->calls->lanes)
		blake3_flush(queue);
	return &queue->runs[queue->count++];
}

/* The key of the unkeyed mode. */
void blake3_default_key(uint8_t *key);
/* All 64 bytes that a run of one block yields; its chaining value is the first half. */
void blake3_long_output(uint8_t *output, const struct blake3_run *run);

void blake3_batch(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		  const struct hash_job *jobs, size_t count);

blake3_runs_fn blake3_runs_portable, blake3_runs_avx2, blake3_runs_avx512;

#endif
