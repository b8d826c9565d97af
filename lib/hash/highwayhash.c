/* HighwayHash-256 as frozen in 2018, keyed with the bytes 0 to 31. */

#include "lib/hash/highwayhash.h"
#include "lib/hash/simd/kernels.h"

#include "lib/byteorder.h"
#include "lib/hash/blocks.h"
#include "lib/hash/cpu.h"

#define CLOSING_ROUNDS 10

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

static void start(void *opaque, const struct vcs_hash *algorithm UNUSED)
{
	static const uint64_t key[4] = { 0x0706050403020100, 0x0f0e0d0c0b0a0908, 0x1716151413121110,
					 0x1f1e1d1c1b1a1918 };
	static const uint64_t mul0[4] = { 0xdbe6d5d5fe4cce2f, 0xa4093822299f31d0,
					  0x13198a2e03707344, 0x243f6a8885a308d3 };
	static const uint64_t mul1[4] = { 0x3bd39e10cb0ef593, 0xc0acf169b5f18a8c,
					  0xbe5466cf34e90c6c, 0x452821e638d01377 };
	struct highway_chain *chain = opaque;

	UNROLLED
	for (size_t i = 0; i < 4; i++) {
		chain->v0[i] = mul0[i] ^ key[i];
		chain->v1[i] = mul1[i] ^ swap_halves(key[i]);
		chain->mul0[i] = mul0[i];
		chain->mul1[i] = mul1[i];
	}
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
	size_t whole = size & ~(size_t)3;
	uint32_t last = 0;

	if (size % HIGHWAY_PACKET_SIZE == 0)
		return size / HIGHWAY_PACKET_SIZE;
	mix_in_size(chain, (unsigned)size);

	/* Whole 32-bit words stay where they are; the odd bytes move to a fixed place. */
	if (size >= 16)
		last = load_le32(tail + size - 4);
	else if (size > whole)
		last = tail[whole] | tail[(whole + size) / 2] << 8 | tail[size - 1] << 16;
	memset(tail + whole, 0, HIGHWAY_PACKET_SIZE);
	store_le32(tail + (size >= 16 ? 28 : 16), last);
	return 1;
}

static void finish(uint8_t *digest, void *opaque, const struct vcs_hash *algorithm UNUSED,
		   const struct hash_kernel *kernel)
{
	struct highway_chain *chain = opaque;

	kernel->stir(chain, CLOSING_ROUNDS);
	/* Each half is a polynomial of 254 bits, reduced modulo x^128 + x^2 + x. */
	for (size_t i = 0; i < 4; i += 2) {
		uint64_t a0 = chain->v0[i] + chain->mul0[i];
		uint64_t a1 = chain->v0[i + 1] + chain->mul0[i + 1];
		uint64_t a2 = chain->v1[i] + chain->mul1[i];
		uint64_t a3 = (chain->v1[i + 1] + chain->mul1[i + 1]) & UINT64_MAX >> 2;

		store_le64(digest + 8 * i, a0 ^ a2 << 1 ^ a2 << 2);
		store_le64(digest + 8 * i + 8, a1 ^ (a3 << 1 | a2 >> 63) ^ (a3 << 2 | a2 >> 62));
	}
}

static const struct block_hash block_hash = { HIGHWAY_PACKET_SIZE, start, pad, finish };

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx2-x3", 3, CPU_AVX2, 3, .compress = highwayhash_compress_avx2_x3,
	  .stir = highwayhash_stir_avx2 },
	{ "avx2-x2", 2, CPU_AVX2, 2, .compress = highwayhash_compress_avx2_x2,
	  .stir = highwayhash_stir_avx2 },
	{ "avx2", 1, CPU_AVX2, 1, .compress = highwayhash_compress_avx2,
	  .stir = highwayhash_stir_avx2 },
	{ "sse4.1", 1, CPU_SSE41, 1, .compress = highwayhash_compress_sse41,
	  .stir = highwayhash_stir_sse41 },
#endif
	{ "portable", 1, 0, 1, .compress = compress_portable, .stir = stir_portable },
};

const struct vcs_hash highwayhash_algorithm = {
	.name = "highwayhash",
	.alias = "highwayhash256",
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT | HASH_STEERABLE,
	.init = block_hash_init,
	.update = block_hash_update,
	.final = block_hash_final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.blocks = &block_hash,
};
