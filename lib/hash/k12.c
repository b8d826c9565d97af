/*
 * KangarooTwelve: KT128 of RFC 9861, with no customisation string.
 *
 * The input is the message and a zero byte, the length of that empty string. Its first chunk goes
 * into the trunk (the RFC's final node). Each later chunk is a leaf, hashed by itself, whose digest
 * goes into the trunk. So chunks can share the lanes, be they of one message or of several.
 */

#include <string.h>

#include "lib/byteorder.h"
#include "lib/hash/cpu.h"
#include "lib/hash/k12_sponge.h"

#define CHUNK_SIZE ((size_t)8192)
#define DIGEST_SIZE 32

enum suffix {
	SUFFIX_NO_LEAVES = 0x07,
	SUFFIX_TRUNK = 0x06,
	SUFFIX_LEAF = 0x0b,
};

/* These bound the stack. Lanes run dry at the end of each group, so groups are not small. */
#define MAX_FEEDS 32
#define MAX_LONG_JOBS 8
#define MAX_SHORT_JOBS 256

struct tree {
	struct sponge trunk;
	struct sponge leaf; /* the one that is partly absorbed, if any */
	uint64_t taken;
	uint64_t leaf_count; /* in the trunk */
};

_Static_assert(sizeof(struct tree) <= HASH_STATE_SIZE, "the state must fit");

/* Chunks and parts of chunks that wait for the lanes, at most one for each sponge. */
struct k12_plan {
	const struct k12_calls *calls;
	size_t count;
	struct sponge_feed feeds[MAX_FEEDS];
	struct tree *owners[MAX_FEEDS]; /* where the feed ends a leaf, or else NULL */
	struct sponge leaves[MAX_FEEDS];
};

static void tree_init(struct tree *tree)
{
	sponge_init(&tree->trunk);
	tree->taken = 0;
	tree->leaf_count = 0;
}

static void add_to_trunk(struct tree *tree, const uint8_t *data, size_t size,
			 const struct k12_calls *calls)
{
	sponge_absorb((struct sponge_feed){ &tree->trunk, data, size, 0 }, calls->x1);
}

static void add_leaf(struct tree *tree, const struct sponge *leaf, const struct k12_calls *calls)
{
	static const uint8_t before_leaves[8] = { 0x03 };
	uint8_t digest[DIGEST_SIZE];

	if (!tree->leaf_count++)
		add_to_trunk(tree, before_leaves, sizeof(before_leaves), calls);
	keccak_squeeze(digest, sizeof(digest), leaf->chain);
	add_to_trunk(tree, digest, sizeof(digest), calls);
}

/* The count without leading zeros, the number of its bytes, and two bytes of ones. */
static void add_leaf_count(struct tree *tree, const struct k12_calls *calls)
{
	uint8_t size = (uint8_t)(8 - __builtin_clzll(tree->leaf_count) / 8);
	uint8_t ending[] = { [8] = size, 0xff, 0xff };

	store_be64(ending, tree->leaf_count);
	add_to_trunk(tree, ending + 8 - size, sizeof(ending) - 8 + size, calls);
}

static void plan_init(struct k12_plan *plan, const struct hash_kernel *kernel)
{
	plan->calls = kernel->calls;
	plan->count = 0;
}

static void plan_run(struct k12_plan *plan)
{
	sponge_absorb_many(plan->feeds, plan->count, plan->calls);
	for (size_t i = 0; i < plan->count; i++) {
		if (plan->owners[i])
			add_leaf(plan->owners[i], plan->feeds[i].sponge, plan->calls);
	}
	plan->count = 0;
}

static void plan_feed(struct k12_plan *plan, struct tree *tree, struct sponge_feed feed)
{
	plan->owners[plan->count] = feed.suffix == SUFFIX_LEAF ? tree : NULL;
	plan->feeds[plan->count++] = feed;
	if (plan->count == MAX_FEEDS)
		plan_run(plan);
}

/* The plan must run before the same tree is given more. */
static void plan_input(struct k12_plan *plan, struct tree *tree, const uint8_t *data, size_t size)
{
	while (size) {
		size_t offset = tree->taken % CHUNK_SIZE;
		size_t part = MIN_OF(size, CHUNK_SIZE - offset);
		struct sponge_feed feed = { &tree->leaf, data, part, 0 };

		if (tree->taken < CHUNK_SIZE) {
			feed.sponge = &tree->trunk;
		} else {
			/* A leaf that ends here moves out, so that the next can begin beside it. */
			if (offset + part == CHUNK_SIZE) {
				feed.sponge = &plan->leaves[plan->count];
				feed.suffix = SUFFIX_LEAF;
			}
			if (!offset)
				sponge_init(feed.sponge);
			else if (feed.suffix)
				*feed.sponge = tree->leaf;
		}
		plan_feed(plan, tree, feed);
		tree->taken += part;
		data += part;
		size -= part;
	}
}

/* Leaves each digest in its trunk. The trees take each step together, to share the lanes. */
static void close_trees(struct k12_plan *plan, struct tree *trees, size_t count)
{
	static const uint8_t no_customisation = 0;
	struct tree *end = trees + count;

	for (struct tree *tree = trees; tree < end; tree++)
		plan_input(plan, tree, &no_customisation, 1);
	plan_run(plan);

	for (struct tree *tree = trees; tree < end; tree++) {
		if (tree->taken > CHUNK_SIZE && tree->taken % CHUNK_SIZE)
			plan_feed(plan, tree,
				  (struct sponge_feed){ &tree->leaf, .suffix = SUFFIX_LEAF });
	}
	plan_run(plan);

	for (struct tree *tree = trees; tree < end; tree++) {
		struct sponge_feed feed = { &tree->trunk, .suffix = SUFFIX_NO_LEAVES };

		if (tree->leaf_count) {
			add_leaf_count(tree, plan->calls);
			feed.suffix = SUFFIX_TRUNK;
		}
		plan_feed(plan, tree, feed);
	}
	plan_run(plan);
}

static struct tree *tree_of(struct hash_state *state)
{
	return (struct tree *)state->opaque;
}

static void init(struct hash_state *state)
{
	tree_init(tree_of(state));
}

static void init_params(struct hash_state *state, const struct hash_params *params UNUSED)
{
	init(state);
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	struct k12_plan plan;

	plan_init(&plan, state->kernel);
	plan_input(&plan, tree_of(state), data, size);
	plan_run(&plan);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	struct k12_plan plan;

	plan_init(&plan, state->kernel);
	close_trees(&plan, tree_of(state), 1);
	keccak_squeeze(digest, state->digest_size, tree_of(state)->trunk.chain);
}

static size_t pad(uint8_t *tail, size_t size, uint64_t total UNUSED, void *chain UNUSED)
{
	tail[size] = 0;
	return keccak_pad(tail, size + 1, K12_RATE, SUFFIX_NO_LEAVES);
}

static const struct block_hash block_hash = { K12_RATE, keccak_start, pad, keccak_finish };

/* A message without leaves is a plain sponge, which the common scheduler can take. */
static const struct vcs_hash without_leaves = {
	.digest_size = DIGEST_SIZE,
	.init = init,
	.update = update,
	.final = final,
	.blocks = &block_hash,
};

static bool has_leaves(const struct hash_job *job)
{
	return job->prefix_size + job->size >= CHUNK_SIZE;
}

/* Copies up to @room jobs of one kind from *@next on, and returns their count. */
static size_t gather(struct hash_job *group, size_t room, const struct hash_job *jobs, size_t count,
		     size_t *next, bool with_leaves)
{
	size_t size = 0;

	for (; *next < count && size < room; ++*next) {
		if (has_leaves(&jobs[*next]) == with_leaves)
			group[size++] = jobs[*next];
	}
	return size;
}

static void hash_trees(const struct hash_kernel *kernel, const struct hash_job *jobs, size_t count)
{
	struct tree trees[MAX_LONG_JOBS];
	struct k12_plan plan;

	plan_init(&plan, kernel);
	for (size_t i = 0; i < count; i++) {
		tree_init(&trees[i]);
		add_to_trunk(&trees[i], jobs[i].prefix, jobs[i].prefix_size, plan.calls);
		trees[i].taken = jobs[i].prefix_size;
		plan_input(&plan, &trees[i], jobs[i].data, jobs[i].size);
	}
	plan_run(&plan);
	close_trees(&plan, trees, count);
	for (size_t i = 0; i < count; i++)
		keccak_squeeze(jobs[i].digest, DIGEST_SIZE, trees[i].trunk.chain);
}

static void batch(const struct vcs_hash *algorithm UNUSED, const struct hash_kernel *kernel,
		  const struct hash_job *jobs, size_t count)
{
	struct hash_job group[MAX_SHORT_JOBS];
	size_t size;

	for (size_t next = 0; (size = gather(group, MAX_SHORT_JOBS, jobs, count, &next, false));)
		hash_batch_with(&without_leaves, kernel, group, size);
	for (size_t next = 0; (size = gather(group, MAX_LONG_JOBS, jobs, count, &next, true));)
		hash_trees(kernel, group, size);
}

#ifdef __x86_64__
static const struct k12_calls avx512 = { k12_compress_bmi, k12_compress_avx2, k12_compress_avx512 };
static const struct k12_calls avx2 = { k12_compress_bmi, k12_compress_avx2, NULL };
#endif
static const struct k12_calls portable = { k12_compress_portable, NULL, NULL };

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx512-x8", 8, CPU_AVX512 | CPU_AVX2, 5, .compress = k12_compress_avx512,
	  .calls = &avx512 },
	/* Too few messages for eight lanes may still have leaves enough. */
	{ "avx512-x4", 4, CPU_AVX512 | CPU_AVX2, 2, .compress = k12_compress_avx2,
	  .calls = &avx512 },
	{ "avx512", 1, CPU_AVX512 | CPU_AVX2, 1, .compress = k12_compress_bmi, .calls = &avx512 },
	{ "avx2-x4", 4, CPU_AVX2, 2, .compress = k12_compress_avx2, .calls = &avx2 },
	{ "avx2", 1, CPU_AVX2, 1, .compress = k12_compress_bmi, .calls = &avx2 },
#endif
	{ "portable", 1, 0, 1, .compress = k12_compress_portable, .calls = &portable },
};

const struct vcs_hash k12_algorithm = {
	.name = "k12",
	.aliases = { "KangarooTwelve", "KT128" },
	.digest_size = DIGEST_SIZE,
	.flags = HASH_OBJECT_FORMAT,
	.collision_bits = 128,
	.preimage_bits = 128,
	.limits = { .max_digest_size = HASH_MAX_DIGEST_SIZE },
	.init = init,
	.init_params = init_params,
	.update = update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.blocks = &block_hash,
	.batch = batch,
};
