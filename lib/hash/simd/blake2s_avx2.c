/* BLAKE2s with AVX2: eight messages, or the eight leaves of BLAKE2sp. */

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

#include "lib/hash/simd/blake2_avx2_template.h"

TARGET void blake2s_strided_avx2_x8(void *const chains[], const uint8_t *const blocks[],
				    size_t count, size_t stride)
{
	compress_strided(chains, blocks, count, stride);
}

void blake2s_compress_avx2_x8(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	blake2s_strided_avx2_x8(chains, blocks, count, BLOCK_SIZE);
}
