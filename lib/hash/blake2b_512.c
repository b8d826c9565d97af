/* BLAKE2b at its full length, as b2sum gives it. */

#include "lib/hash/blake2.h"

const struct vcs_hash blake2b_512_algorithm = {
	.name = "blake2b-512",
	.digest_size = 64,
	.collision_bits = 256,
	.preimage_bits = 512,
	.limits = BLAKE2B_LIMITS,
	.init = block_hash_init,
	.init_params = blake2_init_params,
	.update = block_hash_update,
	.final = block_hash_final,
	.kernels = blake2b_kernels,
	.kernel_count = ARRAY_SIZE(blake2b_kernels),
	.blocks = &blake2b_blocks,
};
