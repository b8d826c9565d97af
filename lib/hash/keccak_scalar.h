/* The Keccak kernels of one lane. The including file defines the template's macros. */

#include "lib/byteorder.h"
#include "lib/hash/keccak.h"
#include "lib/hash/simd/kernels.h"

typedef uint64_t keccak_word;

static TARGET ALWAYS_INLINE uint64_t rotate(uint64_t word, unsigned bits)
{
	return word << bits | word >> (-bits & 63);
}

static TARGET ALWAYS_INLINE void load_state(uint64_t *state, void *const chains[])
{
	memcpy(state, chains[0], KECCAK_WORDS * sizeof(*state));
}

static TARGET ALWAYS_INLINE void store_state(void *const chains[], const uint64_t *state)
{
	memcpy(chains[0], state, KECCAK_WORDS * sizeof(*state));
}

static TARGET ALWAYS_INLINE void mix_in(uint64_t *state, const uint8_t *const blocks[],
					size_t offset, size_t words)
{
	UNROLLED
	for (size_t i = 0; i < words; i++)
		state[i] ^= load_le64(blocks[0] + offset + 8 * i);
}

#include "lib/hash/keccak_template.h"
