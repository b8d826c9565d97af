#ifndef LIB_HASH_SIMD_WORDS_AVX2_H
#define LIB_HASH_SIMD_WORDS_AVX2_H

/* For kernels that hold the same 32-bit word of eight messages in each AVX2 register. */

#include <immintrin.h>

#include "lib/hash/simd/kernels.h"

#define TARGET __attribute__((target("avx2")))
#define LANES 8

/* The compiler's vectors take C's operators, so rounds read as their specifications do. */
typedef uint32_t words8 __attribute__((vector_size(32)));

static TARGET ALWAYS_INLINE words8 broadcast(uint32_t word)
{
	return (words8)_mm256_set1_epi32((int)word);
}

static TARGET ALWAYS_INLINE words8 rotate_right(words8 words, unsigned bits)
{
	return words >> bits | words << (32 - bits);
}

/* Rearranges the bytes of each word; @order names their sources, the first in its lowest byte. */
static TARGET ALWAYS_INLINE words8 shuffle_bytes(words8 words, uint32_t order)
{
	const words8 offsets = { 0, 4, 8, 12, 0, 4, 8, 12 };

	return (words8)_mm256_shuffle_epi8((__m256i)words, (__m256i)(offsets * 0x01010101 + order));
}

/* Transposes the four-by-four square in each half of the registers. */
static TARGET ALWAYS_INLINE void transpose(words8 out[4], const words8 in[4])
{
	__m256i low01 = _mm256_unpacklo_epi32((__m256i)in[0], (__m256i)in[1]);
	__m256i high01 = _mm256_unpackhi_epi32((__m256i)in[0], (__m256i)in[1]);
	__m256i low23 = _mm256_unpacklo_epi32((__m256i)in[2], (__m256i)in[3]);
	__m256i high23 = _mm256_unpackhi_epi32((__m256i)in[2], (__m256i)in[3]);

	out[0] = (words8)_mm256_unpacklo_epi64(low01, low23);
	out[1] = (words8)_mm256_unpackhi_epi64(low01, low23);
	out[2] = (words8)_mm256_unpacklo_epi64(high01, high23);
	out[3] = (words8)_mm256_unpackhi_epi64(high01, high23);
}

/* Reads @count words, a multiple of four, from @offset bytes past each lane's address. */
static TARGET ALWAYS_INLINE void load_lanes(words8 *words, const uint8_t *const from[LANES],
					    size_t offset, size_t count)
{
	UNROLLED
	for (size_t at = 0; at < count; at += 4) {
		words8 rows[4];

		UNROLLED
		for (size_t i = 0; i < 4; i++)
			rows[i] = (words8)_mm256_loadu2_m128i(
				(const void *)(from[i + 4] + offset + 4 * at),
				(const void *)(from[i] + offset + 4 * at));
		transpose(words + at, rows);
	}
}

/* Writes eight words to each lane's address. */
static TARGET ALWAYS_INLINE void store_lanes(void *const to[LANES], const words8 words[8])
{
	words8 front[4], back[4];

	transpose(front, words);
	transpose(back, words + 4);
	UNROLLED
	for (size_t i = 0; i < 4; i++) {
		__m256i a = (__m256i)front[i], b = (__m256i)back[i];

		_mm256_storeu_si256(to[i], _mm256_permute2x128_si256(a, b, 0x20));
		_mm256_storeu_si256(to[i + 4], _mm256_permute2x128_si256(a, b, 0x31));
	}
}

/*
 * Makes the compiler keep @words in memory at this point. Where there are too few registers it
 * otherwise evicts what the next instruction needs.
 */
static TARGET ALWAYS_INLINE void keep_in_memory(words8 *words)
{
	__asm__ volatile("" : "+m"(*words));
}

/* Makes the compiler finish @words here, rather than regroup a sum or put off its terms. */
static TARGET ALWAYS_INLINE words8 settled(words8 words)
{
	__asm__ volatile("" : "+x"(words));
	return words;
}

#endif
