/* BLAKE3's compression function in plain C. */

#include "lib/byteorder.h"
#include "lib/hash/blake3.h"
#include "lib/hash/simd/kernels.h"

static ALWAYS_INLINE uint32_t rotate_right(uint32_t word, unsigned bits)
{
	return word >> bits | word << (32 - bits);
}

static ALWAYS_INLINE void half_mix(uint32_t v[16], size_t i, uint32_t word, unsigned d_bits,
				   unsigned b_bits)
{
	size_t a = blake3_word_at(i, 0), b = blake3_word_at(i, 1);
	size_t c = blake3_word_at(i, 2), d = blake3_word_at(i, 3);

	v[a] += word + v[b];
	v[d] = rotate_right(v[d] ^ v[a], d_bits);
	v[c] += v[d];
	v[b] = rotate_right(v[b] ^ v[c], b_bits);
}

/* Absorbs block @index of @run into @chain. @extra gets the state's second half. */
static void compress(uint32_t chain[8], uint32_t extra[8], const struct blake3_run *run,
		     size_t index)
{
	const uint8_t *block = blake3_block_at(run, index);
	uint32_t v[16];

	UNROLLED
	for (size_t i = 0; i < 12; i++)
		v[i] = i < 8 ? chain[i] : blake3_iv[i - 8];
	v[12] = (uint32_t)run->chunk;
	v[13] = (uint32_t)(run->chunk >> 32);
	v[14] = index + 1 < run->count ? BLAKE3_BLOCK_SIZE : run->last_size;
	v[15] = blake3_flags_at(run, index);

	UNROLLED
	for (size_t round = 0; round < BLAKE3_ROUNDS; round++) {
		const uint8_t *order = blake3_schedule[round];

		UNROLLED
		for (size_t i = 0; i < 8; i++) {
			half_mix(v, i, load_le32(block + sizeof(*v) * order[2 * i]), 16, 12);
			half_mix(v, i, load_le32(block + sizeof(*v) * order[2 * i + 1]), 8, 7);
		}
	}
	UNROLLED
	for (size_t i = 0; i < 8; i++) {
		extra[i] = v[i + 8] ^ chain[i];
		chain[i] = v[i] ^ v[i + 8];
	}
}

static void store_words(uint8_t *bytes, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		store_le32(bytes + 4 * i, words[i]);
}

static void hash_run(uint32_t output[16], const struct blake3_run *run)
{
	for (size_t i = 0; i < 8; i++)
		output[i] = load_le32(run->chain + 4 * i);
	for (size_t i = 0; i < run->count; i++)
		compress(output, output + 8, run, i);
}

void blake3_runs_portable(const struct blake3_run *runs, size_t count)
{
	uint32_t output[16];

	for (size_t i = 0; i < count; i++) {
		hash_run(output, &runs[i]);
		store_words(runs[i].out, output, 8);
	}
}

void blake3_long_output(uint8_t *output, const struct blake3_run *run)
{
	uint32_t words[16] = { 0 };

	hash_run(words, run);
	store_words(output, words, ARRAY_SIZE(words));
}

void blake3_default_key(uint8_t *key)
{
	store_words(key, blake3_iv, ARRAY_SIZE(blake3_iv));
}
