/* SHA-384 (FIPS 180-4): SHA-512 from a chain of its own, cut to 48 bytes. */

#include <string.h>

#include "lib/hash/sha512.h"

static const uint64_t initial_chain[] = { 0xcbbb9d5dc1059ed8, 0x629a292a367cd507,
					  0x9159015a3070dd17, 0x152fecd8f70e5939,
					  0x67332667ffc00b31, 0x8eb44a8768581511,
					  0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4 };

static void start(void *chain, const struct vcs_hash *algorithm UNUSED)
{
	memcpy(chain, initial_chain, sizeof(initial_chain));
}

static const struct block_hash block_hash = { SHA512_BLOCK_SIZE, start, sha512_pad, sha512_finish };

const struct vcs_hash sha384_algorithm = {
	.name = "sha384",
	.aliases = { "sha2-384" },
	.digest_size = 48,
	.collision_bits = 192,
	.preimage_bits = 384,
	.init = sha512_init,
	.update = sha512_update,
	.final = sha512_final,
	.kernels = sha512_kernels,
	.kernel_count = ARRAY_SIZE(sha512_kernels),
	.blocks = &block_hash,
};
