/* BLAKE2s-256. */

#include "lib/hash/blake2.h"
#include "lib/hash/cpu.h"

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx512-x16", 16, CPU_AVX512, 9, .compress = blake2s_compress_avx512_x16 },
	{ "avx2-x8", 8, CPU_AVX2, 2, .compress = blake2s_compress_avx2_x8 },
	{ "avx2", 1, CPU_AVX2, 1, .compress = blake2s_compress_avx2 },
#endif
	{ "portable", 1, 0, 1, .compress = blake2s_compress_portable },
};

const struct vcs_hash blake2s_algorithm = {
	.name = "blake2s",
	.aliases = { "blake2s-256" },
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT,
	.collision_bits = 128,
	.preimage_bits = 256,
	.limits = { .max_digest_size = 32,
		    .max_key_size = 32,
		    .max_salt_size = 8,
		    .max_node_offset = ((uint64_t)1 << 48) - 1 },
	.init = block_hash_init,
	.init_params = blake2_init_params,
	.update = block_hash_update,
	.final = block_hash_final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.blocks = &blake2s_blocks,
};
