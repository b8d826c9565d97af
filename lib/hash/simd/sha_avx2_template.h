/*
 * The lane loop of SHA-1 and SHA-256 in AVX2. Include it after defining CHAIN_WORDS, ROUNDS,
 * next_word() and one_round(). A round finds word A at @v[-round mod CHAIN_WORDS], B after it and
 * so on, so that no word has to move.
 */

#include "lib/hash/sha.h"
#include "lib/hash/simd/words_avx2.h"

_Static_assert(HASH_MAX_CHAIN_SIZE >= 8 * sizeof(uint32_t), "chains move eight words at a time");

static TARGET ALWAYS_INLINE void absorb(words8 chain[CHAIN_WORDS], const uint8_t *const blocks[],
					size_t offset)
{
	words8 v[CHAIN_WORDS], ring[16];

	load_lanes(ring, blocks, offset, 16);
	UNROLLED
	for (size_t i = 0; i < 16; i++) {
		ring[i] = shuffle_bytes(ring[i], 0x00010203);
		keep_in_memory(&ring[i]);
	}
	UNROLLED
	for (size_t i = 0; i < CHAIN_WORDS; i++)
		v[i] = chain[i];
	UNROLLED
	for (size_t group = 0; group < ROUNDS; group += 16) {
		UNROLLED
		for (size_t i = 0; i < 16; i++) {
			words8 word = group ? next_word(ring, i) : ring[i];

			if (group) {
				ring[i] = word;
				keep_in_memory(&ring[i]);
			}
			one_round(v, word, group + i);
		}
	}
	UNROLLED
	for (size_t i = 0; i < CHAIN_WORDS; i++) {
		chain[i] += v[i];
		keep_in_memory(&chain[i]);
	}
}

static TARGET ALWAYS_INLINE void compress_lanes(void *const chains[], const uint8_t *const blocks[],
						size_t count, size_t lanes UNUSED)
{
	words8 chain[8];

	load_lanes(chain, (const uint8_t *const *)chains, 0, 8);
	for (size_t at = 0; at < count * SHA_BLOCK_SIZE; at += SHA_BLOCK_SIZE)
		absorb(chain, blocks, at);
	store_lanes(chains, chain);
}
