#ifndef LIB_HASH_HIGHWAYHASH_H
#define LIB_HASH_HIGHWAYHASH_H

/* What HighwayHash's three widths and their kernels share. */

#include "lib/byteorder.h"
#include "lib/hash/blocks.h"

#define HIGHWAY_PACKET_SIZE ((size_t)32)
#define HIGHWAY_KEY_SIZE 32

/* The zipper merge: where each byte of a 128-bit half comes from. */
#define HIGHWAY_ZIPPER 3, 12, 2, 5, 14, 1, 15, 0, 11, 4, 10, 13, 9, 6, 8, 7

struct highway_chain {
	uint64_t v0[4];
	uint64_t v1[4];
	uint64_t mul0[4];
	uint64_t mul1[4];
};

/* 4, 6 or 10 for a digest of 8, 16 or 32 bytes. */
static inline unsigned highway_closing_rounds(size_t digest_size)
{
	return 2 + (unsigned)digest_size / 4;
}

/*
 * A last packet of 1 to 31 bytes keeps its whole 32-bit words where they are. Its odd bytes make
 * one more word, which this returns, and the rest is zeros.
 */
static inline uint32_t highway_odd_word(const uint8_t *tail, size_t size)
{
	size_t odd = size % 4;
	size_t first = size - MAX_OF(odd, 1);
	uint32_t spread = tail[first] | tail[first + odd / 2] << 8 | tail[size - 1] << 16;

	if (size >= 16)
		return load_le32(tail + size - 4);
	return odd ? spread : 0;
}

/* Where that word goes, counted in words. */
static inline size_t highway_odd_place(size_t size)
{
	return size >= 16 ? 7 : 4;
}

#if defined(__x86_64__)
#define HIGHWAY_KERNEL_COUNT 5
#elif defined(__aarch64__)
#define HIGHWAY_KERNEL_COUNT 2
#else
#define HIGHWAY_KERNEL_COUNT 1
#endif

extern const struct hash_kernel highwayhash_kernels[HIGHWAY_KERNEL_COUNT];
extern const struct block_hash highwayhash_blocks;
void highwayhash_init_params(struct hash_state *state, const struct hash_params *params);

/* The fields of struct vcs_hash that every width has in common. */
#define HIGHWAY_FAMILY                                                                          \
	.limits = { .min_key_size = HIGHWAY_KEY_SIZE, .max_key_size = HIGHWAY_KEY_SIZE },       \
	.init = block_hash_init, .init_params = highwayhash_init_params,                        \
	.update = block_hash_update, .final = block_hash_final, .kernels = highwayhash_kernels, \
	.kernel_count = HIGHWAY_KERNEL_COUNT, .blocks = &highwayhash_blocks

/* The kernels in simd/. */
hash_compress_fn highwayhash_compress_avx2, highwayhash_compress_avx2_x2,
	highwayhash_compress_avx2_x3;
hash_close_fn highwayhash_close_avx2;
hash_compress_fn highwayhash_compress_sse41, highwayhash_compress_neon;
hash_stir_fn highwayhash_stir_sse41, highwayhash_stir_neon;

#endif
