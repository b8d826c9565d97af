/*
 * BLAKE2's compression function, for words and for vectors of them. The including file defines:
 *
 *   TARGET                      the attribute of its instruction set, or nothing
 *   word                        uint64_t for BLAKE2b, uint32_t for BLAKE2s
 *   lanes                       a word, or a vector with a word of each message
 *   rotate(lanes, bits)         to the right
 *   add_input(lanes, pointer)   adds a word of the block
 *   EACH_ROUND                  optional: ROLLED, to loop over the rounds
 */

#include "lib/hash/blake2.h"
#include "lib/hash/simd/kernels.h"

#ifndef EACH_ROUND
#define EACH_ROUND UNROLLED
#endif

#define WORD_BITS (8 * sizeof(word))
#define BLOCK_SIZE (BLAKE2_BLOCK_WORDS * sizeof(word))
#define ROUNDS (WORD_BITS == 64 ? 12 : 10)

/* Either half of the function G. *a already includes its word of the block. */
static TARGET ALWAYS_INLINE void half_g(lanes *a, lanes *b, lanes *c, lanes *d, size_t half)
{
	static const uint8_t rotations[2][4] = { { 16, 12, 8, 7 }, { 32, 24, 16, 63 } };
	const uint8_t *bits = &rotations[WORD_BITS == 64][2 * half];

	*a += *b;
	*d = rotate(*d ^ *a, bits[0]);
	*c += *d;
	*b = rotate(*b ^ *c, bits[1]);
}

/* On all four columns (@slant 0) or diagonals (1), which gives the CPU independent work. */
static TARGET ALWAYS_INLINE void mix(lanes v[16], const lanes block[], const uint8_t *order,
				     size_t slant, size_t half)
{
	UNROLLED
	for (size_t i = 0; i < 4; i++) {
		v[i] = add_input(v[i], &block[order[8 * slant + 2 * i + half]]);
		half_g(&v[i], &v[4 + (i + slant) % 4], &v[8 + (i + 2 * slant) % 4],
		       &v[12 + (i + 3 * slant) % 4], half);
	}
}

static ALWAYS_INLINE word iv_word(size_t i)
{
	return (word)(blake2_iv[i] >> (64 - WORD_BITS));
}

static TARGET ALWAYS_INLINE void absorb(lanes chain[BLAKE2_CHAIN_WORDS], const lanes block[])
{
	lanes counted = chain[BLAKE2_COUNTER];
	lanes v[16];

	UNROLLED
	for (unsigned i = 0; i < BLAKE2_HASH_WORDS; i++) {
		v[i] = chain[i];
		v[8 + i] = (i < 4 ? (lanes){ 0 } : chain[BLAKE2_COUNTER + i - 4]) ^ iv_word(i);
	}
	EACH_ROUND
	for (unsigned round = 0; round < ROUNDS; round++) {
		/* Words of the block that the compiler remembered would push v out of registers. */
		__asm__("" : "+r"(block) : "m"(*(const lanes(*)[BLAKE2_BLOCK_WORDS])block));
		UNROLLED
		for (unsigned step = 0; step < 4; step++)
			mix(v, block, blake2_order[round % 10], step / 2, step % 2);
	}
	UNROLLED
	for (unsigned i = 0; i < BLAKE2_HASH_WORDS; i++)
		chain[i] ^= v[i] ^ v[8 + i];

	/* The low word has wrapped if its top bit fell. */
	chain[BLAKE2_COUNTER] = counted + (word)BLOCK_SIZE;
	chain[BLAKE2_COUNTER + 1] += (counted & ~chain[BLAKE2_COUNTER]) >> (WORD_BITS - 1);
}
