/* SHA-512 in four AVX2 lanes. words_avx2.h explains these helpers, for words half as long. */

#include <immintrin.h>

#include "lib/hash/sha512.h"
#include "lib/hash/simd/kernels.h"

#define TARGET __attribute__((target("avx2")))
#define LANES 4
#define ROUND_CONSTANTS sha512_round_constants
#define EACH_GROUP ROLLED

typedef uint64_t word;
typedef word lanes __attribute__((vector_size(32)));

static TARGET ALWAYS_INLINE lanes shuffle_bytes(lanes words, uint64_t order)
{
	const lanes offsets = { 0, 8, 0, 8 };

	return (lanes)_mm256_shuffle_epi8((__m256i)words,
					  (__m256i)(offsets * 0x0101010101010101 + order));
}

static TARGET ALWAYS_INLINE lanes swap_bytes(lanes words)
{
	return shuffle_bytes(words, 0x0001020304050607);
}

static TARGET ALWAYS_INLINE lanes rotate_right(lanes words, unsigned bits)
{
	if (bits == 8)
		return shuffle_bytes(words, 0x0007060504030201);
	return words >> bits | words << (64 - bits);
}

static TARGET ALWAYS_INLINE void load_lanes(lanes *words, const uint8_t *const from[LANES],
					    size_t offset, size_t count)
{
	UNROLLED
	for (size_t at = 0; at < count; at += 2, offset += 16) {
		__m256i even = _mm256_loadu2_m128i((const void *)(from[2] + offset),
						   (const void *)(from[0] + offset));
		__m256i odd = _mm256_loadu2_m128i((const void *)(from[3] + offset),
						  (const void *)(from[1] + offset));

		words[at] = (lanes)_mm256_unpacklo_epi64(even, odd);
		words[at + 1] = (lanes)_mm256_unpackhi_epi64(even, odd);
	}
}

static TARGET ALWAYS_INLINE void store_lanes(void *const to[LANES], const lanes words[8])
{
	UNROLLED
	for (size_t at = 0; at < 8; at += 2) {
		__m256i first = (__m256i)words[at], second = (__m256i)words[at + 1];

		_mm256_storeu2_m128i((void *)((word *)to[2] + at), (void *)((word *)to[0] + at),
				     _mm256_unpacklo_epi64(first, second));
		_mm256_storeu2_m128i((void *)((word *)to[3] + at), (void *)((word *)to[1] + at),
				     _mm256_unpackhi_epi64(first, second));
	}
}

static TARGET ALWAYS_INLINE void keep_in_memory(lanes *words)
{
	__asm__ volatile("" : "+m"(*words));
}

static TARGET ALWAYS_INLINE lanes settled(lanes words)
{
	__asm__ volatile("" : "+x"(words));
	return words;
}

#include "lib/hash/simd/sha2_template.h"

DEFINE_COMPRESS(sha512_compress_avx2_x4, LANES)
