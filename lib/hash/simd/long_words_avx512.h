#ifndef LIB_HASH_SIMD_LONG_WORDS_AVX512_H
#define LIB_HASH_SIMD_LONG_WORDS_AVX512_H

/* For kernels that hold the same 64-bit word of eight messages in each AVX-512 register. */

#include <immintrin.h>
#include <string.h>

#include "lib/hash/simd/kernels.h"

#define TARGET TARGET_AVX512
#define LANES 8

typedef uint64_t long_words8 __attribute__((vector_size(64)));

/* @expression is a bitwise function of @a, @b and @c, and @table is its truth table. */
#ifdef EMULATE_AVX512
#define TERNARY(table, a, b, c, expression) (expression)
#else
#define TERNARY(table, a, b, c, expression) \
	((long_words8)_mm512_ternarylogic_epi64((__m512i)(a), (__m512i)(b), (__m512i)(c), table))
#endif

static TARGET ALWAYS_INLINE long_words8 rotate_right(long_words8 words, unsigned bits)
{
	return words >> bits | words << (64 - bits);
}

static TARGET ALWAYS_INLINE long_words8 swap_bytes(long_words8 words)
{
#ifdef EMULATE_AVX512
	for (size_t i = 0; i < LANES; i++)
		words[i] = __builtin_bswap64(words[i]);
	return words;
#else
	const long_words8 offsets = { 0, 8, 0, 8, 0, 8, 0, 8 };

	return (long_words8)_mm512_shuffle_epi8(
		(__m512i)words, (__m512i)(offsets * 0x0101010101010101 + 0x0001020304050607));
#endif
}

/* The same four indexes, for each half of a register. */
#define EACH_HALF(a, b, c, d) a, b, c, d, (a) + 4, (b) + 4, (c) + 4, (d) + 4

/* Transposes the four-by-four square in each half of the registers. */
static TARGET ALWAYS_INLINE void transpose(long_words8 out[4], const long_words8 in[4])
{
	long_words8 even01 = SHUFFLE(in[0], in[1], EACH_HALF(0, 8, 2, 10));
	long_words8 odd01 = SHUFFLE(in[0], in[1], EACH_HALF(1, 9, 3, 11));
	long_words8 even23 = SHUFFLE(in[2], in[3], EACH_HALF(0, 8, 2, 10));
	long_words8 odd23 = SHUFFLE(in[2], in[3], EACH_HALF(1, 9, 3, 11));

	out[0] = SHUFFLE(even01, even23, EACH_HALF(0, 1, 8, 9));
	out[1] = SHUFFLE(odd01, odd23, EACH_HALF(0, 1, 8, 9));
	out[2] = SHUFFLE(even01, even23, EACH_HALF(2, 3, 10, 11));
	out[3] = SHUFFLE(odd01, odd23, EACH_HALF(2, 3, 10, 11));
}

static TARGET ALWAYS_INLINE long_words8 load_halves(const uint8_t *low, const uint8_t *high)
{
#ifdef EMULATE_AVX512
	long_words8 row;

	memcpy(&row, low, 32);
	memcpy((uint8_t *)&row + 32, high, 32);
	return row;
#else
	__m512i row = _mm512_castsi256_si512(_mm256_loadu_si256((const void *)low));

	return (long_words8)_mm512_inserti64x4(row, _mm256_loadu_si256((const void *)high), 1);
#endif
}

static TARGET ALWAYS_INLINE void store_halves(void *low, void *high, long_words8 row)
{
#ifdef EMULATE_AVX512
	memcpy(low, &row, 32);
	memcpy(high, (uint8_t *)&row + 32, 32);
#else
	_mm256_storeu_si256(low, _mm512_castsi512_si256((__m512i)row));
	_mm256_storeu_si256(high, _mm512_extracti64x4_epi64((__m512i)row, 1));
#endif
}

/* Reads @count words, a multiple of four, from @offset bytes past each lane's address. */
static TARGET ALWAYS_INLINE void load_lanes(long_words8 *words, const uint8_t *const from[LANES],
					    size_t offset, size_t count)
{
	UNROLLED
	for (size_t at = 0; at < count; at += 4, offset += 32) {
		long_words8 rows[4];

		UNROLLED
		for (size_t i = 0; i < 4; i++)
			rows[i] = load_halves(from[i] + offset, from[i + 4] + offset);
		transpose(words + at, rows);
	}
}

/* Writes @count words, a multiple of four, to each lane's address. */
static TARGET ALWAYS_INLINE void store_words(void *const to[LANES], const long_words8 *words,
					     size_t count)
{
	UNROLLED
	for (size_t at = 0; at < count; at += 4) {
		long_words8 rows[4];

		transpose(rows, words + at);
		UNROLLED
		for (size_t i = 0; i < 4; i++)
			store_halves((uint64_t *)to[i] + at, (uint64_t *)to[i + 4] + at, rows[i]);
	}
}

static TARGET ALWAYS_INLINE void store_lanes(void *const to[LANES], const long_words8 words[8])
{
	store_words(to, words, 8);
}

#endif
