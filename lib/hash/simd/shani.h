#ifndef LIB_HASH_SIMD_SHANI_H
#define LIB_HASH_SIMD_SHANI_H

#include <immintrin.h>

#include "lib/hash/simd/kernels.h"

#define TARGET __attribute__((target("sha,sse4.1")))

/*
 * Saves schedule words for later steps. A lane takes six registers, so beyond two lanes something
 * must live in memory. Left to choose, gcc 12 and clang 14 evict the chains, on which every round
 * waits, and lose up to 45%; the empty statement makes them evict the schedule instead.
 */
static TARGET ALWAYS_INLINE void remember(__m128i *slot, __m128i words, size_t lanes)
{
	*slot = words;
	if (lanes > 2)
		__asm__ volatile("" : "+m"(*slot));
}

#endif
