/* OpenSSL's low-level calls cannot fail and need no set-up; its EVP costs over 1 ms to start. */
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

#include "lib/hash/cpu.h"
#include "lib/hash/sha.h"

static const uint32_t initial_chain[] = { 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476,
					  0xc3d2e1f0 };

static void init(struct hash_state *state)
{
	SHA1_Init((SHA_CTX *)state->opaque);
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	SHA1_Update((SHA_CTX *)state->opaque, data, size);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	SHA1_Final(digest, (SHA_CTX *)state->opaque);
}

static void start(void *chain, const struct vcs_hash *algorithm UNUSED)
{
	memcpy(chain, initial_chain, sizeof(initial_chain));
}

/* OpenSSL's context begins with the chain. */
void sha1_compress_openssl(void *const chains[], const uint8_t *const blocks[], size_t count)
{
	SHA_CTX context = { 0 };

	memcpy(&context, chains[0], sizeof(initial_chain));
	SHA1_Update(&context, blocks[0], count * SHA_BLOCK_SIZE);
	memcpy(chains[0], &context, sizeof(initial_chain));
}

const struct block_hash sha1_blocks = { SHA_BLOCK_SIZE, start, sha_pad, sha_finish };

static const struct hash_kernel kernels[] = {
#ifdef __x86_64__
	{ "avx512-x16", 16, CPU_AVX512, 10, .compress = sha1_compress_avx512 },
	{ "sha-ni-x4", 4, CPU_SHA | CPU_SSE41, 4, .compress = sha1_compress_shani_x4 },
	{ "sha-ni-x3", 3, CPU_SHA | CPU_SSE41, 3, .compress = sha1_compress_shani_x3 },
	{ "sha-ni-x2", 2, CPU_SHA | CPU_SSE41, 2, .compress = sha1_compress_shani_x2 },
	/* Never reached with SHA-NI: the row above takes any two messages. */
	{ "avx2-x8", 8, CPU_AVX2, 3, .compress = sha1_compress_avx2 },
#endif
	{ "openssl", 1, 0, 1, .compress = sha1_compress_openssl },
};

const struct vcs_hash sha1_algorithm = {
	.name = "sha1",
	.digest_size = 20,
	.flags = HASH_OBJECT_FORMAT | HASH_GIT_READS,
	.collision_bits = 63, /* SHAttered, 2017 */
	.preimage_bits = 160,
	.init = init,
	.update = update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
	.blocks = &sha1_blocks,
};
