#ifndef LIB_HASH_BLOCKS_H
#define LIB_HASH_BLOCKS_H

/*
 * Most hashes absorb fixed-size blocks into a chain and treat only the end of a message specially.
 * One that says how gets batches from the scheduler, and can use the streaming calls below; its
 * kernels see nothing but whole blocks.
 */

#include "lib/hash/hash.h"

/* Keccak has the largest of both. */
#define HASH_MAX_BLOCK_SIZE ((size_t)168)
#define HASH_MAX_CHAIN_SIZE 200
#define HASH_MAX_LANES 16

struct block_hash {
	size_t block_size;
	void (*start)(void *chain, const struct vcs_hash *algorithm);
	/*
	 * Makes the closing blocks in place and returns their count, 0 to 2. @tail holds the last
	 * @size of the message's @total bytes, up to a whole block, and @chain has absorbed the
	 * others. @size is 0 only for an empty message, so a last block can be marked as such.
	 */
	size_t (*pad)(uint8_t *tail, size_t size, uint64_t total, void *chain);
	void (*finish)(uint8_t *digest, void *chain, const struct vcs_hash *algorithm,
		       const struct hash_kernel *kernel);
};

/* Stands between the scheduler and its kernels, and so sees every block. */
struct block_driver {
	/* As @kernel's compress(). Only the first @used lanes hold messages. */
	void (*compress)(struct block_driver *driver, const struct hash_kernel *kernel,
			 void *const chains[], const uint8_t *const blocks[], unsigned used,
			 size_t count);
};

/* For an algorithm's own batch(): the scheduler, whose @driver may be NULL, and plain streams. */
void hash_in_lanes(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		   const struct hash_job *jobs, size_t count, struct block_driver *driver);
void hash_in_turn(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		  const struct hash_job *jobs, size_t count);

/* A message in progress. */
struct block_stream {
	_Alignas(16) uint8_t chain[HASH_MAX_CHAIN_SIZE]; /* kernels may not assume more */
	uint8_t staged[2 * HASH_MAX_BLOCK_SIZE];	 /* input that is no block as it lies */
	uint64_t taken; /* bytes of the message, absorbed or staged */
};

/* How many of the blocks of @size bytes, which is not 0, are not the last. */
static inline size_t blocks_before_last(size_t size, size_t block_size)
{
	/* Only Keccak's sizes need the division, which is slow beside a short message. */
	if (block_size & (block_size - 1))
		return (size - 1) / block_size;
	return (size - 1) >> __builtin_ctzll(block_size);
}

/* For the init, update and final of an algorithm that no library streams. */
void block_hash_init(struct hash_state *state);
void block_hash_update(struct hash_state *state, const uint8_t *data, size_t size);
void block_hash_final(uint8_t *digest, struct hash_state *state);
/* For an init_params() to adjust, after block_hash_init(). */
void *block_hash_chain(struct hash_state *state);

/* hash_buffer() without copying, for a @kernel of one lane that has close(). */
void block_hash_buffer(uint8_t *digest, const struct vcs_hash *algorithm,
		       const struct hash_kernel *kernel, const uint8_t *data, size_t size);

#endif
