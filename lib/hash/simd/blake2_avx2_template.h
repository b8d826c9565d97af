/*
 * BLAKE2 with a message in each lane of AVX2's registers. The including file defines TARGET, word,
 * and transpose(), which works on a square of words in each half of the registers.
 *
 * The working state alone fills all sixteen registers. Left to themselves, compilers keep shuffle
 * masks and input there too and spill the state, so assembly makes those memory operands.
 */

#include "lib/hash/blake2.h"
#include "lib/hash/simd/kernels.h"

typedef word lanes __attribute__((vector_size(32)));

#define SIDE (16 / sizeof(word)) /* of that square, and half the count of lanes */

#define ROTATED_BYTE(i, by) ((i) / sizeof(word) * sizeof(word) + ((i) + (by)) % sizeof(word))
#define ROTATED_4(i, by)                                                           \
	ROTATED_BYTE(i, by), ROTATED_BYTE((i) + 1, by), ROTATED_BYTE((i) + 2, by), \
		ROTATED_BYTE((i) + 3, by)
#define ROTATED_16(by) ROTATED_4(0, by), ROTATED_4(4, by), ROTATED_4(8, by), ROTATED_4(12, by)

static TARGET ALWAYS_INLINE lanes rotate(lanes value, unsigned bits)
{
	static const __v32qu masks[] = {
		{ ROTATED_16(1), ROTATED_16(1) },
		{ ROTATED_16(2), ROTATED_16(2) },
		{ ROTATED_16(3), ROTATED_16(3) },
	};

	if (bits == 32)
		return (lanes)_mm256_shuffle_epi32((__m256i)value, _MM_SHUFFLE(2, 3, 0, 1));
	if (bits == 63) /* more ports add than shift */
		return value >> bits | (value + value);
	if (bits % 8)
		return value >> bits | value << (8 * sizeof(word) - bits);
	__asm__("vpshufb %1, %0, %0" : "+x"(value) : "m"(masks[bits / 8 - 1]));
	return value;
}

static TARGET ALWAYS_INLINE lanes add_input(lanes value, const lanes *input)
{
	if (sizeof(word) == sizeof(uint64_t))
		__asm__("vpaddq %1, %0, %0" : "+x"(value) : "m"(*input));
	else
		__asm__("vpaddd %1, %0, %0" : "+x"(value) : "m"(*input));
	return value;
}

#include "lib/hash/blake2_template.h"

/* Reads @count words at @offset from each lane's address. */
static TARGET ALWAYS_INLINE void gather(lanes *words, size_t count, const uint8_t *const from[],
					size_t offset)
{
	UNROLLED
	for (size_t at = 0; at < count; at += SIDE, offset += 16) {
		__m256i square[SIDE];

		UNROLLED
		for (size_t i = 0; i < SIDE; i++)
			square[i] = _mm256_loadu2_m128i((const void *)(from[SIDE + i] + offset),
							(const void *)(from[i] + offset));
		transpose(square);
		UNROLLED
		for (size_t i = 0; i < SIDE; i++)
			words[at + i] = (lanes)square[i];
	}
}

static TARGET ALWAYS_INLINE void store_chains(void *const chains[], const lanes *words)
{
	UNROLLED
	for (size_t at = 0; at < BLAKE2_CHAIN_WORDS; at += SIDE) {
		__m256i square[SIDE];

		UNROLLED
		for (size_t i = 0; i < SIDE; i++)
			square[i] = (__m256i)words[at + i];
		transpose(square);
		UNROLLED
		for (size_t i = 0; i < SIDE; i++)
			_mm256_storeu2_m128i((void *)((word *)chains[SIDE + i] + at),
					     (void *)((word *)chains[i] + at), square[i]);
	}
}

static TARGET ALWAYS_INLINE void
compress_strided(void *const chains[], const uint8_t *const blocks[], size_t count, size_t stride)
{
	lanes chain[BLAKE2_CHAIN_WORDS];
	lanes block[BLAKE2_BLOCK_WORDS];
	const uint8_t *stored[2 * SIDE];

	UNROLLED
	for (size_t i = 0; i < ARRAY_SIZE(stored); i++)
		stored[i] = chains[i];
	gather(chain, ARRAY_SIZE(chain), stored, 0);
	for (size_t i = 0; i < count; i++) {
		gather(block, ARRAY_SIZE(block), blocks, i * stride);
		absorb(chain, block);
	}
	store_chains(chains, chain);
}
