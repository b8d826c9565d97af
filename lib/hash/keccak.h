#ifndef LIB_HASH_KECCAK_H
#define LIB_HASH_KECCAK_H

/* The permutation and padding of FIPS 202, which SHA3-256, SHAKE128 and KangarooTwelve share. */

#include "lib/hash/blocks.h"

#define KECCAK_WORDS 25
#define KECCAK_ROUNDS 24

/* The rate is the state's 200 bytes less twice the security level. */
#define SHA3_256_RATE ((size_t)136)
#define SHAKE128_RATE ((size_t)168)
/* KangarooTwelve's sponge is SHAKE128's with only the last rounds. */
#define K12_RATE SHAKE128_RATE
#define K12_ROUNDS 12

extern const uint64_t keccak_round_constants[KECCAK_ROUNDS];

hash_compress_fn sha3_256_compress_portable, sha3_256_compress_bmi, sha3_256_compress_avx2;
hash_compress_fn shake128_compress_portable, shake128_compress_bmi, shake128_compress_avx2;
hash_compress_fn k12_compress_portable, k12_compress_bmi, k12_compress_avx2;
hash_compress_fn sha3_256_compress_avx512, shake128_compress_avx512, k12_compress_avx512;

/* The first @size bytes of output, at most the rate. */
void keccak_squeeze(uint8_t *digest, size_t size, const uint64_t *chain);

/* For a struct block_hash. */
void keccak_start(void *chain, const struct vcs_hash *algorithm);
size_t keccak_pad(uint8_t *tail, size_t size, size_t rate, uint8_t suffix);
void keccak_finish(uint8_t *digest, void *chain, const struct vcs_hash *algorithm,
		   const struct hash_kernel *kernel);

#endif
