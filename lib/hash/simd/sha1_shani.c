/*
 * SHA-1 with the x86 SHA extensions. Each SHA1RNDS4 waits for the one before it, so one message
 * leaves the unit idle most of the time; the rounds of other messages fill the gaps.
 */

#include <immintrin.h>

#include "lib/hash/sha.h"
#include "lib/hash/simd/kernels.h"

#define TARGET __attribute__((target("sha,sse4.1")))
#define STEPS 20 /* of four rounds */
#define MAX_LANES 4

/* The instructions want A and E in the highest place. */
typedef struct {
	__m128i abcd;
	__m128i e; /* within a block, the ABCD of four rounds ago, from which E follows */
} shani_chain;

static TARGET ALWAYS_INLINE shani_chain load_chain(const void *words)
{
	return (shani_chain){ _mm_shuffle_epi32(_mm_load_si128(words), 0x1b),
			      _mm_set_epi32(((const int *)words)[4], 0, 0, 0) };
}

static TARGET ALWAYS_INLINE void store_chain(void *words, shani_chain chain)
{
	_mm_store_si128(words, _mm_shuffle_epi32(chain.abcd, 0x1b));
	((int *)words)[4] = _mm_extract_epi32(chain.e, 3);
}

/* The schedule's words for rounds 4 * @step and on, from a ring @w of the last sixteen. */
static TARGET ALWAYS_INLINE __m128i next_words(const __m128i w[4], __m128i newest,
					       const uint8_t *block, size_t step)
{
	const __m128i reversed =
		_mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
	__m128i words;

	if (step < 4) {
		words = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(block + 16 * step)),
					 reversed);
	} else {
		words = _mm_sha1msg1_epu32(w[step % 4], w[(step + 1) % 4]);
		words = _mm_xor_si128(words, w[(step + 2) % 4]);
		words = _mm_sha1msg2_epu32(words, newest);
	}
	return words;
}

static TARGET ALWAYS_INLINE void four_rounds(shani_chain *chain, __m128i words, size_t step)
{
	words = step ? _mm_sha1nexte_epu32(chain->e, words) : _mm_add_epi32(chain->e, words);
	chain->e = chain->abcd;
	/* The round function must be a literal. */
	if (step < 5)
		chain->abcd = _mm_sha1rnds4_epu32(chain->abcd, words, 0);
	else if (step < 10)
		chain->abcd = _mm_sha1rnds4_epu32(chain->abcd, words, 1);
	else if (step < 15)
		chain->abcd = _mm_sha1rnds4_epu32(chain->abcd, words, 2);
	else
		chain->abcd = _mm_sha1rnds4_epu32(chain->abcd, words, 3);
}

static TARGET ALWAYS_INLINE shani_chain feed_forward(shani_chain chain, shani_chain before)
{
	return (shani_chain){ _mm_add_epi32(chain.abcd, before.abcd),
			      _mm_sha1nexte_epu32(chain.e, before.e) };
}

#include "lib/hash/simd/shani_template.h"

DEFINE_COMPRESS(sha1_compress_shani_x1, 1)
DEFINE_COMPRESS(sha1_compress_shani_x2, 2)
DEFINE_COMPRESS(sha1_compress_shani_x3, 3)
DEFINE_COMPRESS(sha1_compress_shani_x4, 4)
