/* BLAKE2b with AVX2: one message, four messages, or the four leaves of BLAKE2bp. */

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

static TARGET ALWAYS_INLINE __m256i load_row(const word *from)
{
	return _mm256_loadu_si256((const void *)from);
}

static TARGET ALWAYS_INLINE void store_row(word *to, __m256i row)
{
	_mm256_storeu_si256((void *)to, row);
}

static TARGET ALWAYS_INLINE __m256i broadcast(const uint8_t *from)
{
	return _mm256_set1_epi64x((long long)load_le64(from));
}

#define TURN(row, by) ((lanes)_mm256_permute4x64_epi64((__m256i)(row), 0xe4e4 >> 2 * (by)&0xff))
/* The instruction has a bit for each half of a word. */
#define BLEND(a, b, mask)        \
	_mm256_blend_epi32(a, b, \
			   ((mask)&1) * 3 + ((mask)&2) * 6 + ((mask)&4) * 12 + ((mask)&8) * 24)

#include "lib/hash/simd/blake2_avx2_rows_template.h"

TARGET void blake2b_compress_avx2(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	compress_rows(chains[0], blocks[0], count);
}

TARGET void blake2b_strided_avx2_x4(void *const chains[], const uint8_t *const blocks[],
				    size_t count, size_t stride)
{
	compress_strided(chains, blocks, count, stride);
}

void blake2b_compress_avx2_x4(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	blake2b_strided_avx2_x4(chains, blocks, count, BLOCK_SIZE);
}
