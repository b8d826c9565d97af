/* OpenSSL's low-level calls cannot fail and need no set-up; its EVP costs over 1 ms to start. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

#include "lib/hash/cpu.h"
#include "lib/hash/sha.h"

static const uint32_t initial_chain[] = { 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
					  0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19 };

const _Alignas(16) uint32_t sha256_round_constants[64] = {
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
	0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
	0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
	0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
	0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
	0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
	0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
	0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
	0xc67178f2,
};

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
	/* Never reached with SHA-NI: the row above takes any two messages. */
	{ "avx2-x8", 8, CPU_AVX2, 3, .compress = sha256_compress_avx2_x8 },
#endif
	{ "openssl", 1, 0, 1, .compress = compress_openssl },
};

const struct vcs_hash sha256_algorithm = {
	.name = "sha256",
	.aliases = { "sha2-256" },
	.digest_size = 32,
	.flags = HASH_OBJECT_FORMAT | HASH_GIT_READS,
	.collision_bits = 128,
	.preimage_bits = 256,
	.init = init,
	.update = update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.blocks = &block_hash,
};
