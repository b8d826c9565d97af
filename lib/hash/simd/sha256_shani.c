/*
 * SHA-256 with the x86 SHA extensions. Each SHA256RNDS2 waits for the one before it, so one message
 * leaves the unit idle half of the time; the rounds of other messages fill the gaps.
 */

#include <immintrin.h>

#include "lib/hash/sha.h"
#include "lib/hash/simd/kernels.h"

#define TARGET __attribute__((target("sha,sse4.1")))
#define STEPS 16    /* of four rounds */
#define MAX_LANES 3 /* a fourth gains nothing */

/* The instructions want the words A to H dealt like this, the first in the highest place. */
typedef struct {
	__m128i abef, cdgh;
} shani_chain;

static TARGET ALWAYS_INLINE shani_chain load_chain(const __m128i *words)
{
	__m128i cdab = _mm_shuffle_epi32(words[0], 0xb1);
	__m128i efgh = _mm_shuffle_epi32(words[1], 0x1b);

	return (shani_chain){ _mm_alignr_epi8(cdab, efgh, 8), _mm_blend_epi16(efgh, cdab, 0xf0) };
}

static TARGET ALWAYS_INLINE void store_chain(__m128i *words, shani_chain chain)
{
	words[0] = _mm_shuffle_epi32(_mm_unpackhi_epi64(chain.abef, chain.cdgh), 0xb1);
	words[1] = _mm_shuffle_epi32(_mm_unpacklo_epi64(chain.abef, chain.cdgh), 0xb1);
}

/* The schedule's words for rounds 4 * @step and on, from a ring @w of the last sixteen. */
static TARGET ALWAYS_INLINE __m128i next_words(const __m128i w[4], __m128i newest,
					       const uint8_t *block, size_t step)
{
	const __m128i big_endian =
		_mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
	__m128i words;

	if (step < 4) {
		words = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(block + 16 * step)),
					 big_endian);
	} else {
		words = _mm_sha256msg1_epu32(w[step % 4], w[(step + 1) % 4]);
		words = _mm_add_epi32(words, _mm_alignr_epi8(newest, w[(step + 2) % 4], 4));
		words = _mm_sha256msg2_epu32(words, newest);
	}
	return words;
}

static TARGET ALWAYS_INLINE void four_rounds(shani_chain *chain, __m128i words, size_t step)
{
	words = _mm_add_epi32(words,
			      _mm_load_si128((const void *)&sha256_round_constants[4 * step]));
	chain->cdgh = _mm_sha256rnds2_epu32(chain->cdgh, chain->abef, words);
	chain->abef =
		_mm_sha256rnds2_epu32(chain->abef, chain->cdgh, _mm_shuffle_epi32(words, 0x0e));
}

static TARGET ALWAYS_INLINE shani_chain feed_forward(shani_chain chain, shani_chain before)
{
	return (shani_chain){ _mm_add_epi32(chain.abef, before.abef),
			      _mm_add_epi32(chain.cdgh, before.cdgh) };
}

#include "lib/hash/simd/shani_template.h"

DEFINE_COMPRESS(sha256_compress_shani_x2, 2)
DEFINE_COMPRESS(sha256_compress_shani_x3, 3)
