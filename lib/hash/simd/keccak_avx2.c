/* Keccak with AVX2: a register holds the same word of four states. */

#include <immintrin.h>

#include "lib/byteorder.h"
#include "lib/hash/keccak.h"
#include "lib/hash/simd/kernels.h"

#define TARGET __attribute__((target("avx2")))
#define HAS_AND_NOT 1
#define KERNEL(algorithm) algorithm##_compress_avx2

typedef uint64_t keccak_word __attribute__((vector_size(32)));

/* The indexes of a shuffle that turns both words of a half to the left by whole bytes. */
#define TURNED(bytes)                                      \
	(long long)(0x0706050403020100ULL << 8 * (bytes) | \
		    0x0706050403020100ULL >> (64 - 8 * (bytes)))
#define TURN(bytes) TURNED(bytes), TURNED(bytes) + 0x0808080808080808

static TARGET ALWAYS_INLINE keccak_word rotate(keccak_word word, unsigned bits)
{
	const __m256i by_8 = _mm256_setr_epi64x(TURN(1), TURN(1));
	const __m256i by_56 = _mm256_setr_epi64x(TURN(7), TURN(7));

	if (bits == 8 || bits == 56)
		return (keccak_word)_mm256_shuffle_epi8((__m256i)word, bits == 8 ? by_8 : by_56);
	return bits ? word << bits | word >> (64 - bits) : word;
}

static TARGET ALWAYS_INLINE __m256i load_halves(const uint8_t *low, const uint8_t *high)
{
	return _mm256_loadu2_m128i((const __m128i_u *)high, (const __m128i_u *)low);
}

/* Transposes two words at a time; the state and both rates leave one over. */
static TARGET ALWAYS_INLINE void mix_in(keccak_word *state, const uint8_t *const blocks[],
					size_t offset, size_t words)
{
	const uint8_t *a = blocks[0] + offset, *b = blocks[1] + offset;
	const uint8_t *c = blocks[2] + offset, *d = blocks[3] + offset;
	size_t last = words - 1;

	UNROLLED
	for (size_t i = 0; i < last; i += 2) {
		__m256i even = load_halves(a + 8 * i, c + 8 * i);
		__m256i odd = load_halves(b + 8 * i, d + 8 * i);

		state[i] ^= (keccak_word)_mm256_unpacklo_epi64(even, odd);
		state[i + 1] ^= (keccak_word)_mm256_unpackhi_epi64(even, odd);
	}
	state[last] ^= (keccak_word){ load_le64(a + 8 * last), load_le64(b + 8 * last),
				      load_le64(c + 8 * last), load_le64(d + 8 * last) };
}

static TARGET ALWAYS_INLINE void load_state(keccak_word *state, void *const chains[])
{
	const uint8_t *const bytes[] = { chains[0], chains[1], chains[2], chains[3] };

	UNROLLED
	for (size_t i = 0; i < KECCAK_WORDS; i++)
		state[i] = (keccak_word){ 0 };
	mix_in(state, bytes, 0, KECCAK_WORDS);
}

static TARGET ALWAYS_INLINE void store_halves(uint64_t *low, uint64_t *high, __m256i halves)
{
	_mm256_storeu2_m128i((__m128i_u *)high, (__m128i_u *)low, halves);
}

static TARGET ALWAYS_INLINE void store_state(void *const chains[], const keccak_word *state)
{
	uint64_t *const to[] = { chains[0], chains[1], chains[2], chains[3] };
	const size_t last = KECCAK_WORDS - 1;

	UNROLLED
	for (size_t i = 0; i < last; i += 2) {
		__m256i first = (__m256i)state[i], second = (__m256i)state[i + 1];

		store_halves(to[0] + i, to[2] + i, _mm256_unpacklo_epi64(first, second));
		store_halves(to[1] + i, to[3] + i, _mm256_unpackhi_epi64(first, second));
	}
	UNROLLED
	for (size_t lane = 0; lane < ARRAY_SIZE(to); lane++)
		to[lane][last] = state[last][lane];
}

#include "lib/hash/keccak_template.h"
