#ifndef LIB_HASH_HIGHWAYHASH_H
#define LIB_HASH_HIGHWAYHASH_H

/* What HighwayHash's kernels share. */

#include <stddef.h>

#include "lib/hash/hash.h"
#include <stdint.h>

#define HIGHWAY_PACKET_SIZE ((size_t)32)

/* The zipper merge: where each byte of a 128-bit half comes from. */
#define HIGHWAY_ZIPPER 3, 12, 2, 5, 14, 1, 15, 0, 11, 4, 10, 13, 9, 6, 8, 7

struct highway_chain {
	uint64_t v0[4];
	uint64_t v1[4];
	uint64_t mul0[4];
	uint64_t mul1[4];
};

/* The kernels in simd/. */
hash_compress_fn highwayhash_compress_avx2, highwayhash_compress_avx2_x2,
	highwayhash_compress_avx2_x3;
hash_compress_fn highwayhash_compress_sse41;
hash_stir_fn highwayhash_stir_avx2, highwayhash_stir_sse41;

#endif
