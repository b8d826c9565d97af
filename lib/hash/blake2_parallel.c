/*
 * BLAKE2bp and BLAKE2sp. A message is cut into stripes that hold one block for each leaf, and a
 * root hashes the leaves' digests. libb2's versions start threads, and go wrong if denied them.
 */

#include "lib/hash/blake2.h"

/* Both are the same for four leaves of BLAKE2b as for eight of BLAKE2s. */
#define STRIPE_SIZE ((size_t)512)
#define ROOT_INPUT_SIZE ((size_t)256)
#define MAX_LEAVES 8

struct blake2p_state {
	struct blake2_chain leaves[MAX_LEAVES];
	struct blake2_chain root;
	uint8_t staged[2 * STRIPE_SIZE];
	size_t staged_size;
	uint64_t absorbed; /* bytes, by each leaf */
	const struct blake2_parallel *calls;
	size_t block_size;
	size_t leaf_count;
};

_Static_assert(sizeof(struct blake2p_state) <= HASH_STATE_SIZE, "the state must fit");

/* Advances as many chains as there are leaves. Their first blocks lie @spacing bytes apart. */
static void compress_all(const struct blake2p_state *context, struct blake2_chain *chains,
			 const uint8_t *data, size_t spacing, size_t count, size_t stride)
{
	const uint8_t *blocks[MAX_LEAVES];
	void *pointers[MAX_LEAVES];

	for (size_t i = 0; i < context->leaf_count; i++) {
		pointers[i] = &chains[i];
		blocks[i] = data + i * spacing;
	}
	if (context->calls->wide) {
		context->calls->wide(pointers, blocks, count, stride);
		return;
	}
	for (size_t n = 0; n < count; n++) {
		for (size_t i = 0; i < context->leaf_count; i++) {
			const uint8_t *block = data + i * spacing + n * stride;
			void *chain = &chains[i];

			context->calls->one(&chain, &block, 1);
		}
	}
}

static void absorb_stripes(struct blake2p_state *context, const uint8_t *stripes, size_t count)
{
	compress_all(context, context->leaves, stripes, context->block_size, count, STRIPE_SIZE);
	context->absorbed += count * context->block_size;
}

static void start(struct blake2p_state *context, const struct hash_kernel *kernel,
		  size_t digest_size, struct span key)
{
	const struct blake2_parallel *calls = kernel->calls;
	struct hash_tree tree = { .depth = 2,
				  .inner_size = (uint8_t)(BLAKE2_HASH_WORDS * calls->word_size) };
	struct hash_params params = { .digest_size = digest_size, .key = key, .tree = &tree };

	context->calls = calls;
	context->block_size = BLAKE2_BLOCK_WORDS * calls->word_size;
	context->leaf_count = STRIPE_SIZE / context->block_size;
	context->absorbed = 0;
	context->staged_size = 0;

	tree.fanout = (uint8_t)context->leaf_count;
	for (; tree.node_offset < context->leaf_count; tree.node_offset++) {
		tree.last_node = tree.node_offset == context->leaf_count - 1;
		blake2_start(&context->leaves[tree.node_offset], calls->word_size, &params);
	}
	tree.node_offset = 0;
	tree.node_depth = 1;
	blake2_start(&context->root, calls->word_size, &params);

	/* Each leaf begins with the key; the root knows only its size. */
	if (key.size) {
		memset(context->staged, 0, STRIPE_SIZE);
		for (; context->staged_size < STRIPE_SIZE;
		     context->staged_size += context->block_size)
			memcpy(context->staged + context->staged_size, key.data, key.size);
	}
}

static void update(struct blake2p_state *context, const uint8_t *data, size_t size)
{
	/* A stripe waits until more than this follows it: till then it may end some leaf. */
	size_t margin = STRIPE_SIZE - context->block_size;

	while (context->staged_size + size > STRIPE_SIZE + margin) {
		size_t taken = 0;

		if (!context->staged_size) {
			size_t count = (size - margin - 1) / STRIPE_SIZE;

			absorb_stripes(context, data, count);
			taken = count * STRIPE_SIZE;
		} else {
			if (context->staged_size < STRIPE_SIZE) {
				taken = STRIPE_SIZE - context->staged_size;
				memcpy(context->staged + context->staged_size, data, taken);
			}
			absorb_stripes(context, context->staged, 1);
			context->staged_size = context->staged_size + taken - STRIPE_SIZE;
			memcpy(context->staged, context->staged + STRIPE_SIZE,
			       context->staged_size);
		}
		data += taken;
		size -= taken;
	}
	if (size)
		memcpy(context->staged + context->staged_size, data, size);
	context->staged_size += size;
}

/* Absorbs a staged stripe, which is the last for the leaves from @first up to @end. */
static void end_leaves(uint8_t *root_input, struct blake2p_state *context, size_t stripe,
		       size_t first, size_t end)
{
	size_t block_size = context->block_size;
	size_t inner_size = block_size / 2;

	for (size_t i = first; i < end; i++) {
		size_t before = MIN_OF(stripe * STRIPE_SIZE + i * block_size, context->staged_size);

		blake2_mark_end(&context->leaves[i],
				context->absorbed +
					MIN_OF(context->staged_size - before, block_size));
	}
	absorb_stripes(context, context->staged + stripe * STRIPE_SIZE, 1);
	for (size_t i = first; i < end; i++)
		memcpy(root_input + i * inner_size, context->leaves[i].words, inner_size);
}

static void finish_leaves(uint8_t root_input[ROOT_INPUT_SIZE], struct blake2p_state *context)
{
	size_t size = context->staged_size;
	/* How many leaves have a block in the second stripe. */
	size_t longer = size > STRIPE_SIZE ? (size - STRIPE_SIZE - 1) / context->block_size + 1 : 0;

	memset(context->staged + size, 0, (longer ? 2 : 1) * STRIPE_SIZE - size);
	end_leaves(root_input, context, 0, longer, context->leaf_count);
	if (longer)
		end_leaves(root_input, context, 1, 0, longer);
}

static void finish_root(uint8_t *digest, const struct blake2p_state *context, const uint8_t *input)
{
	const uint8_t *last = input + ROOT_INPUT_SIZE - context->block_size;
	struct blake2_chain root = context->root;
	void *chain = &root;

	context->calls->one(&chain, &input, ROOT_INPUT_SIZE / context->block_size - 1);
	blake2_mark_end(&root, ROOT_INPUT_SIZE);
	context->calls->one(&chain, &last, 1);
	memcpy(digest, root.words, root.digest_size);
}

void blake2_parallel_init(struct hash_state *state)
{
	blake2_parallel_init_params(state, &(struct hash_params){ 0 });
}

void blake2_parallel_init_params(struct hash_state *state, const struct hash_params *params)
{
	start((struct blake2p_state *)state->opaque, state->kernel, state->digest_size,
	      params->key);
}

void blake2_parallel_update(struct hash_state *state, const uint8_t *data, size_t size)
{
	update((struct blake2p_state *)state->opaque, data, size);
}

void blake2_parallel_final(uint8_t *digest, struct hash_state *state)
{
	struct blake2p_state *context = (struct blake2p_state *)state->opaque;
	uint8_t root_input[ROOT_INPUT_SIZE];

	finish_leaves(root_input, context);
	finish_root(digest, context, root_input);
}

/* As many roots as a message has leaves, a lane for each. */
static void finish_roots(const struct hash_job *jobs, const struct blake2p_state *context,
			 const uint8_t *inputs)
{
	size_t block_size = context->block_size;
	size_t last = ROOT_INPUT_SIZE - block_size;
	struct blake2_chain roots[MAX_LEAVES];

	for (size_t i = 0; i < context->leaf_count; i++)
		roots[i] = context->root;
	compress_all(context, roots, inputs, ROOT_INPUT_SIZE, last / block_size, block_size);
	for (size_t i = 0; i < context->leaf_count; i++)
		blake2_mark_end(&roots[i], ROOT_INPUT_SIZE);
	compress_all(context, roots, inputs + last, ROOT_INPUT_SIZE, 1, block_size);
	for (size_t i = 0; i < context->leaf_count; i++)
		memcpy(jobs[i].digest, roots[i].words, roots[i].digest_size);
}

/* Roots are most of the work for small messages, so those of several are hashed together. */
void blake2_parallel_batch(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			   const struct hash_job *jobs, size_t count)
{
	uint8_t root_inputs[MAX_LEAVES * ROOT_INPUT_SIZE];
	struct blake2_chain fresh_leaves[MAX_LEAVES];
	struct blake2p_state context;
	size_t waiting = 0;

	start(&context, kernel, algorithm->digest_size, (struct span){ 0 });
	memcpy(fresh_leaves, context.leaves, context.leaf_count * sizeof(fresh_leaves[0]));
	for (size_t i = 0; i < count; i++) {
		memcpy(context.leaves, fresh_leaves, context.leaf_count * sizeof(fresh_leaves[0]));
		context.absorbed = 0;
		context.staged_size = 0;
		update(&context, jobs[i].prefix, jobs[i].prefix_size);
		update(&context, jobs[i].data, jobs[i].size);
		finish_leaves(root_inputs + waiting * ROOT_INPUT_SIZE, &context);
		if (++waiting == context.leaf_count) {
			finish_roots(&jobs[i + 1 - waiting], &context, root_inputs);
			waiting = 0;
		}
	}
	for (size_t i = 0; i < waiting; i++)
		finish_root(jobs[count - waiting + i].digest, &context,
			    root_inputs + i * ROOT_INPUT_SIZE);
}
