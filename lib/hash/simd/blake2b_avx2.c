/* BLAKE2b with AVX2: four messages, or the four leaves of BLAKE2bp. */

#include <immintrin.h>

#include "lib/hash/blake2.h"

#define TARGET __attribute__((target("avx2")))

typedef uint64_t word;

static TARGET ALWAYS_INLINE void transpose(__m256i rows[2])
{
	__m256i first = _mm256_unpacklo_epi64(rows[0], rows[1]);

	rows[1] = _mm256_unpackhi_epi64(rows[0], rows[1]);
	rows[0] = first;
}

#include "lib/hash/simd/blake2_avx2_template.h"

TARGET void blake2b_strided_avx2_x4(void *const chains[], const uint8_t *const blocks[],
				    size_t count, size_t stride)
{
	compress_strided(chains, blocks, count, stride);
}

void blake2b_compress_avx2_x4(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	blake2b_strided_avx2_x4(chains, blocks, count, BLOCK_SIZE);
}
