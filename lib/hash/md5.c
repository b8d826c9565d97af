/* MD5, for old checksum lists: collisions take seconds to make. */

#define OPENSSL_API_COMPAT 10101 /* see sha256.c */
#include <openssl/md5.h>

#include "lib/hash/hash.h"

static void init(struct hash_state *state)
{
	MD5_Init((MD5_CTX *)state->opaque);
}

static void update(struct hash_state *state, const uint8_t *data, size_t size)
{
	MD5_Update((MD5_CTX *)state->opaque, data, size);
}

static void final(uint8_t *digest, struct hash_state *state)
{
	MD5_Final(digest, (MD5_CTX *)state->opaque);
}

static const struct hash_kernel kernels[] = { { .name = "openssl", .lanes = 1 } };

const struct vcs_hash md5_algorithm = {
	.name = "md5",
	.digest_size = MD5_DIGEST_LENGTH,
	.flags = HASH_STEERABLE,
	.collision_bits = 18, /* Xie, Liu and Feng, 2013 */
	.preimage_bits = 123, /* Sasaki and Aoki, 2009 */
	.init = init,
	.update = update,
	.final = final,
	.kernels = kernels,
	.kernel_count = ARRAY_SIZE(kernels),
};
