/* BLAKE2b with 32 as its digest-length parameter, which is not BLAKE2b-512 cut short. */

#include "lib/hash/blake2.h"
#include "lib/hash/cpu.h"

const struct hash_kernel blake2b_kernels[] = {
#ifdef __x86_64__
	{ "avx512-x8", 8, CPU_AVX512, 5, .compress = blake2b_compress_avx512_x8 },
	{ "avx2-x4", 4, CPU_AVX2, 2, .compress = blake2b_compress_avx2_x4 },
	{ "avx2", 1, CPU_AVX2, 1, .compress = blake2b_compress_avx2 },
#endif
	{ "portable", 1, 0, 1, .compress = blake2b_compress_portable },
};

const struct vcs_hash blake2b_algorithm = {
	.name = "blake2b",
	.aliases = { "blake2b-256" },
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT,
	.collision_bits = 128,
	.preimage_bits = 256,
	.limits = BLAKE2B_LIMITS,
	.init = block_hash_init,
	.init_params = blake2_init_params,
	.update = block_hash_update,
	.final = block_hash_final,
	.kernels = blake2b_kernels,
	.kernel_count = ARRAY_SIZE(blake2b_kernels),
	.blocks = &blake2b_blocks,
};
