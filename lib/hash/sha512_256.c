/* SHA-512/256 (FIPS 180-4): SHA-512 from a chain of its own, cut to 32 bytes. */

#include <string.h>

#include "lib/hash/sha512.h"

static const uint64_t initial_chain[] = { 0x22312194fc2bf72c, 0x9f555fa3c84c64c2,
					  0x2393b86b6f53b151, 0x963877195940eabd,
					  0x96283ee2a88effe3, 0xbe5e1e2553863992,
					  0x2b0199fc2c85b8aa, 0x0eb72ddc81c52ca2 };

static void start(void *chain, const struct vcs_hash *algorithm UNUSED)
{
	memcpy(chain, initial_chain, sizeof(initial_chain));
}

static const struct block_hash block_hash = { SHA512_BLOCK_SIZE, start, sha512_pad, sha512_finish };

const struct vcs_hash sha512_256_algorithm = {
	.name = "sha512-256",
	.aliases = { "sha2-512/256" },
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT,
	.collision_bits = 128,
	.preimage_bits = 256,
	.init = sha512_init,
	.update = sha512_update,
	.final = sha512_final,
	.kernels = sha512_kernels,
	.kernel_count = ARRAY_SIZE(sha512_kernels),
	.blocks = &block_hash,
};
