#ifndef LIB_HASH_HASH_H
#define LIB_HASH_HASH_H

/* The registry of hash algorithms, and the calls that work on any of them. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "lib/compiler.h"

#define HASH_MAX_DIGEST_SIZE 64
#define HASH_MAX_PREFIX_SIZE 32
#define HASH_STATE_SIZE 2560

enum hash_flag {
	HASH_OBJECT_FORMAT = 1 << 0, /* may name objects; its digest is at most 32 bytes */
	HASH_GIT_READS = 1 << 1,     /* stock git opens a repository in this format */
	HASH_STEERABLE = 1 << 2,     /* guards against accidents, not adversaries */
};

/* One message of a batch: @prefix (an object's header, say), then @data. */
struct hash_job {
	const uint8_t *prefix;
	size_t prefix_size; /* at most HASH_MAX_PREFIX_SIZE */
	const uint8_t *data;
	size_t size;
	uint8_t *digest;
};

struct hash_state;

struct vcs_hash {
	const char *name;
	const char *alias; /* another name in common use, or NULL */
	size_t digest_size;
	unsigned flags;

	/* The rest is for lib/hash/ alone. */
	void (*init)(struct hash_state *state);
	void (*update)(struct hash_state *state, const uint8_t *data, size_t size);
	void (*final)(uint8_t *digest, struct hash_state *state);
};

/* A running hash. It owns nothing, so it may be copied or abandoned. */
struct hash_state {
	const struct vcs_hash *algorithm;
	_Alignas(32) uint8_t opaque[HASH_STATE_SIZE];
};

/* Accepts any letter case and common spellings ("SHA-256"); NULL if there is none. */
const struct vcs_hash *hash_by_name(const char *name);
/* The registry in order; NULL past its end. */
const struct vcs_hash *hash_at(size_t index);
/* For git's formats, which know these two by name. SHA-256 is the default object format. */
const struct vcs_hash *hash_sha1(void);
const struct vcs_hash *hash_sha256(void);

/* None of these can fail, and any thread may call them. */
void hash_init(struct hash_state *state, const struct vcs_hash *algorithm);
void hash_update(struct hash_state *state, const void *data, size_t size);
void hash_final(uint8_t *digest, struct hash_state *state);
void hash_buffer(uint8_t *digest, const struct vcs_hash *algorithm, const void *data, size_t size);

/* Hashes independent messages of any lengths, several at a time where a kernel can. */
void hash_batch(const struct vcs_hash *algorithm, const struct hash_job *jobs, size_t count);

#endif
