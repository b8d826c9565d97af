/*
 * Keccak-p[1600] and the kernels of the three algorithms, over a word that holds one lane or
 * several. The including file defines TARGET, HAS_AND_NOT, KERNEL(algorithm), keccak_word and:
 *
 *   rotate(word, bits)                      to the left, by 0 to 63
 *   load_state(state, chains)
 *   store_state(chains, state)
 *   mix_in(state, blocks, offset, words)    XORs in the block at @offset of each lane
 */

#include "lib/hash/keccak.h"
#include "lib/hash/simd/kernels.h"

/* Word x + 5y turns by this much in the step rho. */
static const uint8_t rho[KECCAK_WORDS] = { 0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
					   25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14 };

/* Far from fitting in AVX2's registers, a state is best left in memory: Clang's spills cost a
 * fifth. */
static TARGET ALWAYS_INLINE void keep_in_memory(keccak_word *state)
{
	if (sizeof(*state) == 32)
		__asm__("" : "+m"(*(keccak_word(*)[KECCAK_WORDS])state));
}

/*
 * Without an and-not instruction, the step chi needs 25 NOTs a round. Keeping these six words
 * inverted cancels most of them ("lane complementing"), and inverts theta in columns 0 and 3.
 */
#define INVERTED_WORDS (1 << 1 | 1 << 2 | 1 << 8 | 1 << 12 | 1 << 17 | 1 << 20)
#define INVERTED_THETA (1 << 0 | 1 << 3)

/* All ones if @index is in @set and words are kept inverted, or else 0. */
static ALWAYS_INLINE uint64_t inversion(uint32_t set, unsigned index)
{
	return HAS_AND_NOT ? 0 : -(uint64_t)(set >> index & 1);
}

static TARGET ALWAYS_INLINE void invert_words(keccak_word *state)
{
	UNROLLED
	for (unsigned i = 0; i < KECCAK_WORDS; i++)
		state[i] ^= inversion(INVERTED_WORDS, i);
}

/* One round, a row at a time. @parity holds the XOR of each column, of @in and then of @out. */
static TARGET ALWAYS_INLINE void run_round(keccak_word *out, keccak_word *in, keccak_word parity[5],
					   uint64_t constant)
{
	keccak_word theta[5], row[5];

	keep_in_memory(in);
	UNROLLED
	for (unsigned x = 0; x < 5; x++)
		theta[x] = parity[(x + 4) % 5] ^ rotate(parity[(x + 1) % 5], 1);
	UNROLLED
	for (unsigned y = 0; y < 5; y++) {
		UNROLLED
		for (unsigned x = 0; x < 5; x++) {
			unsigned column = (x + 3 * y) % 5; /* the step pi, backward */
			unsigned from = column + 5 * x;

			row[x] = rotate(in[from] ^ theta[column], rho[from]);
			row[x] ^=
				inversion(INVERTED_WORDS, from) ^ inversion(INVERTED_THETA, column);
		}
		UNROLLED
		for (unsigned x = 0; x < 5; x++) {
			keccak_word word = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);

			word ^= inversion(INVERTED_WORDS, x + 5 * y);
			if (!x && !y)
				word ^= constant;
			out[x + 5 * y] = word;
			parity[x] = y ? parity[x] ^ word : word;
		}
	}
}

/* The last @rounds rounds, an even number. */
static TARGET ALWAYS_INLINE void permute(keccak_word *state, unsigned rounds)
{
	keccak_word other[KECCAK_WORDS], parity[5];

	UNROLLED
	for (unsigned x = 0; x < 5; x++)
		parity[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
	for (const uint64_t *constant = keccak_round_constants + KECCAK_ROUNDS - rounds;
	     constant < keccak_round_constants + KECCAK_ROUNDS; constant += 2) {
		run_round(other, state, parity, constant[0]);
		run_round(state, other, parity, constant[1]);
	}
}

static TARGET ALWAYS_INLINE void absorb(void *const chains[], const uint8_t *const blocks[],
					size_t count, size_t rate, unsigned rounds)
{
	keccak_word state[KECCAK_WORDS];

	load_state(state, chains);
	invert_words(state);
	for (size_t offset = 0; offset < count * rate; offset += rate) {
		mix_in(state, blocks, offset, rate / 8);
		permute(state, rounds);
	}
	invert_words(state);
	store_state(chains, state);
}

TARGET void KERNEL(sha3_256)(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	absorb(chains, blocks, count, SHA3_256_RATE, KECCAK_ROUNDS);
}

TARGET void KERNEL(shake128)(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	absorb(chains, blocks, count, SHAKE128_RATE, KECCAK_ROUNDS);
}

TARGET void KERNEL(k12)(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	absorb(chains, blocks, count, K12_RATE, K12_ROUNDS);
}
