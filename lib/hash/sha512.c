/* SHA-512 (FIPS 180-4). Its digest is too long to name objects. */

#include <string.h>

#include "lib/hash/sha512.h"

static const uint64_t initial_chain[] = { 0x6a09e667f3bcc908, 0xbb67ae8584caa73b,
					  0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
					  0x510e527fade682d1, 0x9b05688c2b3e6c1f,
					  0x1f83d9abfb41bd6b, 0x5be0cd19137e2179 };

static void start(void *chain, const struct vcs_hash *algorithm UNUSED)
{
	memcpy(chain, initial_chain, sizeof(initial_chain));
}

static const struct block_hash block_hash = { SHA512_BLOCK_SIZE, start, sha512_pad, sha512_finish };

const struct vcs_hash sha512_algorithm = {
	.name = "sha512",
	.aliases = { "sha2-512" },
	.digest_size = 64,
	.collision_bits = 256,
	.preimage_bits = 512,
	.init = sha512_init,
	.update = sha512_update,
	.final = sha512_final,
	.kernels = sha512_kernels,
	.kernel_count = ARRAY_SIZE(sha512_kernels),
	.blocks = &block_hash,
};
