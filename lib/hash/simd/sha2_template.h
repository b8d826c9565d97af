/*
 * SHA-256 or SHA-512, with a message in each lane. The including file defines what words_avx2.h
 * does, and:
 *
 *   word                                   uint32_t for SHA-256, uint64_t for SHA-512
 *   lanes                                  a vector with a word of each message
 *   ROUND_CONSTANTS                        an array of words
 *   EACH_GROUP                             UNROLLED or ROLLED, for the groups of sixteen rounds
 *   swap_bytes(lanes)
 *   TERNARY(table, a, b, c, expression)    only if one instruction does that
 */

#include "lib/hash/simd/kernels.h"

#ifndef TERNARY
#define TERNARY(table, a, b, c, expression) (expression)
#endif

#define BLOCK_SIZE (16 * sizeof(word))
#define BY_SIZE(sha256, sha512) (sizeof(word) == sizeof(uint32_t) ? (sha256) : (sha512))

static TARGET ALWAYS_INLINE lanes parity(lanes a, lanes b, lanes c)
{
	return TERNARY(0x96, a, b, c, a ^ b ^ c);
}

static TARGET ALWAYS_INLINE lanes small_sigma(lanes x, unsigned a, unsigned b, unsigned shift)
{
	return parity(rotate_right(x, a), rotate_right(x, b), x >> shift);
}

static TARGET ALWAYS_INLINE lanes big_sigma(lanes x, unsigned a, unsigned b, unsigned c)
{
	return parity(rotate_right(x, a), rotate_right(x, b), rotate_right(x, c));
}

/* The schedule's word that replaces @w[i] in a ring of the last sixteen. */
static TARGET ALWAYS_INLINE lanes next_word(const lanes w[16], size_t i)
{
	return w[i] + small_sigma(w[(i + 1) % 16], BY_SIZE(7, 1), BY_SIZE(18, 8), BY_SIZE(3, 7)) +
	       w[(i + 9) % 16] + small_sigma(w[(i + 14) % 16], BY_SIZE(17, 61), 19, BY_SIZE(10, 6));
}

/* Round @i of a group finds word A at @v[-i mod 8], B after it and so on, so that none has to move.
 */
static TARGET ALWAYS_INLINE void one_round(lanes v[8], lanes input, word constant, size_t i)
{
	size_t at = 16 - i;
	lanes a = v[at % 8], b = v[(at + 1) % 8], c = v[(at + 2) % 8];
	lanes e = v[(at + 4) % 8], f = v[(at + 5) % 8], g = v[(at + 6) % 8];
	lanes *d = &v[(at + 3) % 8], *h = &v[(at + 7) % 8];
	lanes sum = settled(*h + input + constant);

	sum = settled(sum + TERNARY(0xca, e, f, g, ((f ^ g) & e) ^ g)) +
	      big_sigma(e, BY_SIZE(6, 14), BY_SIZE(11, 18), BY_SIZE(25, 41));
	*d = settled(*d + sum);
	/* In this form of the majority, b ^ c is the a ^ b of the round before. */
	*h = settled(sum + TERNARY(0xe8, a, b, c, ((a ^ b) & (b ^ c)) ^ b) +
		     big_sigma(a, BY_SIZE(2, 28), BY_SIZE(13, 34), BY_SIZE(22, 39)));
}

static TARGET ALWAYS_INLINE void absorb(lanes chain[8], const uint8_t *const blocks[],
					size_t offset)
{
	lanes v[8], ring[16];

	load_lanes(ring, blocks, offset, 16);
	UNROLLED
	for (size_t i = 0; i < 16; i++) {
		ring[i] = swap_bytes(ring[i]);
		keep_in_memory(&ring[i]);
	}
	UNROLLED
	for (size_t i = 0; i < 8; i++)
		v[i] = chain[i];
	UNROLLED
	for (size_t i = 0; i < 16; i++)
		one_round(v, ring[i], ROUND_CONSTANTS[i], i);
	EACH_GROUP
	for (size_t group = 16; group < ARRAY_SIZE(ROUND_CONSTANTS); group += 16) {
		UNROLLED
		for (size_t i = 0; i < 16; i++) {
			lanes input = next_word(ring, i);

			ring[i] = input;
			keep_in_memory(&ring[i]);
			one_round(v, input, ROUND_CONSTANTS[group + i], i);
		}
	}
	UNROLLED
	for (size_t i = 0; i < 8; i++) {
		chain[i] += v[i];
		keep_in_memory(&chain[i]);
	}
}

static TARGET ALWAYS_INLINE void compress_lanes(void *const chains[], const uint8_t *const blocks[],
						size_t count, size_t lane_count UNUSED)
{
	lanes chain[8];

	load_lanes(chain, (const uint8_t *const *)chains, 0, 8);
	for (size_t at = 0; at < count * BLOCK_SIZE; at += BLOCK_SIZE)
		absorb(chain, blocks, at);
	store_lanes(chains, chain);
}
