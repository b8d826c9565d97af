/* OpenSSL's low-level calls cannot fail and need no set-up; its EVP costs over 1 ms to start. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

#include "lib/hash/algorithms.h"

static void init(struct hash_state *state)
{
	SHA256_Init((SHA256_CTX *)state->opaque);
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	SHA256_Update((SHA256_CTX *)state->opaque, data, size);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	SHA256_Final(digest, (SHA256_CTX *)state->opaque);
}

const struct vcs_hash sha256_algorithm = {
	.name = "sha256",
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT | HASH_GIT_READS,
	.init = init,
	.update = update,
	.final = final,
};
