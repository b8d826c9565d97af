/* SHA3-256 (FIPS 202). */

#include "lib/hash/cpu.h"
#include "lib/hash/keccak.h"

#define SUFFIX 0x06

static size_t pad(uint8_t *tail, size_t size, uint64_t total UNUSED, void *chain UNUSED)
{
	return keccak_pad(tail, size, SHA3_256_RATE, SUFFIX);
}

static const struct block_hash block_hash = { SHA3_256_RATE, keccak_start, pad, keccak_finish };

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx512-x8", 8, CPU_AVX512, 5, .compress = sha3_256_compress_avx512 },
	{ "avx2-x4", 4, CPU_AVX2, 2, .compress = sha3_256_compress_avx2 },
	{ "bmi", 1, CPU_AVX2, 1, .compress = sha3_256_compress_bmi },
#endif
	{ "portable", 1, 0, 1, .compress = sha3_256_compress_portable },
};

const struct vcs_hash sha3_256_algorithm = {
	.name = "sha3-256",
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT,
	.collision_bits = 128,
	.preimage_bits = 256,
	.init = block_hash_init,
	.update = block_hash_update,
	.final = block_hash_final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.blocks = &block_hash,
};
