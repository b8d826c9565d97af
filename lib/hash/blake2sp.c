/* BLAKE2sp: eight leaves of BLAKE2s under one root. */

#include "lib/hash/blake2.h"
#include "lib/hash/cpu.h"

#ifdef __x86_64__
static const struct blake2_parallel avx2 = { sizeof(uint32_t), blake2s_compress_avx2,
					     blake2s_strided_avx2_x8 };
#endif
static const struct blake2_parallel portable = { sizeof(uint32_t), blake2s_compress_portable,
						 NULL };

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx2", 1, CPU_AVX2, 1, .calls = &avx2 },
#endif
	{ "portable", 1, 0, 1, .calls = &portable },
};

const struct vcs_hash blake2sp_algorithm = {
	.name = "blake2sp",
	.aliases = { "blake2sp-256" },
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT,
	.collision_bits = 128,
	.preimage_bits = 256,
	.limits = { .max_digest_size = 32, .max_key_size = 32 },
	.init = blake2_parallel_init,
	.init_params = blake2_parallel_init_params,
	.update = blake2_parallel_update,
	.final = blake2_parallel_final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.batch = blake2_parallel_batch,
};
