/* HighwayHash with AVX2: a chain is four registers, so three messages fit beside one another. */

#include <immintrin.h>

#include "lib/hash/highwayhash.h"
#include "lib/hash/simd/kernels.h"

#define TARGET __attribute__((target("avx2")))
#define MAX_LANES 3

struct chain {
	__m256i v0, v1, mul0, mul1;
};

static TARGET ALWAYS_INLINE struct chain load_chain(const __m256i_u *rows)
{
	return (struct chain){ rows[0], rows[1], rows[2], rows[3] };
}

static TARGET ALWAYS_INLINE void store_chain(__m256i_u *rows, struct chain chain)
{
	rows[0] = chain.v0;
	rows[1] = chain.v1;
	rows[2] = chain.mul0;
	rows[3] = chain.mul1;
}

/* The low half of each word of @a times the high half of that of @b. */
static TARGET ALWAYS_INLINE __m256i multiply(__m256i a, __m256i b)
{
	return _mm256_mul_epu32(a, _mm256_srli_epi64(b, 32));
}

static TARGET ALWAYS_INLINE void mix(struct chain *c, __m256i packet)
{
	const __m256i zipper = _mm256_setr_epi8(HIGHWAY_ZIPPER, HIGHWAY_ZIPPER);

	c->v1 = _mm256_add_epi64(_mm256_add_epi64(c->mul0, packet), c->v1);
	c->mul0 = _mm256_xor_si256(c->mul0, multiply(c->v1, c->v0));
	c->v0 = _mm256_add_epi64(c->v0, c->mul1);
	c->mul1 = _mm256_xor_si256(c->mul1, multiply(c->v0, c->v1));
	c->v0 = _mm256_add_epi64(c->v0, _mm256_shuffle_epi8(c->v1, zipper));
	c->v1 = _mm256_add_epi64(c->v1, _mm256_shuffle_epi8(c->v0, zipper));
}

static TARGET ALWAYS_INLINE void compress_lanes(void *const chains[], const uint8_t *const blocks[],
						size_t count, size_t lanes)
{
	struct chain chain[MAX_LANES];

	UNROLLED
	for (size_t i = 0; i < lanes; i++)
		chain[i] = load_chain(chains[i]);
	for (size_t at = 0; at < count * HIGHWAY_PACKET_SIZE; at += HIGHWAY_PACKET_SIZE) {
		UNROLLED
		for (size_t i = 0; i < lanes; i++)
			mix(&chain[i], _mm256_loadu_si256((const void *)(blocks[i] + at)));
	}
	UNROLLED
	for (size_t i = 0; i < lanes; i++)
		store_chain(chains[i], chain[i]);
}

DEFINE_COMPRESS(highwayhash_compress_avx2, 1)
DEFINE_COMPRESS(highwayhash_compress_avx2_x2, 2)
DEFINE_COMPRESS(highwayhash_compress_avx2_x3, 3)

TARGET void highwayhash_stir_avx2(void *opaque, unsigned rounds)
{
	const __m256i swapped = _mm256_setr_epi32(5, 4, 7, 6, 1, 0, 3, 2);
	struct chain chain = load_chain(opaque);

	while (rounds--)
		mix(&chain, _mm256_permutevar8x32_epi32(chain.v0, swapped));
	store_chain(opaque, chain);
}
