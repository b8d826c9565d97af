/* HighwayHash with SSE4.1. The chain's 128-bit halves meet only in the closing rounds. */

#include <immintrin.h>

#include "lib/hash/highwayhash.h"
#include "lib/hash/simd/kernels.h"

#define TARGET __attribute__((target("sse4.1")))

struct half {
	__m128i v0, v1, mul0, mul1;
};

static TARGET ALWAYS_INLINE struct half load_half(const __m128i *rows, size_t which)
{
	return (struct half){ rows[which], rows[2 + which], rows[4 + which], rows[6 + which] };
}

static TARGET ALWAYS_INLINE void store_half(__m128i *rows, size_t which, struct half half)
{
	rows[which] = half.v0;
	rows[2 + which] = half.v1;
	rows[4 + which] = half.mul0;
	rows[6 + which] = half.mul1;
}

/* The low half of each word of @a times the high half of that of @b. */
static TARGET ALWAYS_INLINE __m128i multiply(__m128i a, __m128i b)
{
	return _mm_mul_epu32(a, _mm_srli_epi64(b, 32));
}

static TARGET ALWAYS_INLINE void mix(struct half *h, __m128i words)
{
	const __m128i zipper = _mm_setr_epi8(HIGHWAY_ZIPPER);

	h->v1 = _mm_add_epi64(_mm_add_epi64(h->mul0, words), h->v1);
	h->mul0 = _mm_xor_si128(h->mul0, multiply(h->v1, h->v0));
	h->v0 = _mm_add_epi64(h->v0, h->mul1);
	h->mul1 = _mm_xor_si128(h->mul1, multiply(h->v0, h->v1));
	h->v0 = _mm_add_epi64(h->v0, _mm_shuffle_epi8(h->v1, zipper));
	h->v1 = _mm_add_epi64(h->v1, _mm_shuffle_epi8(h->v0, zipper));
}

TARGET void highwayhash_compress_sse41(void *const chains[], const uint8_t *const blocks[],
				       size_t count)
{
	struct half low = load_half(chains[0], 0), high = load_half(chains[0], 1);

	for (const uint8_t *packet = blocks[0]; count--; packet += HIGHWAY_PACKET_SIZE) {
		mix(&low, _mm_loadu_si128((const void *)packet));
		mix(&high, _mm_loadu_si128((const void *)(packet + 16)));
	}
	store_half(chains[0], 0, low);
	store_half(chains[0], 1, high);
}

TARGET void highwayhash_stir_sse41(void *chain, unsigned rounds)
{
	struct half low = load_half(chain, 0), high = load_half(chain, 1);

	while (rounds--) {
		__m128i from_low = _mm_shuffle_epi32(low.v0, 0xb1);

		mix(&low, _mm_shuffle_epi32(high.v0, 0xb1));
		mix(&high, from_low);
	}
	store_half(chain, 0, low);
	store_half(chain, 1, high);
}
