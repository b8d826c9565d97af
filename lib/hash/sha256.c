/* OpenSSL's low-level calls cannot fail and need no set-up; its EVP costs over 1 ms to start. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

#include "lib/hash/cpu.h"
#include "lib/hash/sha.h"

static const uint32_t initial_chain[] = { 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
					  0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19 };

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

static void start(void *chain, const struct vcs_hash *algorithm UNUSED)
{
	memcpy(chain, initial_chain, sizeof(initial_chain));
}

/* Finishes a batch's last message. OpenSSL's context begins with the chain. */
static void compress_openssl(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	SHA256_CTX context = { 0 };

	memcpy(&context, chains[0], sizeof(initial_chain));
	SHA256_Update(&context, blocks[0], count * SHA_BLOCK_SIZE);
	memcpy(chains[0], &context, sizeof(initial_chain));
}

static const struct block_hash block_hash = { SHA_BLOCK_SIZE, start, sha_pad, sha_finish };

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "sha-ni-x3", 3, CPU_SHA | CPU_SSE41, 3, .compress = sha256_compress_shani_x3 },
	{ "sha-ni-x2", 2, CPU_SHA | CPU_SSE41, 2, .compress = sha256_compress_shani_x2 },
#endif
	{ "openssl", 1, 0, 1, .compress = compress_openssl },
};

const struct vcs_hash sha256_algorithm = {
	.name = "sha256",
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT | HASH_GIT_READS,
	.init = init,
	.update = update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.blocks = &block_hash,
};
