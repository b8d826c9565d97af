/*
 * BLAKE2 with a message in each lane of AVX-512's registers. The including file defines word and
 * lanes, after the header for words of that size.
 */

#include "lib/hash/blake2.h"

/* The scalar units are idle, so looking up each round's order costs little. */
#define EACH_ROUND ROLLED

static TARGET ALWAYS_INLINE lanes rotate(lanes value, unsigned bits)
{
	return rotate_right(value, bits);
}

static TARGET ALWAYS_INLINE lanes add_input(lanes value, const lanes *input)
{
	return value + *input;
}

#include "lib/hash/blake2_template.h"

static TARGET ALWAYS_INLINE void compress_lanes(void *const chains[], const uint8_t *const blocks[],
						size_t count, size_t lane_count UNUSED)
{
	lanes chain[BLAKE2_CHAIN_WORDS];
	lanes block[BLAKE2_BLOCK_WORDS];

	load_lanes(chain, (const uint8_t *const *)chains, 0, ARRAY_SIZE(chain));
	for (size_t at = 0; at < count * BLOCK_SIZE; at += BLOCK_SIZE) {
		load_lanes(block, blocks, at, ARRAY_SIZE(block));
		absorb(chain, block);
	}
	store_words(chains, chain, ARRAY_SIZE(chain));
}
