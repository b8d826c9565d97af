#ifndef LIB_HASH_SIMD_WORDS_AVX512_H
#define LIB_HASH_SIMD_WORDS_AVX512_H

/* For kernels that hold the same 32-bit word of sixteen messages in each AVX-512 register. */

#include <immintrin.h>
#include <string.h>

#include "lib/hash/simd/kernels.h"

#define TARGET TARGET_AVX512
#define LANES 16

typedef uint32_t words16 __attribute__((vector_size(64)));

static TARGET ALWAYS_INLINE words16 rotate_right(words16 words, unsigned bits)
{
	return words >> bits | words << (32 - bits);
}

/* Rearranges the bytes of each word; @order names their sources, the first in its lowest byte. */
static TARGET ALWAYS_INLINE words16 shuffle_bytes(words16 words, uint32_t order)
{
#ifdef EMULATE_AVX512
	return SHUFFLED_BY_SHIFTS(words, order);
#else
	const words16 offsets = { 0, 4, 8, 12, 0, 4, 8, 12, 0, 4, 8, 12, 0, 4, 8, 12 };

	return (words16)_mm512_shuffle_epi8((__m512i)words,
					    (__m512i)(offsets * 0x01010101 + order));
#endif
}

/* The same four indexes, for each quarter of a register. */
#define EACH_QUARTER(a, b, c, d)                                                            \
	a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4, (a) + 8, (b) + 8, (c) + 8, (d) + 8, \
		(a) + 12, (b) + 12, (c) + 12, (d) + 12

/* Transposes the four-by-four square in each quarter of the registers. */
static TARGET ALWAYS_INLINE void transpose(words16 out[4], const words16 in[4])
{
	typedef uint64_t pairs __attribute__((vector_size(64)));
	words16 low01 = SHUFFLE(in[0], in[1], EACH_QUARTER(0, 16, 1, 17));
	words16 high01 = SHUFFLE(in[0], in[1], EACH_QUARTER(2, 18, 3, 19));
	words16 low23 = SHUFFLE(in[2], in[3], EACH_QUARTER(0, 16, 1, 17));
	words16 high23 = SHUFFLE(in[2], in[3], EACH_QUARTER(2, 18, 3, 19));

	/* As pairs, or else gcc misses the instruction that needs no table. */
	out[0] = (words16)SHUFFLE((pairs)low01, (pairs)low23, 0, 8, 2, 10, 4, 12, 6, 14);
	out[1] = (words16)SHUFFLE((pairs)low01, (pairs)low23, 1, 9, 3, 11, 5, 13, 7, 15);
	out[2] = (words16)SHUFFLE((pairs)high01, (pairs)high23, 0, 8, 2, 10, 4, 12, 6, 14);
	out[3] = (words16)SHUFFLE((pairs)high01, (pairs)high23, 1, 9, 3, 11, 5, 13, 7, 15);
}

/* Sixteen bytes from @offset past each of every fourth address. */
static TARGET ALWAYS_INLINE words16 load_quarters(const uint8_t *const from[], size_t offset)
{
#ifdef EMULATE_AVX512
	words16 row;

	for (size_t i = 0; i < 4; i++)
		memcpy((uint8_t *)&row + 16 * i, from[4 * i] + offset, 16);
	return row;
#else
	__m512i row = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(from[0] + offset)));

	row = _mm512_inserti32x4(row, _mm_loadu_si128((const void *)(from[4] + offset)), 1);
	row = _mm512_inserti32x4(row, _mm_loadu_si128((const void *)(from[8] + offset)), 2);
	row = _mm512_inserti32x4(row, _mm_loadu_si128((const void *)(from[12] + offset)), 3);
	return (words16)row;
#endif
}

static TARGET ALWAYS_INLINE void store_quarters(void *const to[], size_t offset, words16 row)
{
#ifdef EMULATE_AVX512
	for (size_t i = 0; i < 4; i++)
		memcpy((uint8_t *)to[4 * i] + offset, (uint8_t *)&row + 16 * i, 16);
#else
	_mm_storeu_si128((void *)((uint8_t *)to[0] + offset), _mm512_castsi512_si128((__m512i)row));
	_mm_storeu_si128((void *)((uint8_t *)to[4] + offset),
			 _mm512_extracti32x4_epi32((__m512i)row, 1));
	_mm_storeu_si128((void *)((uint8_t *)to[8] + offset),
			 _mm512_extracti32x4_epi32((__m512i)row, 2));
	_mm_storeu_si128((void *)((uint8_t *)to[12] + offset),
			 _mm512_extracti32x4_epi32((__m512i)row, 3));
#endif
}

/* Reads @count words, a multiple of four, from @offset bytes past each lane's address. */
static TARGET ALWAYS_INLINE void load_lanes(words16 *words, const uint8_t *const from[LANES],
					    size_t offset, size_t count)
{
	UNROLLED
	for (size_t at = 0; at < count; at += 4) {
		words16 rows[4];

		UNROLLED
		for (size_t i = 0; i < 4; i++)
			rows[i] = load_quarters(from + i, offset + 4 * at);
		transpose(words + at, rows);
	}
}

/* Writes @count words, a multiple of four, to each lane's address. */
static TARGET ALWAYS_INLINE void store_words(void *const to[LANES], const words16 *words,
					     size_t count)
{
	UNROLLED
	for (size_t at = 0; at < count; at += 4) {
		words16 rows[4];

		transpose(rows, words + at);
		UNROLLED
		for (size_t i = 0; i < 4; i++)
			store_quarters(to + i, 4 * at, rows[i]);
	}
}

static TARGET ALWAYS_INLINE void store_lanes(void *const to[LANES], const words16 words[8])
{
	store_words(to, words, 8);
}

/* Makes the compiler finish @words here, rather than regroup a sum or put off its terms. */
static TARGET ALWAYS_INLINE words16 settled(words16 words)
{
#ifndef EMULATE_AVX512
	__asm__ volatile("" : "+v"(words));
#endif
	return words;
}

#endif
