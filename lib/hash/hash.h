#ifndef LIB_HASH_HASH_H
#define LIB_HASH_HASH_H

/* The registry of hash algorithms, and the calls that work on any of them. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/cursor.h"
#include "lib/error.h"

#define HASH_MAX_DIGEST_SIZE 64
#define HASH_MAX_PREFIX_SIZE 32
#define HASH_STATE_SIZE 2560

enum hash_flag {
	HASH_OBJECT_FORMAT = 1 << 0, /* may name objects; its digest is at most 32 bytes */
	HASH_GIT_READS = 1 << 1,     /* stock git opens a repository in this format */
	HASH_STEERABLE = 1 << 2,     /* guards against accidents, not adversaries */
	HASH_NEEDS_KEY = 1 << 3, /* its fallback key, the bytes 0, 1, 2..., is only for timing */
};

/* One message of a batch: @prefix (an object's header, say), then @data. */
struct hash_job {
	const uint8_t *prefix;
	size_t prefix_size; /* at most HASH_MAX_PREFIX_SIZE */
	const uint8_t *data;
	size_t size;
	uint8_t *digest;
};

/* BLAKE2's tree parameters, with the meanings that its specification gives them. */
struct hash_tree {
	uint8_t fanout;
	uint8_t depth;
	uint32_t leaf_size;
	uint64_t node_offset;
	uint8_t node_depth;
	uint8_t inner_size;
	bool last_node;
};

/* Whatever is zero or empty keeps the algorithm's default. */
struct hash_params {
	size_t digest_size;
	struct span key;
	struct span salt;     /* padded with zeros */
	struct span personal; /* likewise */
	const struct hash_tree *tree;
};

/* The parameters that an algorithm takes; a maximum of 0 means none. */
struct hash_limits {
	size_t max_digest_size;
	size_t min_key_size;
	size_t max_key_size;
	size_t max_salt_size; /* and of the personalisation */
	uint64_t max_node_offset;
};

struct hash_state;
struct block_hash;

/* Absorbs @count blocks at @blocks[i] into @chains[i], for each lane. @count is not 0. */
typedef void hash_compress_fn(void *const chains[], const uint8_t *const blocks[], size_t count);
/* Runs rounds that take no input. */
typedef void hash_stir_fn(void *chain, unsigned rounds);

/* A message whose @chain has absorbed all but @tail: up to a whole block, and none only if empty.
 */
struct hash_ending {
	const void *chain;
	const uint8_t *tail;
	size_t size;
	uint8_t *digest;
};

/* Pads, absorbs and finishes @count messages, from 1 to the kernel's lanes. */
typedef void hash_close_fn(const struct hash_ending *endings, size_t count, size_t digest_size);

/* One implementation of an algorithm. */
struct hash_kernel {
	const char *name;
	unsigned lanes; /* how many messages it hashes at once */

	/* The rest is for lib/hash/ alone. */
	unsigned needs;	    /* enum cpu_feature */
	unsigned min_lanes; /* with fewer messages than this, the kernels after it are faster */
	hash_compress_fn *compress; /* NULL for a library that takes only whole streams */
	hash_stir_fn *stir;	    /* NULL unless the algorithm's finish() calls it */
	const void *calls;	    /* whatever else the algorithm wants of its kernels */
	/* Stands in for pad() and finish(), where closing is long enough to need lanes. May be
	 * NULL. */
	hash_close_fn *close;
};

struct vcs_hash {
	const char *name;
	const char *aliases[2]; /* other names in common use, or NULL */
	size_t digest_size;
	unsigned flags;
	/* The best known attacks take 2^bits steps; 0 where nothing is claimed. */
	unsigned collision_bits;
	unsigned preimage_bits;
	struct hash_limits limits;

	/* The rest is for lib/hash/ alone. */
	void (*init)(struct hash_state *state);
	/* Needed if there are limits, which @params is known to be within. */
	void (*init_params)(struct hash_state *state, const struct hash_params *params);
	void (*update)(struct hash_state *state, const uint8_t *data, size_t size);
	void (*final)(uint8_t *digest, struct hash_state *state);
	/* Fastest first. The last has one lane and needs nothing, so every search ends. */
	const struct hash_kernel *kernels;
	size_t kernel_count;
	const struct block_hash *blocks; /* needed if a kernel has compress() */
	/* Replaces the scheduler, as for a tree hash, which fills lanes its own way. May be NULL.
	 */
	void (*batch)(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		      const struct hash_job *jobs, size_t count);
};

/* A running hash. It owns nothing, so it may be copied or abandoned. */
struct hash_state {
	const struct vcs_hash *algorithm;
	const struct hash_kernel *kernel;
	size_t digest_size;
	_Alignas(16) uint8_t opaque[HASH_STATE_SIZE]; /* no stricter than malloc() */
};

/* Accepts any letter case and common spellings ("SHA-256"); NULL if there is none. */
const struct vcs_hash *hash_by_name(const char *name);
/* The registry in order; NULL past its end. */
const struct vcs_hash *hash_at(size_t index);
/* For git's formats, which know these two by name. SHA-256 is the default object format. */
const struct vcs_hash *hash_sha1(void);
const struct vcs_hash *hash_sha256(void);
/*
 * SHA-1 that detects collision attacks, as git's does: the digest of a message that is half of a
 * collision is all zeros. It is no object format of its own, and not in the registry.
 */
const struct vcs_hash *hash_sha1dc(void);

/* None of these can fail, and any thread may call them. */
void hash_init(struct hash_state *state, const struct vcs_hash *algorithm);
void hash_update(struct hash_state *state, const void *data, size_t size);
void hash_final(uint8_t *digest, struct hash_state *state);
void hash_buffer(uint8_t *digest, const struct vcs_hash *algorithm, const void *data, size_t size);

/* Starts a stream with a key or other parameters; @kernel may be NULL. Fails with VCS_EINVALID. */
MUST_CHECK int hash_init_params(struct hash_state *state, const struct vcs_hash *algorithm,
				const struct hash_kernel *kernel, const struct hash_params *params,
				struct vcs_error *err);

/* Hashes independent messages of any lengths, several at a time where a kernel can. */
void hash_batch(const struct vcs_hash *algorithm, const struct hash_job *jobs, size_t count);

/* The kernels that this CPU runs, less what VCS_CPU_DISABLE masks; NULL past the last. */
const struct hash_kernel *hash_kernel_at(const struct vcs_hash *algorithm, size_t index);
/* The ones that hash_init() and hash_batch() choose. */
const struct hash_kernel *hash_stream_kernel(const struct vcs_hash *algorithm);
const struct hash_kernel *hash_batch_kernel(const struct vcs_hash *algorithm);

/*
 * For tests and benchmarks, with a @kernel from hash_kernel_at(). A stream takes a kernel of one
 * lane. A batch takes any, and turns to those after it when too few messages are left.
 */
void hash_init_with(struct hash_state *state, const struct vcs_hash *algorithm,
		    const struct hash_kernel *kernel);
void hash_batch_with(const struct vcs_hash *algorithm, const struct hash_kernel *kernel,
		     const struct hash_job *jobs, size_t count);

#endif
