/* One message in plain C. The including file defines word, load_word, store_word and COMPRESS. */

#include "lib/hash/blake2.h"

#define TARGET

typedef word lanes;

static ALWAYS_INLINE word rotate(word value, unsigned bits)
{
	return value >> bits | value << (8 * sizeof(word) - bits);
}

static ALWAYS_INLINE word add_input(word value, const word *input)
{
	value += load_word(input);
	/* Keeps this sum first: the other term is the last to be ready. */
	__asm__("" : "+r"(value));
	return value;
}

#include "lib/hash/blake2_template.h"

void COMPRESS(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	uint8_t *stored = ((struct blake2_chain *)chains[0])->words;
	word chain[BLAKE2_CHAIN_WORDS];

	for (size_t i = 0; i < BLAKE2_CHAIN_WORDS; i++)
		chain[i] = load_word(stored + i * sizeof(word));
	for (const uint8_t *next = blocks[0]; count--; next += BLOCK_SIZE) {
		word block[BLAKE2_BLOCK_WORDS];

		memcpy(block, next, sizeof(block));
		absorb(chain, block);
	}
	for (size_t i = 0; i < BLAKE2_CHAIN_WORDS; i++)
		store_word(stored + i * sizeof(word), chain[i]);
}
