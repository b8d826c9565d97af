/*
 * BLAKE3 over many messages. A window of them is hashed a level at a time, first all their chunks
 * and then all their parents, so that even messages of one chunk fill the lanes.
 */

#include <string.h>

#include "lib/hash/blake3.h"

#define CHUNK_BLOCKS (BLAKE3_CHUNK_SIZE / BLAKE3_BLOCK_SIZE)
#define WINDOW_MESSAGES 64 /* a set of them is one word */
#define WINDOW_CHUNKS 512
#define STREAM_CHUNKS 128 /* a longer message fills the lanes by itself */

struct message {
	/* Copies of the blocks that cannot be read where they lie. */
	uint8_t first[BLAKE3_BLOCK_SIZE];
	uint8_t last[BLAKE3_BLOCK_SIZE];
	const struct hash_job *job;
	size_t size;
	uint8_t (*nodes)[BLAKE3_CHAIN_SIZE];
	size_t node_count; /* on the level that the window has reached */
};

struct window {
	struct blake3_queue queue;
	uint8_t key[BLAKE3_CHAIN_SIZE];
	size_t message_count, node_count;
	uint64_t ending_in[CHUNK_BLOCKS]; /* the messages whose last chunk has 1, 2... blocks */
	uint64_t trees;			  /* those that still have parents to hash */
	struct message messages[WINDOW_MESSAGES];
	uint8_t nodes[WINDOW_CHUNKS][BLAKE3_CHAIN_SIZE];
};

/* An empty message still has one chunk, of one block. */
static size_t last_index(size_t size, size_t unit)
{
	return size ? (size - 1) / unit : 0;
}

/* The block @at bytes into the message, in place or else as a padded copy in @spare. */
static const uint8_t *block_at(uint8_t *spare, const struct message *message, size_t at)
{
	const struct hash_job *job = message->job;
	size_t size = MIN_OF(message->size - at, BLAKE3_BLOCK_SIZE);
	size_t prefix_size = at ? 0 : job->prefix_size;

	if (!prefix_size && size == BLAKE3_BLOCK_SIZE)
		return job->data + (at - job->prefix_size);
	memset(spare, 0, BLAKE3_BLOCK_SIZE);
	if (prefix_size)
		memcpy(spare, job->prefix, prefix_size);
	if (size > prefix_size)
		memcpy(spare + prefix_size, job->data + (at + prefix_size - job->prefix_size),
		       size - prefix_size);
	return spare;
}

static void enqueue_chunk(struct window *window, struct message *message, size_t chunk)
{
	const struct hash_job *job = message->job;
	size_t at = chunk * BLAKE3_CHUNK_SIZE;
	size_t size = MIN_OF(message->size - at, BLAKE3_CHUNK_SIZE);
	size_t last = last_index(size, BLAKE3_BLOCK_SIZE);
	bool is_root = message->node_count == 1;
	struct blake3_run *run = blake3_enqueue(&window->queue);

	*run = (struct blake3_run){
		.out = is_root ? job->digest : message->nodes[chunk],
		.chain = window->key,
		.last = block_at(message->last, message, at + last * BLAKE3_BLOCK_SIZE),
		.chunk = chunk,
		.count = (uint16_t)(last + 1),
		.last_size = (uint16_t)(size - last * BLAKE3_BLOCK_SIZE),
		.flags = BLAKE3_CHUNK_START | BLAKE3_CHUNK_END | (is_root ? BLAKE3_ROOT : 0),
	};
	if (last) {
		run->first = block_at(message->first, message, at);
		run->middle = job->data + (at + BLAKE3_BLOCK_SIZE - job->prefix_size);
	}
}

/* Starts on the message's full chunks. Its last waits for others of the same length. */
static void add_message(struct window *window, const struct hash_job *job, size_t chunks)
{
	uint64_t bit = (uint64_t)1 << window->message_count;
	struct message *message = &window->messages[window->message_count++];

	message->job = job;
	message->size = job->prefix_size + job->size;
	message->nodes = window->nodes + window->node_count;
	message->node_count = chunks;
	window->node_count += chunks;
	window->ending_in[last_index(message->size, BLAKE3_BLOCK_SIZE) % CHUNK_BLOCKS] |= bit;
	if (chunks > 1)
		window->trees |= bit;
	for (size_t chunk = 0; chunk + 1 < chunks; chunk++)
		enqueue_chunk(window, message, chunk);
}

static void hash_last_chunks(struct window *window)
{
	for (size_t i = CHUNK_BLOCKS; i--;) {
		for (uint64_t *set = &window->ending_in[i]; *set; *set &= *set - 1) {
			struct message *message = &window->messages[__builtin_ctzll(*set)];

			enqueue_chunk(window, message, message->node_count - 1);
		}
	}
	blake3_flush(&window->queue);
}

static void enqueue_parents(struct window *window, const struct message *message)
{
	bool is_root = message->node_count == 2;

	for (size_t i = 0; i < message->node_count / 2; i++)
		blake3_parent(blake3_enqueue(&window->queue),
			      is_root ? message->job->digest : message->nodes[i], window->key,
			      message->nodes[2 * i], is_root ? BLAKE3_ROOT : 0);
}

static void hash_level(struct window *window)
{
	for (uint64_t set = window->trees; set; set &= set - 1)
		enqueue_parents(window, &window->messages[__builtin_ctzll(set)]);
	blake3_flush(&window->queue);

	for (uint64_t set = window->trees; set; set &= set - 1) {
		struct message *message = &window->messages[__builtin_ctzll(set)];
		size_t count = message->node_count;

		/* A node without a sibling moves up as it is. */
		if (count % 2)
			memcpy(message->nodes[count / 2], message->nodes[count - 1],
			       BLAKE3_CHAIN_SIZE);
		message->node_count = (count + 1) / 2;
		if (count == 2)
			window->trees ^= set & -set;
	}
}

static void drain(struct window *window)
{
	hash_last_chunks(window);
	while (window->trees)
		hash_level(window);
	window->message_count = window->node_count = 0;
}

static void hash_as_stream(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			   const struct hash_job *job)
{
	struct hash_state state;

	hash_init_with(&state, algorithm, kernel);
	hash_update(&state, job->prefix, job->prefix_size);
	hash_update(&state, job->data, job->size);
	hash_final(job->digest, &state);
}

void blake3_batch(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		  const struct hash_job *jobs, size_t count)
{
	struct window window;

	memset(&window, 0, offsetof(struct window, messages));
	blake3_queue_init(&window.queue, kernel);
	blake3_default_key(window.key);
	for (const struct hash_job *job = jobs; count--; job++) {
		size_t chunks = last_index(job->prefix_size + job->size, BLAKE3_CHUNK_SIZE) + 1;

		if (chunks > STREAM_CHUNKS) {
			hash_as_stream(algorithm, kernel, job);
			continue;
		}
		if (window.message_count == WINDOW_MESSAGES ||
		    window.node_count + chunks > WINDOW_CHUNKS)
			drain(&window);
		add_message(&window, job, chunks);
	}
	drain(&window);
}
