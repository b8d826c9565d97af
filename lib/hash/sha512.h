#ifndef LIB_HASH_SHA512_H
#define LIB_HASH_SHA512_H

/* What SHA-512, SHA-384 and SHA-512/256 share (FIPS 180-4): all but the first chain and the length.
 */

#include "lib/hash/blocks.h"

#define SHA512_BLOCK_SIZE ((size_t)128)

extern const uint64_t sha512_round_constants[80];

/* Each algorithm's block_hash has a start() of its own, which its streams use too. */
size_t sha512_pad(uint8_t *tail, size_t size, uint64_t total, void *chain);
void sha512_finish(uint8_t *digest, void *chain, const struct vcs_hash *algorithm,
		   const struct hash_kernel *kernel);

void sha512_init(struct hash_state *state);
void sha512_update(struct hash_state *state, const uint8_t *data, size_t size);
void sha512_final(uint8_t *digest, struct hash_state *state);

#ifdef __x86_64__
#define SHA512_KERNEL_COUNT 3
#else
#define SHA512_KERNEL_COUNT 1
#endif
extern const struct hash_kernel sha512_kernels[SHA512_KERNEL_COUNT];

hash_compress_fn sha512_compress_avx512_x8, sha512_compress_avx2_x4;

#endif
