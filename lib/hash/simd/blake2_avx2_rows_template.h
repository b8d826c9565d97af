/*
 * One BLAKE2 message with AVX2: a register holds a row of the state, in its first four words.
 * Beside what the lanes need, the including file defines load_row(), store_row(), broadcast(),
 * which reads one word, and these two, whose last argument is a constant:
 *
 *   TURN(row, by)          word i of the result is word i + by of the row, modulo 4
 *   BLEND(a, b, mask)      word i is from b if bit i of the mask is set
 */

#include "lib/hash/simd/blake2_avx2_template.h"

/* The words of the block that a row takes in half of G, turned by @turn. */
static TARGET ALWAYS_INLINE lanes pick_words(const uint8_t *block, const uint8_t *order,
					     size_t turn)
{
	__m256i words[4];

	UNROLLED
	for (size_t i = 0; i < 4; i++)
		words[i] = broadcast(block + order[2 * ((i + turn) % 4)] * sizeof(word));
	return (lanes)BLEND(BLEND(words[0], words[1], 2), BLEND(words[2], words[3], 8), 12);
}

static TARGET ALWAYS_INLINE void mix_rows(lanes v[4], const uint8_t *block, const uint8_t *order,
					  size_t turn)
{
	UNROLLED
	for (size_t half = 0; half < 2; half++) {
		/* Reading a word again costs less than the spill that would keep it. */
		__asm__ volatile("" : "+r"(block));
		v[0] += pick_words(block, order + half, turn);
		/* Keeps this sum first: the other term is the last to be ready. */
		__asm__("" : "+x"(v[0]));
		half_g(&v[0], &v[1], &v[2], &v[3], half);
	}
}

/* Row 1 is the last that G writes and the first it reads, so the others turn around it. */
static TARGET ALWAYS_INLINE void round_of_rows(lanes v[4], const uint8_t *block,
					       const uint8_t *order)
{
	mix_rows(v, block, order, 0);
	v[0] = TURN(v[0], 3);
	v[3] = TURN(v[3], 2);
	v[2] = TURN(v[2], 1);
	mix_rows(v, block, order + 8, 3);
	v[0] = TURN(v[0], 1);
	v[3] = TURN(v[3], 2);
	v[2] = TURN(v[2], 3);
}

static TARGET ALWAYS_INLINE void compress_rows(word *chain, const uint8_t *block, size_t count)
{
	const lanes iv[2] = { { iv_word(0), iv_word(1), iv_word(2), iv_word(3) },
			      { iv_word(4), iv_word(5), iv_word(6), iv_word(7) } };
	lanes hash[2] = { (lanes)load_row(chain), (lanes)load_row(chain + 4) };
	uint64_t counter = load_le64(chain + BLAKE2_COUNTER);
	lanes flags = { 0, 0, chain[BLAKE2_LAST_BLOCK], chain[BLAKE2_LAST_NODE] };

	for (; count--; block += BLOCK_SIZE, counter += BLOCK_SIZE) {
		lanes position = (lanes)_mm256_set_epi64x(0, 0, 0, (long long)counter);
		lanes v[4] = { hash[0], hash[1], iv[0], iv[1] ^ flags ^ position };

		UNROLLED
		for (size_t round = 0; round < ROUNDS; round++)
			round_of_rows(v, block, blake2_order[round % 10]);
		hash[0] ^= v[0] ^ v[2];
		hash[1] ^= v[1] ^ v[3];
	}
	store_row(chain, (__m256i)hash[0]);
	store_row(chain + 4, (__m256i)hash[1]);
	store_le64(chain + BLAKE2_COUNTER, counter);
}
