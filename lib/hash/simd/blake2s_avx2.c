/* BLAKE2s with AVX2: one message, eight messages, or the eight leaves of BLAKE2sp. */

#include <immintrin.h>

#include "lib/hash/blake2.h"

#define TARGET __attribute__((target("avx2")))

typedef uint32_t word;

static TARGET ALWAYS_INLINE void transpose(__m256i rows[4])
{
	__m256i low01 = _mm256_unpacklo_epi32(rows[0], rows[1]);
	__m256i low23 = _mm256_unpacklo_epi32(rows[2], rows[3]);
	__m256i high01 = _mm256_unpackhi_epi32(rows[0], rows[1]);
	__m256i high23 = _mm256_unpackhi_epi32(rows[2], rows[3]);

	rows[0] = _mm256_unpacklo_epi64(low01, low23);
	rows[1] = _mm256_unpackhi_epi64(low01, low23);
	rows[2] = _mm256_unpacklo_epi64(high01, high23);
	rows[3] = _mm256_unpackhi_epi64(high01, high23);
}

static TARGET ALWAYS_INLINE __m256i load_row(const word *from)
{
	return _mm256_zextsi128_si256(_mm_loadu_si128((const void *)from));
}

static TARGET ALWAYS_INLINE void store_row(word *to, __m256i row)
{
	_mm_storeu_si128((void *)to, _mm256_castsi256_si128(row));
}

static TARGET ALWAYS_INLINE __m256i broadcast(const uint8_t *from)
{
	return _mm256_set1_epi32((int)load_le32(from));
}

#define TURN(row, by) ((lanes)_mm256_shuffle_epi32((__m256i)(row), 0xe4e4 >> 2 * (by)&0xff))
#define BLEND _mm256_blend_epi32

#include "lib/hash/simd/blake2_avx2_rows_template.h"

TARGET void blake2s_compress_avx2(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	compress_rows(chains[0], blocks[0], count);
}

TARGET void blake2s_strided_avx2_x8(void *const chains[], const uint8_t *const blocks[],
				    size_t count, size_t stride)
{
	compress_strided(chains, blocks, count, stride);
}

void blake2s_compress_avx2_x8(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	blake2s_strided_avx2_x8(chains, blocks, count, BLOCK_SIZE);
}
