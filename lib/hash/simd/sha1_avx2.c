/* SHA-1 in eight AVX2 lanes, for CPUs without the SHA extensions. */

#include "lib/hash/sha.h"
#include "lib/hash/simd/words_avx2.h"

#define CHAIN_WORDS 5
#define ROUNDS 80

/* The schedule's word that replaces @w[i] in a ring of the last sixteen. */
static TARGET ALWAYS_INLINE words8 next_word(const words8 w[16], size_t i)
{
	return rotate_right(w[i] ^ w[(i + 2) % 16] ^ w[(i + 8) % 16] ^ w[(i + 13) % 16], 31);
}

static TARGET ALWAYS_INLINE words8 round_function(words8 b, words8 c, words8 d, size_t stage)
{
	if (stage == 0)
		return ((c ^ d) & b) ^ d;
	if (stage == 2)
		return ((c | d) & b) | (c & d);
	return c ^ d ^ b;
}

static TARGET ALWAYS_INLINE void one_round(words8 v[5], words8 word, size_t round)
{
	static const uint32_t constants[] = { 0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6 };
	size_t at = ROUNDS - round, stage = round / 20;
	words8 a = v[at % 5], c = v[(at + 2) % 5], d = v[(at + 3) % 5];
	words8 *b = &v[(at + 1) % 5], *e = &v[(at + 4) % 5];
	words8 sum = settled(*e + word + constants[stage] + round_function(*b, c, d, stage));

	*e = settled(sum + rotate_right(a, 27));
	*b = rotate_right(*b, 2);
}

#include "lib/hash/simd/sha_avx2_template.h"

DEFINE_COMPRESS(sha1_compress_avx2_x8, LANES)
