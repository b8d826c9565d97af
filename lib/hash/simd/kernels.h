#ifndef LIB_HASH_SIMD_KERNELS_H
#define LIB_HASH_SIMD_KERNELS_H

/*
 * Kernels name their instruction set in a TARGET attribute, so no file needs flags of its own. Each
 * family is one inline function whose lane count is a constant in every caller.
 */

#include "lib/hash/hash.h"

/* Before a loop of a fixed, small count: lets arrays that it indexes live in registers. */
#ifdef __clang__
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif

/* Defines the compress() of a struct hash_kernel from a family's inline compress_lanes(). */
#define DEFINE_COMPRESS(name, lanes)                                                        \
	TARGET void name(void *const chains[], const uint8_t *const blocks[], size_t count) \
	{                                                                                   \
		compress_lanes(chains, blocks, count, lanes);                               \
	}

#endif
