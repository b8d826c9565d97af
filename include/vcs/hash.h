#ifndef VCS_HASH_H
#define VCS_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "vcs/error.h"
#include "vcs/export.h"

VCS_BEGIN_DECLS

#define VCS_HASH_MAX_SIZE 64
#define VCS_HASH_MAX_STATE_SIZE 2048

/** An algorithm. It lasts as long as the process, and any thread may use it. Compare with ==. */
struct vcs_hash;

enum vcs_hash_flag {
	VCS_HASH_OBJECT_FORMAT = 1 << 0, /**< A repository may use it for its ids. */
	/** Collisions can be made on purpose, so a write that meets an existing id compares bytes.
	 */
	VCS_HASH_STEERABLE = 1 << 1,
	VCS_HASH_NEEDS_KEY = 1 << 2 /**< Only vcs_hasher_new() takes it. */
};

/** Find an algorithm in any letter case and common spelling ("SHA-256"); NULL if there is none. */
VCS_API const struct vcs_hash *vcs_hash_by_name(const char *name);
/** The built-in algorithms from index 0, then those registered; NULL past the last. */
VCS_API const struct vcs_hash *vcs_hash_at(size_t index);
/** The name that repositories record. */
VCS_API const char *vcs_hash_name(const struct vcs_hash *hash);
/** The size of a digest in bytes, at most VCS_HASH_MAX_SIZE. */
VCS_API size_t vcs_hash_size(const struct vcs_hash *hash);
/** A set of enum vcs_hash_flag. */
VCS_API unsigned vcs_hash_flags(const struct vcs_hash *hash);

/**
 * Hash one message into @digest, which has room for vcs_hash_size() bytes.
 *
 * Fails with VCS_EINVALID if @hash needs a key.
 */
VCS_API int vcs_hash_buffer(uint8_t *digest, const struct vcs_hash *hash, const void *data,
			    size_t size, struct vcs_error *err);

/** One message of a batch. @data may be NULL if @size is 0. */
struct vcs_message {
	const void *data;
	size_t size;
};

/**
 * Hash @count independent messages of any lengths, several at once where the CPU allows.
 *
 * @digests receives vcs_hash_size() bytes for each, back to back. Fails as vcs_hash_buffer().
 */
VCS_API int vcs_hash_batch(uint8_t *digests, const struct vcs_hash *hash,
			   const struct vcs_message *messages, size_t count, struct vcs_error *err);

/** A message that arrives in pieces. For one thread at a time. */
struct vcs_hasher;

/**
 * Start a stream, keyed unless @key_size is 0, when @key may be NULL.
 *
 * The caller releases *out with vcs_hasher_free().
 * Fails with VCS_EINVALID if @hash takes no key of this size, or needs one.
 */
VCS_API int vcs_hasher_new(struct vcs_hasher **out, const struct vcs_hash *hash, const void *key,
			   size_t key_size, struct vcs_error *err);
/** Add to the message. */
VCS_API void vcs_hasher_update(struct vcs_hasher *hasher, const void *data, size_t size);
/** Store the digest of the message so far. More may be added afterwards. */
VCS_API void vcs_hasher_digest(uint8_t *digest, const struct vcs_hasher *hasher);
/** Wipe and release a stream. */
VCS_API void vcs_hasher_free(struct vcs_hasher *hasher);

/**
 * An algorithm of your own.
 *
 * The library provides each state, aligned to 16 bytes, and may copy it with memcpy() or abandon
 * it: a state must own nothing and not point into itself. The calls cannot fail, and run on many
 * threads at once, each with its own state.
 */
struct vcs_hash_definition {
	size_t size; /**< sizeof(struct vcs_hash_definition) */
	/** 1 to 31 of a-z, 0-9 and inner '-', a letter first. No built-in name starts with "x-". */
	const char *name;
	size_t digest_size; /**< 20 or 32 for an object format, else 1 to VCS_HASH_MAX_SIZE. */
	size_t state_size;  /**< At most VCS_HASH_MAX_STATE_SIZE. */
	uint64_t flags;	    /**< VCS_HASH_OBJECT_FORMAT and VCS_HASH_STEERABLE, or neither. */
	void (*init)(void *state, void *payload);
	void (*update)(void *state, const void *data, size_t size);
	void (*final)(uint8_t *digest, void *state);
	void *payload; /**< For init(); may be NULL. */
};

/**
 * Add an algorithm to this process for good, before opening a repository that uses it.
 *
 * Any thread may call this at any time. @definition and its name are copied; its functions and
 * payload must stay valid. Fails with VCS_EINVALID, with VCS_EEXISTS if vcs_hash_by_name() finds
 * the name already, and with VCS_ELIMIT after 64 algorithms.
 */
VCS_API int vcs_hash_register(const struct vcs_hash **out,
			      const struct vcs_hash_definition *definition, struct vcs_error *err);

VCS_END_DECLS

#endif
