/* SHA-256 in eight AVX2 lanes, for CPUs without the SHA extensions. */

#include "lib/hash/sha.h"
#include "lib/hash/simd/words_avx2.h"

#define CHAIN_WORDS 8
#define ROUNDS 64

static TARGET ALWAYS_INLINE words8 small_sigma(words8 x, unsigned a, unsigned b, unsigned shift)
{
	return rotate_right(x, a) ^ rotate_right(x, b) ^ x >> shift;
}

static TARGET ALWAYS_INLINE words8 big_sigma(words8 x, unsigned a, unsigned b, unsigned c)
{
	return rotate_right(x, a) ^ rotate_right(x, b) ^ rotate_right(x, c);
}

/* The schedule's word that replaces @w[i] in a ring of the last sixteen. */
static TARGET ALWAYS_INLINE words8 next_word(const words8 w[16], size_t i)
{
	return w[i] + small_sigma(w[(i + 1) % 16], 7, 18, 3) + w[(i + 9) % 16] +
	       small_sigma(w[(i + 14) % 16], 17, 19, 10);
}

static TARGET ALWAYS_INLINE void one_round(words8 v[8], words8 word, size_t round)
{
	size_t at = ROUNDS - round;
	words8 a = v[at % 8], b = v[(at + 1) % 8], c = v[(at + 2) % 8];
	words8 e = v[(at + 4) % 8], f = v[(at + 5) % 8], g = v[(at + 6) % 8];
	words8 *d = &v[(at + 3) % 8], *h = &v[(at + 7) % 8];
	words8 sum = settled(*h + word + sha256_round_constants[round]);

	sum = settled(sum + (((f ^ g) & e) ^ g)) + big_sigma(e, 6, 11, 25);
	*d = settled(*d + sum);
	/* In this form of the majority, b ^ c is the a ^ b of the round before. */
	*h = settled(sum + (((a ^ b) & (b ^ c)) ^ b) + big_sigma(a, 2, 13, 22));
}

#include "lib/hash/simd/sha_avx2_template.h"

DEFINE_COMPRESS(sha256_compress_avx2_x8, LANES)
