/* HighwayHash as frozen in 2018. The widths differ only in how they close. */

#include <string.h>

#include "lib/hash/cpu.h"
#include "lib/hash/highwayhash.h"
#include "lib/hash/simd/kernels.h"

static uint64_t swap_halves(uint64_t word)
{
	return word << 32 | word >> 32;
}

/* Unrolled, so that the table turns into constant shifts. */
static ALWAYS_INLINE void add_zipped(uint64_t to[2], const uint64_t from[2])
{
	static const uint8_t source[16] = { HIGHWAY_ZIPPER };
	uint64_t zipped[2] = { 0 };

	UNROLLED
	for (unsigned i = 0; i < 16; i++)
		zipped[i / 8] |= (from[source[i] / 8] >> source[i] % 8 * 8 & 0xff) << i % 8 * 8;
	to[0] += zipped[0];
	to[1] += zipped[1];
}

static void mix(struct highway_chain *chain, const uint64_t words[4])
{
	for (size_t i = 0; i < 4; i++) {
		chain->v1[i] += chain->mul0[i] + words[i];
		chain->mul0[i] ^= (uint32_t)chain->v1[i] * (chain->v0[i] >> 32);
		chain->v0[i] += chain->mul1[i];
		chain->mul1[i] ^= (uint32_t)chain->v0[i] * (chain->v1[i] >> 32);
	}
	for (size_t i = 0; i < 4; i += 2) {
		add_zipped(chain->v0 + i, chain->v1 + i);
		add_zipped(chain->v1 + i, chain->v0 + i);
	}
}

static void compress_portable(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	for (const uint8_t *packet = blocks[0]; count--; packet += HIGHWAY_PACKET_SIZE) {
		uint64_t words[4];

		for (size_t i = 0; i < 4; i++)
			words[i] = load_le64(packet + 8 * i);
		mix(chains[0], words);
	}
}

static void stir_portable(void *opaque, unsigned rounds)
{
	struct highway_chain *chain = opaque;

	while (rounds--) {
		uint64_t words[4];

		for (size_t i = 0; i < 4; i++)
			words[i] = swap_halves(chain->v0[i ^ 2]);
		mix(chain, words);
	}
}

static ALWAYS_INLINE void start_keyed(struct highway_chain *chain, const uint64_t key[4])
{
	static const uint64_t mul0[4] = { 0xdbe6d5d5fe4cce2f, 0xa4093822299f31d0,
					  0x13198a2e03707344, 0x243f6a8885a308d3 };
	static const uint64_t mul1[4] = { 0x3bd39e10cb0ef593, 0xc0acf169b5f18a8c,
					  0xbe5466cf34e90c6c, 0x452821e638d01377 };

	UNROLLED
	for (size_t i = 0; i < 4; i++) {
		chain->v0[i] = mul0[i] ^ key[i];
		chain->v1[i] = mul1[i] ^ swap_halves(key[i]);
		chain->mul0[i] = mul0[i];
		chain->mul1[i] = mul1[i];
	}
}

/* The default key is the bytes 0 to 31. */
static void start(void *chain, const struct vcs_hash *algorithm UNUSED)
{
	static const uint64_t key[4] = { 0x0706050403020100, 0x0f0e0d0c0b0a0908, 0x1716151413121110,
					 0x1f1e1d1c1b1a1918 };

	start_keyed(chain, key);
}

void highwayhash_init_params(struct hash_state *state, const struct hash_params *params)
{
	uint64_t key[4];

	block_hash_init(state);
	if (!params->key.size)
		return;
	for (size_t i = 0; i < 4; i++)
		key[i] = load_le64(params->key.data + 8 * i);
	start_keyed(block_hash_chain(state), key);
}

/* Stands in for a length field. @size is 1 to 31. */
static void mix_in_size(struct highway_chain *chain, unsigned size)
{
	const uint64_t each_half = 0x100000001;
	uint64_t wrapped = (((uint64_t)1 << size) - 1) * each_half;

	for (size_t i = 0; i < 4; i++) {
		uint64_t word = chain->v1[i];

		chain->v0[i] += size * each_half;
		/* Rotates each 32-bit half left. */
		chain->v1[i] = (word << size & ~wrapped) | (word >> (32 - size) & wrapped);
	}
}

static size_t pad(uint8_t *tail, size_t size, uint64_t total UNUSED, void *chain)
{
	uint32_t odd_word;

	if (size % HIGHWAY_PACKET_SIZE == 0)
		return size / HIGHWAY_PACKET_SIZE;
	mix_in_size(chain, (unsigned)size);
	odd_word = highway_odd_word(tail, size);
	memset(tail + size - size % 4, 0, HIGHWAY_PACKET_SIZE);
	store_le32(tail + 4 * highway_odd_place(size), odd_word);
	return 1;
}

/* Each half is a polynomial of 254 bits, reduced modulo x^128 + x^2 + x. */
static void reduce(uint8_t *digest, const uint64_t low[2], const uint64_t high[2])
{
	uint64_t top = high[1] & UINT64_MAX >> 2;

	store_le64(digest, low[0] ^ high[0] << 1 ^ high[0] << 2);
	store_le64(digest + 8, low[1] ^ (top << 1 | high[0] >> 63) ^ (top << 2 | high[0] >> 62));
}

static void finish(uint8_t *digest, void *opaque, const struct vcs_hash *algorithm,
		   const struct hash_kernel *kernel)
{
	struct highway_chain *chain = opaque;
	uint64_t low[4], high[4];

	kernel->stir(chain, highway_closing_rounds(algorithm->digest_size));
	for (size_t i = 0; i < 4; i++) {
		low[i] = chain->v0[i] + chain->mul0[i];
		high[i] = chain->v1[i] + chain->mul1[i];
	}
	if (algorithm->digest_size == 8) {
		store_le64(digest, low[0] + high[0]);
	} else if (algorithm->digest_size == 16) {
		store_le64(digest, low[0] + high[2]);
		store_le64(digest + 8, low[1] + high[3]);
	} else {
		reduce(digest, low, high);
		reduce(digest + 16, low + 2, high + 2);
	}
}

const struct block_hash highwayhash_blocks = { HIGHWAY_PACKET_SIZE, start, pad, finish };

const struct hash_kernel highwayhash_kernels[] = {
#if defined(__x86_64__)
	{ "avx2-x3", 3, CPU_AVX2, 3, .compress = highwayhash_compress_avx2_x3,
	  .close = highwayhash_close_avx2 },
	{ "avx2-x2", 2, CPU_AVX2, 2, .compress = highwayhash_compress_avx2_x2,
	  .close = highwayhash_close_avx2 },
	{ "avx2", 1, CPU_AVX2, 1, .compress = highwayhash_compress_avx2,
	  .close = highwayhash_close_avx2 },
	{ "sse4.1", 1, CPU_SSE41, 1, .compress = highwayhash_compress_sse41,
	  .stir = highwayhash_stir_sse41 },
#elif defined(__aarch64__)
	{ "neon", 1, CPU_NEON, 1, .compress = highwayhash_compress_neon,
	  .stir = highwayhash_stir_neon },
#endif
	{ "portable", 1, 0, 1, .compress = compress_portable, .stir = stir_portable },
};
