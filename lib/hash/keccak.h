#ifndef LIB_HASH_KECCAK_H
#define LIB_HASH_KECCAK_H

/* The sponge of FIPS 202, which SHA3-256, SHAKE128 and KangarooTwelve share. */

#include "lib/hash/blocks.h"

#define KECCAK_WORDS 25
#define KECCAK_ROUNDS 24
#define KECCAK_LANES 4

/* The rate is the state's 200 bytes less twice the security level. */
#define SHA3_256_RATE 136
#define SHAKE128_RATE 168
/* KangarooTwelve's sponge is SHAKE128's with only the last rounds. */
#define K12_RATE SHAKE128_RATE
#define K12_ROUNDS 12

extern const uint64_t keccak_round_constants[KECCAK_ROUNDS];

hash_compress_fn sha3_256_compress_portable, sha3_256_compress_bmi, sha3_256_compress_avx2;
hash_compress_fn shake128_compress_portable, shake128_compress_bmi, shake128_compress_avx2;
hash_compress_fn k12_compress_portable, k12_compress_bmi, k12_compress_avx2;

struct sponge {
	uint64_t chain[KECCAK_WORDS];
	size_t rate;
	size_t staged_size;
	uint8_t staged[HASH_MAX_BLOCK_SIZE];
};

/* Input on its way into a sponge. */
struct sponge_feed {
	struct sponge *sponge;
	const uint8_t *data;
	size_t size;
	/* Unless 0, ends the message: the bits of its domain, then the first bit of padding. */
	uint8_t suffix;
};

void sponge_init(struct sponge *sponge, size_t rate);
void sponge_absorb(struct sponge_feed feed, hash_compress_fn *compress);
/* Absorbs @feeds, each into a sponge of its own at one rate. @wide has KECCAK_LANES, or is NULL. */
void sponge_absorb_many(struct sponge_feed *feeds, size_t count, hash_compress_fn *narrow,
			hash_compress_fn *wide);
/* The first @size bytes of output, at most the rate. */
void keccak_squeeze(uint8_t *digest, size_t size, const uint64_t *chain);

/* For the streams of an algorithm that is one sponge. */
void keccak_init(struct hash_state *state);
void keccak_update(struct hash_state *state, const uint8_t *data, size_t size);
void keccak_final(uint8_t *digest, struct hash_state *state, uint8_t suffix);

/* For a struct block_hash. */
void keccak_start(void *chain, const struct vcs_hash *algorithm);
size_t keccak_pad(uint8_t *tail, size_t size, size_t rate, uint8_t suffix);
void keccak_finish(uint8_t *digest, void *chain, const struct vcs_hash *algorithm,
		   const struct hash_kernel *kernel);

#endif
