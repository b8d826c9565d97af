/* BLAKE2bp: four leaves of BLAKE2b under one root, with 32 as the digest-length parameter. */

#include "lib/hash/blake2.h"
#include "lib/hash/cpu.h"

#ifdef __x86_64__
static const struct blake2_parallel avx2 = { sizeof(uint64_t), blake2b_compress_avx2,
					     blake2b_strided_avx2_x4 };
#endif
static const struct blake2_parallel portable = { sizeof(uint64_t), blake2b_compress_portable,
						 NULL };

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx2", 1, CPU_AVX2, 1, .calls = &avx2 },
#endif
	{ "portable", 1, 0, 1, .calls = &portable },
};

const struct vcs_hash blake2bp_algorithm = {
	.name = "blake2bp",
	.aliases = { "blake2bp-256" },
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT,
	.collision_bits = 128,
	.preimage_bits = 256,
	.limits = { .max_digest_size = 64, .max_key_size = 64 },
	.init = blake2_parallel_init,
	.init_params = blake2_parallel_init_params,
	.update = blake2_parallel_update,
	.final = blake2_parallel_final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.batch = blake2_parallel_batch,
};
