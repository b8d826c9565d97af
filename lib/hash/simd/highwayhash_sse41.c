/* HighwayHash with SSE4.1. */

#include <immintrin.h>

#include "lib/hash/highwayhash.h"

#define TARGET __attribute__((target("sse4.1")))

typedef uint64_t vector __attribute__((vector_size(16), may_alias));

static TARGET ALWAYS_INLINE vector load_vector(const uint8_t *bytes)
{
	return (vector)_mm_loadu_si128((const void *)bytes);
}

/* The low half of each word of @a times the high half of that of @b. */
static TARGET ALWAYS_INLINE vector multiply(vector a, vector b)
{
	return (vector)_mm_mul_epu32((__m128i)a, (__m128i)(b >> 32));
}

static TARGET ALWAYS_INLINE vector zip(vector words)
{
	return (vector)_mm_shuffle_epi8((__m128i)words, _mm_setr_epi8(HIGHWAY_ZIPPER));
}

static TARGET ALWAYS_INLINE vector swap_halves(vector words)
{
	return (vector)_mm_shuffle_epi32((__m128i)words, 0xb1);
}

#include "lib/hash/simd/highwayhash_halves.h"

TARGET void highwayhash_compress_sse41(void *const chains[], const uint8_t *const blocks[],
				       size_t count)
{
	compress_halves(chains[0], blocks[0], count);
}

TARGET void highwayhash_stir_sse41(void *chain, unsigned rounds)
{
	stir_halves(chain, rounds);
}
