/* SHA-512/256 (FIPS 180-4): SHA-512 from a chain of its own, cut to 32 bytes. */

#define OPENSSL_API_COMPAT 10101 /* see sha256.c */
#include <openssl/sha.h>

#include "lib/hash/hash.h"

#define DIGEST_SIZE 32

static const uint64_t initial_chain[] = { 0x22312194fc2bf72c, 0x9f555fa3c84c64c2,
					  0x2393b86b6f53b151, 0x963877195940eabd,
					  0x96283ee2a88effe3, 0xbe5e1e2553863992,
					  0x2b0199fc2c85b8aa, 0x0eb72ddc81c52ca2 };

/* OpenSSL has no low-level call for this variant, but its context begins with the chain. */
static void init(struct hash_state *state)
{
	SHA512_Init((SHA512_CTX *)state->opaque);
	memcpy(state->opaque, initial_chain, sizeof(initial_chain));
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	SHA512_Update((SHA512_CTX *)state->opaque, data, size);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	uint8_t whole[SHA512_DIGEST_LENGTH];

	SHA512_Final(whole, (SHA512_CTX *)state->opaque);
	memcpy(digest, whole, DIGEST_SIZE);
}

static const struct hash_kernel kernels[] = { { .name = "openssl", .lanes = 1 } };

const struct vcs_hash sha512_256_algorithm = {
	.name = "sha512-256",
	.aliases = { "sha2-512/256" },
	.digest_size = DIGEST_SIZE,
	.flags = HASH_OBJECT_FORMAT,
	.collision_bits = 128,
	.preimage_bits = 256,
	.init = init,
	.update = update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
};
