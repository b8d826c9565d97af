#ifndef LIB_HASH_SHA_H
#define LIB_HASH_SHA_H

/* What SHA-1 and SHA-256 share (FIPS 180-4): the padding, and a chain of 32-bit words. */

#include "lib/byteorder.h"
#include "lib/hash/blocks.h"

#define SHA_BLOCK_SIZE ((size_t)64)

static inline size_t sha_pad(uint8_t *tail, size_t size, uint64_t total, void *chain UNUSED)
{
	size_t count = size + 1 + sizeof(total) <= SHA_BLOCK_SIZE ? 1 : 2;

	tail[size] = 0x80;
	memset(tail + size + 1, 0, SHA_BLOCK_SIZE - 1);
	store_be64(tail + count * SHA_BLOCK_SIZE - sizeof(total), total * 8);
	return count;
}

static inline void sha_finish(uint8_t *digest, void *chain, const struct vcs_hash *algorithm,
			      const struct hash_kernel *kernel UNUSED)
{
	const uint32_t *from = chain;
	size_t count = algorithm->digest_size / 4;

	for (size_t i = 0; i < count; i++)
		store_be32(digest + 4 * i, from[i]);
}

extern const _Alignas(16) uint32_t sha256_round_constants[64];

extern const struct block_hash sha1_blocks;
hash_compress_fn sha1_compress_openssl;

/* The kernels in simd/. */
hash_compress_fn sha1_compress_shani_x1, sha1_compress_shani_x2, sha1_compress_shani_x3,
	sha1_compress_shani_x4;
hash_compress_fn sha256_compress_shani_x2, sha256_compress_shani_x3;
hash_compress_fn sha256_compress_avx2_x8;
/* Those that the template in sha1dc/ makes. */
hash_compress_fn sha1_compress_avx512, sha1_compress_avx2;

#endif
