#ifndef LIB_HASH_BLAKE2_H
#define LIB_HASH_BLAKE2_H

/* What the BLAKE2 family shares (RFC 7693, and the BLAKE2 paper for trees). */

#include "lib/byteorder.h"
#include "lib/hash/blocks.h"

#define BLAKE2B_BLOCK_SIZE ((size_t)128)
#define BLAKE2S_BLOCK_SIZE ((size_t)64)
#define BLAKE2_BLOCK_WORDS 16

/* The words of a chain: 64 bits each in BLAKE2b, 32 in BLAKE2s. */
enum {
	BLAKE2_HASH_WORDS = 8,
	/* Two words: the length of the message up to the end of the block that comes next. */
	BLAKE2_COUNTER = 8,
	BLAKE2_LAST_BLOCK = 10,
	BLAKE2_LAST_NODE = 11,
	BLAKE2_CHAIN_WORDS = 12,
};

struct blake2_chain {
	/* Little-endian, so that only kernels need two types of word, and a digest is a prefix. */
	_Alignas(16) uint8_t words[BLAKE2_CHAIN_WORDS * sizeof(uint64_t)];
	/* Given narrower types, gcc copies with string instructions that are slow to start. */
	size_t word_size;
	size_t digest_size;
	bool last_node;
};

/* BLAKE2s takes the upper half of each word. */
static const uint64_t blake2_iv[BLAKE2_HASH_WORDS] = {
	0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
	0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

/* The order in which each round takes the words of a block. */
static const uint8_t blake2_order[10][BLAKE2_BLOCK_WORDS] = {
	{ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 },
	{ 14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3 },
	{ 11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4 },
	{ 7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8 },
	{ 9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13 },
	{ 2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9 },
	{ 12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11 },
	{ 13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10 },
	{ 6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5 },
	{ 10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0 },
};

/* @params has a digest size. Its key is counted, but is the caller's to absorb. */
void blake2_start(struct blake2_chain *chain, size_t word_size, const struct hash_params *params);
/* Marks the block that comes next as the last of a message of @total bytes. */
void blake2_mark_end(struct blake2_chain *chain, uint64_t total);

/* BLAKE2b and BLAKE2s. */
extern const struct block_hash blake2b_blocks, blake2s_blocks;
void blake2_init_params(struct hash_state *state, const struct hash_params *params);

#ifdef __x86_64__
#define BLAKE2B_KERNEL_COUNT 4
#else
#define BLAKE2B_KERNEL_COUNT 1
#endif
extern const struct hash_kernel blake2b_kernels[BLAKE2B_KERNEL_COUNT];

#define BLAKE2B_LIMITS                                                          \
	{                                                                       \
		.max_digest_size = 64, .max_key_size = 64, .max_salt_size = 16, \
		.max_node_offset = UINT64_MAX                                   \
	}

/* A hash_compress_fn whose blocks lie @stride bytes apart. */
typedef void blake2_strided_fn(void *const chains[], const uint8_t *const blocks[], size_t count,
			       size_t stride);

/* BLAKE2bp and BLAKE2sp: the calls of each of their kernels. */
struct blake2_parallel {
	size_t word_size;
	hash_compress_fn *one;
	blake2_strided_fn *wide; /* a lane for each leaf; may be NULL */
};

void blake2_parallel_init(struct hash_state *state);
void blake2_parallel_init_params(struct hash_state *state, const struct hash_params *params);
void blake2_parallel_update(struct hash_state *state, const uint8_t *data, size_t size);
void blake2_parallel_final(uint8_t *digest, struct hash_state *state);
void blake2_parallel_batch(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
			   const struct hash_job *jobs, size_t count);

hash_compress_fn blake2b_compress_portable, blake2b_compress_avx2, blake2b_compress_avx2_x4;
hash_compress_fn blake2s_compress_portable, blake2s_compress_avx2, blake2s_compress_avx2_x8;
hash_compress_fn blake2b_compress_avx512_x8, blake2s_compress_avx512_x16;
blake2_strided_fn blake2b_strided_avx2_x4, blake2s_strided_avx2_x8;

#endif
