/* BLAKE3, plain or keyed, as a stream. The chunks of one update share a kernel's lanes. */

#include "lib/hash/blake3.h"

#include <string.h>

#include "lib/hash/cpu.h"

#define MAX_LEVELS 54	 /* above the chunks of 2^64 bytes */
#define SLICE_CHUNKS 256 /* enough that few parents are left without company in the lanes */

struct blake3_state {
	uint64_t taken;
	uint32_t flags;
	uint8_t key[BLAKE3_CHAIN_SIZE];
	uint8_t chain[BLAKE3_CHAIN_SIZE]; /* of the last chunk, once that has absorbed a block */
	uint8_t held[BLAKE3_BLOCK_SIZE];
	/* Subtrees that wait for a right sibling: one for each bit set in the last chunk's index.
	 */
	uint8_t subtrees[MAX_LEVELS][BLAKE3_CHAIN_SIZE];
};

_Static_assert(sizeof(struct blake3_state) <= HASH_STATE_SIZE, "the state must fit");

/* Neighbours on one level of the tree. They start at nodes[1], so that a sibling fits before. */
struct blake3_row {
	uint64_t index; /* of the first, within its level */
	size_t count;
	uint8_t nodes[1 + SLICE_CHUNKS + 1][BLAKE3_CHAIN_SIZE];
};

static struct blake3_state *context_of(struct hash_state *state)
{
	return (struct blake3_state *)state->opaque;
}

/* A full chunk is hashed to its end at once, unless it is the first and so may be the root. */
static bool ends_in_closed_chunk(uint64_t taken)
{
	return taken > BLAKE3_CHUNK_SIZE && taken % BLAKE3_CHUNK_SIZE == 0;
}

/* Any other chunk's last block waits, since its flags depend on what follows. */
static size_t held_size(uint64_t taken)
{
	return !taken || ends_in_closed_chunk(taken) ? 0 : (taken - 1) % BLAKE3_BLOCK_SIZE + 1;
}

static void init(struct hash_state *state)
{
	struct blake3_state *context = context_of(state);

	context->taken = 0;
	context->flags = 0;
	blake3_default_key(context->key);
}

static void init_params(struct hash_state *state, const struct hash_params *params)
{
	struct blake3_state *context = context_of(state);

	init(state);
	if (params->key.size) {
		memcpy(context->key, params->key.data, sizeof(context->key));
		context->flags = BLAKE3_KEYED;
	}
}

/* A run of the held block, which lies @at bytes into the message. */
static struct blake3_run run_from(const struct blake3_state *context, uint64_t at)
{
	bool starts = at % BLAKE3_CHUNK_SIZE == 0;

	return (struct blake3_run){ .chain = starts ? context->key : context->chain,
				    .first = context->held,
				    .last = context->held,
				    .chunk = at / BLAKE3_CHUNK_SIZE,
				    .count = 1,
				    .last_size = BLAKE3_BLOCK_SIZE,
				    .flags = context->flags | (starts ? BLAKE3_CHUNK_START : 0) };
}

/* Absorbs the message from @at to @stop, adding a node to @row for each chunk that it touches. */
static void hash_chunks(struct blake3_row *row, struct blake3_queue *queue,
			const struct blake3_state *context, const uint8_t *data, uint64_t at,
			uint64_t stop)
{
	while (at < stop) {
		size_t room = BLAKE3_CHUNK_SIZE - at % BLAKE3_CHUNK_SIZE;
		size_t size = MIN_OF(room, stop - at);
		struct blake3_run *run = blake3_enqueue(queue);

		*run = run_from(context, at);
		run->out = row->nodes[++row->count];
		if (at >= context->taken)
			run->first = run->last = data + (at - context->taken);
		if (size > BLAKE3_BLOCK_SIZE) {
			run->count = (uint16_t)(size / BLAKE3_BLOCK_SIZE);
			run->middle = data + (at + BLAKE3_BLOCK_SIZE - context->taken);
			run->last = run->middle + (size - 2 * BLAKE3_BLOCK_SIZE);
		}
		if (size == room)
			run->flags |= BLAKE3_CHUNK_END;
		at += size;
	}
	blake3_flush(queue);
}

/* Folds chunks into the subtrees, a level at a time. Another chunk follows, so none is the root. */
static void hash_parents(struct blake3_state *context, struct blake3_queue *queue,
			 struct blake3_row *row)
{
	for (size_t level = 0; row->count; level++) {
		size_t first = 1 - row->index % 2;
		size_t count = row->count + row->index % 2;

		if (row->index % 2)
			memcpy(row->nodes[0], context->subtrees[level], BLAKE3_CHAIN_SIZE);
		if (count % 2)
			memcpy(context->subtrees[level], row->nodes[row->count], BLAKE3_CHAIN_SIZE);
		row->index /= 2;
		row->count = count / 2;
		for (size_t i = 0; i < row->count; i++)
			blake3_parent(blake3_enqueue(queue), row->nodes[1 + i], context->key,
				      row->nodes[first + 2 * i], context->flags);
		blake3_flush(queue);
	}
}

static void absorb_slice(struct blake3_state *context, struct blake3_queue *queue,
			 const uint8_t *data, size_t size)
{
	size_t held = held_size(context->taken), kept = held_size(context->taken + size);
	uint64_t at = context->taken - held, stop = context->taken + size - kept;
	struct blake3_row row;

	row.count = 0;
	if (ends_in_closed_chunk(context->taken))
		memcpy(row.nodes[++row.count], context->chain, BLAKE3_CHAIN_SIZE);
	row.index = at / BLAKE3_CHUNK_SIZE - row.count;
	if (held || at == stop)
		memcpy(context->held + held, data, MIN_OF(size, BLAKE3_BLOCK_SIZE - held));
	if (at < stop) {
		hash_chunks(&row, queue, context, data, at, stop);
		if (stop % BLAKE3_CHUNK_SIZE || !kept)
			memcpy(context->chain, row.nodes[row.count--], BLAKE3_CHAIN_SIZE);
		memcpy(context->held, data + (size - kept), kept);
	}
	hash_parents(context, queue, &row);
	context->taken += size;
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	const size_t slice = SLICE_CHUNKS * BLAKE3_CHUNK_SIZE;
	struct blake3_state *context = context_of(state);
	struct blake3_queue queue;

	blake3_queue_init(&queue, state->kernel);
	while (size) {
		uint64_t start = context->taken - held_size(context->taken);
		size_t part =
			MIN_OF(size, slice - (context->taken - start) - start % BLAKE3_CHUNK_SIZE);

		absorb_slice(context, &queue, data, part);
		data += part;
		size -= part;
	}
}

static void final(uint8_t *digest, struct hash_state *state)
{
	const struct blake3_calls *calls = state->kernel->calls;
	struct blake3_state *context = context_of(state);
	size_t held = held_size(context->taken);
	uint64_t chunk = context->taken ? (context->taken - 1) / BLAKE3_CHUNK_SIZE : 0;
	bool pending = !ends_in_closed_chunk(context->taken);
	struct blake3_run run = run_from(context, context->taken - held);
	uint8_t output[2 * BLAKE3_CHAIN_SIZE];

	memset(context->held + held, 0, BLAKE3_BLOCK_SIZE - held);
	run.out = context->chain;
	run.last_size = (uint16_t)held;
	run.flags |= BLAKE3_CHUNK_END;
	/* Up the tree's right edge. Each run waits until it is known not to be the root. */
	for (; chunk; chunk &= chunk - 1) {
		if (pending)
			calls->hash_runs(&run, 1);
		memcpy(context->held, context->subtrees[__builtin_ctzll(chunk)], BLAKE3_CHAIN_SIZE);
		memcpy(context->held + BLAKE3_CHAIN_SIZE, context->chain, BLAKE3_CHAIN_SIZE);
		blake3_parent(&run, context->chain, context->key, context->held, context->flags);
		pending = true;
	}
	run.flags |= BLAKE3_ROOT;
	blake3_long_output(output, &run);
	memcpy(digest, output, state->digest_size);
}

static const struct blake3_calls portable = { blake3_runs_portable, BLAKE3_MAX_LANES };
#ifdef __x86_64__
static const struct blake3_calls avx2 = { blake3_runs_avx2, 8 };
static const struct blake3_calls avx512 = { blake3_runs_avx512, 16 };
#endif

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx512-x16", 16, CPU_AVX512 | CPU_AVX2, 2, .calls = &avx512 },
	{ "avx512", 1, CPU_AVX512 | CPU_AVX2, 1, .calls = &avx512 },
	{ "avx2-x8", 8, CPU_AVX2, 2, .calls = &avx2 },
	{ "avx2", 1, CPU_AVX2, 1, .calls = &avx2 },
#endif
	{ "portable", 1, 0, 1, .calls = &portable },
};

const struct vcs_hash blake3_algorithm = {
	.name = "blake3",
	.digest_size = BLAKE3_CHAIN_SIZE,
	.flags = HASH_OBJECT_FORMAT,
	.collision_bits = 128,
	.preimage_bits = 128, /* its designers claim no more for any goal */
	.limits = { .max_digest_size = 2 * BLAKE3_CHAIN_SIZE,
		    .min_key_size = BLAKE3_CHAIN_SIZE,
		    .max_key_size = BLAKE3_CHAIN_SIZE },
	.init = init,
	.init_params = init_params,
	.update = update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.batch = blake3_batch,
};
