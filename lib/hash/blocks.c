#include "lib/hash/blocks.h"

#include <string.h>

struct block_state {
	struct block_stream stream;
	size_t staged_size;
};

_Static_assert(sizeof(struct block_state) <= HASH_STATE_SIZE, "the state must fit");

static struct block_state *context_of(struct hash_state *state)
{
	return (struct block_state *)state->opaque;
}

static void compress(struct hash_state *state, const uint8_t *blocks, size_t count)
{
	void *chain = context_of(state)->stream.chain;

	if (count)
		state->kernel->compress(&chain, &blocks, count);
}

void block_hash_init(struct hash_state *state)
{
	struct block_state *context = context_of(state);

	context->stream.taken = 0;
	context->staged_size = 0;
	state->algorithm->blocks->start(context->stream.chain, state->algorithm);
}

void *block_hash_chain(struct hash_state *state)
{
	return context_of(state)->stream.chain;
}

void block_hash_update(struct hash_state *state, const uint8_t *data, size_t size)
{
	struct block_state *context = context_of(state);
	uint8_t *staged = context->stream.staged;
	size_t block_size = state->algorithm->blocks->block_size;
	size_t room = block_size - context->staged_size;
	size_t count;

	context->stream.taken += size;
	if (size <= room) {
		memcpy(staged + context->staged_size, data, size);
		context->staged_size += size;
		return;
	}
	if (context->staged_size) {
		memcpy(staged + context->staged_size, data, room);
		compress(state, staged, 1);
		data += room;
		size -= room;
	}
	/* The last block waits even if it is whole: it may be the message's last. */
	count = blocks_before_last(size, block_size);
	compress(state, data, count);
	context->staged_size = size - count * block_size;
	memcpy(staged, data + count * block_size, context->staged_size);
}

void block_hash_final(uint8_t *digest, struct hash_state *state)
{
	const struct block_hash *blocks = state->algorithm->blocks;
	struct block_state *context = context_of(state);
	struct block_stream *stream = &context->stream;

	if (state->kernel->close) {
		struct hash_ending ending = { stream->chain, stream->staged, context->staged_size,
					      digest };

		state->kernel->close(&ending, 1, state->digest_size);
		return;
	}
	compress(state, stream->staged,
		 blocks->pad(stream->staged, context->staged_size, stream->taken, stream->chain));
	blocks->finish(digest, stream->chain, state->algorithm, state->kernel);
}

void block_hash_buffer(uint8_t *digest, const struct vcs_hash *algorithm,
		       const struct hash_kernel *kernel, const uint8_t *data, size_t size)
{
	_Alignas(CACHE_LINE) uint8_t storage[HASH_MAX_CHAIN_SIZE];
	void *chain = storage;
	size_t block_size = algorithm->blocks->block_size;
	struct hash_ending ending = { chain, data, size, digest };

	algorithm->blocks->start(chain, algorithm);
	if (size > block_size) {
		size_t count = blocks_before_last(size, block_size);

		ending.tail += count * block_size;
		ending.size -= count * block_size;
		kernel->compress(&chain, &data, count);
	}
	kernel->close(&ending, 1, algorithm->digest_size);
}
