/* BLAKE2's parameter block and padding, for either size of word. */

#include "lib/hash/blake2.h"
#include "lib/hash/simd/kernels.h"

_Static_assert(sizeof(struct blake2_chain) <= HASH_MAX_CHAIN_SIZE, "the chain must fit");

static void xor_bytes(uint8_t *to, struct span from)
{
	for (size_t i = 0; i < from.size; i++)
		to[i] ^= (uint8_t)from.data[i];
}

static void xor_le64(uint8_t *to, uint64_t value)
{
	store_le64(to, load_le64(to) ^ value);
}

/* Inline, so that the word size is a constant where a batch starts its messages. */
static ALWAYS_INLINE void start_plain(struct blake2_chain *chain, size_t word_size,
				      size_t digest_size)
{
	const uint64_t fanout_and_depth = 0x01010000;

	chain->word_size = word_size;
	chain->digest_size = digest_size;
	chain->last_node = false;
	memset(chain->words + BLAKE2_COUNTER * word_size, 0,
	       (BLAKE2_CHAIN_WORDS - BLAKE2_COUNTER) * word_size);
	UNROLLED
	for (size_t i = 0; i < BLAKE2_HASH_WORDS; i++) {
		if (word_size == sizeof(uint64_t))
			store_le64(chain->words + i * word_size, blake2_iv[i]);
		else
			store_le32(chain->words + i * word_size, (uint32_t)(blake2_iv[i] >> 32));
	}
	xor_le64(chain->words, fanout_and_depth | digest_size);
	store_le64(chain->words + BLAKE2_COUNTER * word_size, BLAKE2_BLOCK_WORDS * word_size);
}

static void add_tree(struct blake2_chain *chain, const struct hash_tree *tree)
{
	/* After the node offset, which has 64 bits in BLAKE2b and 48 in BLAKE2s. */
	uint8_t *node = chain->words + (chain->word_size == sizeof(uint64_t) ? 16 : 14);

	/* Each of these two replaces the 1 of a plain hash. */
	chain->words[2] ^= tree->fanout ^ 1;
	chain->words[3] ^= tree->depth ^ 1;
	xor_le64(chain->words, (uint64_t)tree->leaf_size << 32);
	xor_le64(chain->words + 8, tree->node_offset);
	node[0] ^= tree->node_depth;
	node[1] ^= tree->inner_size;
	chain->last_node = tree->last_node;
}

void blake2_start(struct blake2_chain *chain, size_t word_size, const struct hash_params *params)
{
	start_plain(chain, word_size, params->digest_size);
	chain->words[1] ^= (uint8_t)params->key.size;
	if (params->tree)
		add_tree(chain, params->tree);
	xor_bytes(chain->words + 4 * word_size, params->salt);
	xor_bytes(chain->words + 6 * word_size, params->personal);
}

static void raise_flag(struct blake2_chain *chain, size_t word)
{
	uint8_t *flag = chain->words + word * chain->word_size;

	/* The two stores coincide in BLAKE2s. */
	store_le32(flag, UINT32_MAX);
	store_le32(flag + chain->word_size - sizeof(uint32_t), UINT32_MAX);
}

void blake2_mark_end(struct blake2_chain *chain, uint64_t total)
{
	store_le64(chain->words + BLAKE2_COUNTER * chain->word_size, total);
	raise_flag(chain, BLAKE2_LAST_BLOCK);
	if (chain->last_node)
		raise_flag(chain, BLAKE2_LAST_NODE);
}

static void start_b(void *chain, const struct vcs_hash *algorithm)
{
	start_plain(chain, sizeof(uint64_t), algorithm->digest_size);
}

static void start_s(void *chain, const struct vcs_hash *algorithm)
{
	start_plain(chain, sizeof(uint32_t), algorithm->digest_size);
}

static size_t pad(uint8_t *tail, size_t size, uint64_t total, void *opaque)
{
	struct blake2_chain *chain = opaque;

	memset(tail + size, 0, BLAKE2_BLOCK_WORDS * chain->word_size - size);
	blake2_mark_end(chain, total);
	return 1;
}

static void finish(uint8_t *digest, void *opaque, const struct vcs_hash *algorithm UNUSED,
		   const struct hash_kernel *kernel UNUSED)
{
	const struct blake2_chain *chain = opaque;

	memcpy(digest, chain->words, chain->digest_size);
}

const struct block_hash blake2b_blocks = { BLAKE2B_BLOCK_SIZE, start_b, pad, finish };
const struct block_hash blake2s_blocks = { BLAKE2S_BLOCK_SIZE, start_s, pad, finish };

void blake2_init_params(struct hash_state *state, const struct hash_params *params)
{
	size_t block_size = state->algorithm->blocks->block_size;
	uint8_t key_block[BLAKE2B_BLOCK_SIZE] = { 0 };
	struct hash_params sized = *params;

	sized.digest_size = state->digest_size;
	block_hash_init(state);
	blake2_start(block_hash_chain(state), block_size / BLAKE2_BLOCK_WORDS, &sized);
	if (params->key.size) {
		memcpy(key_block, params->key.data, params->key.size);
		block_hash_update(state, key_block, block_size);
	}
}
