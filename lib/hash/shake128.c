/* SHAKE128 (FIPS 202). */

#include "lib/hash/cpu.h"
#include "lib/hash/keccak.h"

#define SUFFIX 0x1f

/* The only parameter is the length, and a shorter digest is the start of a longer one. */
static void init_params(struct hash_state *state, const struct hash_params *params UNUSED)
{
	block_hash_init(state);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	uint8_t usual[HASH_MAX_DIGEST_SIZE];

	block_hash_final(usual, state);
	keccak_squeeze(digest, state->digest_size, block_hash_chain(state));
}

static size_t pad(uint8_t *tail, size_t size, uint64_t total UNUSED, void *chain UNUSED)
{
	return keccak_pad(tail, size, SHAKE128_RATE, SUFFIX);
}

static const struct block_hash block_hash = { SHAKE128_RATE, keccak_start, pad, keccak_finish };

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx512-x8", 8, CPU_AVX512, 5, .compress = shake128_compress_avx512 },
	{ "avx2-x4", 4, CPU_AVX2, 2, .compress = shake128_compress_avx2 },
	{ "bmi", 1, CPU_AVX2, 1, .compress = shake128_compress_bmi },
#endif
	{ "portable", 1, 0, 1, .compress = shake128_compress_portable },
};

const struct vcs_hash shake128_algorithm = {
	.name = "shake128",
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT,
	.collision_bits = 128,
	.preimage_bits = 128,
	.limits = { .max_digest_size = HASH_MAX_DIGEST_SIZE },
	.init = block_hash_init,
	.init_params = init_params,
	.update = block_hash_update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.blocks = &block_hash,
};
