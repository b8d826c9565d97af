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

/* Before a loop that unrolling would only make slower to compile. */
#ifdef __clang__
#define ROLLED _Pragma("clang loop unroll(disable)")
#else
#define ROLLED _Pragma("GCC unroll 1")
#endif

/*
 * The AVX-512 kernels are written in the compiler's own vectors, so the tests can also build them
 * for a CPU that lacks it.
 */
#ifdef EMULATE_AVX512
#define TARGET_AVX512
#else
#define TARGET_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl")))
#endif

/* Picks elements from two vectors of one type, numbered in a row. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (__typeof__(a)){ __VA_ARGS__ })
#endif

/* shuffle_bytes() for vectors of 32-bit words, where there is no instruction for it. */
#define SHUFFLED_BYTE(words, order, i) (((words) >> 8 * ((order) >> 8 * (i)&3) & 0xff) << 8 * (i))
#define SHUFFLED_BY_SHIFTS(words, order)                                   \
	(SHUFFLED_BYTE(words, order, 0) | SHUFFLED_BYTE(words, order, 1) | \
	 SHUFFLED_BYTE(words, order, 2) | SHUFFLED_BYTE(words, order, 3))

/* Defines the compress() of a struct hash_kernel from a family's inline compress_lanes(). */
#define DEFINE_COMPRESS(name, lanes)                                                        \
	TARGET void name(void *const chains[], const uint8_t *const blocks[], size_t count) \
	{                                                                                   \
		compress_lanes(chains, blocks, count, lanes);                               \
	}

#endif
