/* Keccak with AVX-512: a register holds the same word of eight states. */

#include "lib/hash/keccak.h"
#include "lib/hash/simd/long_words_avx512.h"

#define HAS_AND_NOT 1
#define KERNEL(algorithm) algorithm##_compress_avx512

typedef long_words8 keccak_word;

static TARGET ALWAYS_INLINE keccak_word rotate(keccak_word word, unsigned bits)
{
	return bits ? rotate_right(word, 64 - bits) : word;
}

/* Transposes four words at a time; the state and both rates leave one over. */
static TARGET ALWAYS_INLINE void mix_in(keccak_word *state, const uint8_t *const blocks[],
					size_t offset, size_t words)
{
	size_t last = words - 1;
	keccak_word four[4];

	UNROLLED
	for (size_t at = 0; at < last; at += 4) {
		load_lanes(four, blocks, offset + 8 * at, 4);
		UNROLLED
		for (size_t i = 0; i < 4; i++)
			state[at + i] ^= four[i];
	}
	load_lanes(four, blocks, offset + 8 * (words - 4), 4);
	state[last] ^= four[3];
}

static TARGET ALWAYS_INLINE void load_state(keccak_word *state, void *const chains[])
{
	UNROLLED
	for (size_t i = 0; i < KECCAK_WORDS; i++)
		state[i] = (keccak_word){ 0 };
	mix_in(state, (const uint8_t *const *)chains, 0, KECCAK_WORDS);
}

static TARGET ALWAYS_INLINE void store_state(void *const chains[], const keccak_word *state)
{
	const size_t last = KECCAK_WORDS - 1;

	store_words(chains, state, last);
	UNROLLED
	for (size_t lane = 0; lane < LANES; lane++)
		((uint64_t *)chains[lane])[last] = state[last][lane];
}

#include "lib/hash/keccak_template.h"
