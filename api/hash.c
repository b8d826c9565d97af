#include "vcs/hash.h"

#include <stdlib.h>

#include "api/arguments.h"
#include "lib/system/system.h"

/* Enough for the scheduler to keep its lanes full, and few enough for the stack. */
#define JOBS_AT_ONCE 256

_Static_assert(VCS_HASH_MAX_SIZE >= HASH_MAX_DIGEST_SIZE, "callers size their digests by it");

struct vcs_hasher {
	struct hash_state state;
};

const struct vcs_hash *vcs_hash_by_name(const char *name)
{
	return hash_by_name(name);
}

const struct vcs_hash *vcs_hash_at(size_t index)
{
	return hash_at(index);
}

const char *vcs_hash_name(const struct vcs_hash *hash)
{
	return hash->name;
}

size_t vcs_hash_size(const struct vcs_hash *hash)
{
	return hash->digest_size;
}

unsigned vcs_hash_flags(const struct vcs_hash *hash)
{
	return (hash->flags & HASH_OBJECT_FORMAT ? VCS_HASH_OBJECT_FORMAT : 0) |
	       (hash->flags & HASH_STEERABLE ? VCS_HASH_STEERABLE : 0) |
	       (hash->flags & HASH_NEEDS_KEY ? VCS_HASH_NEEDS_KEY : 0);
}

static int check_unkeyed(const struct vcs_hash *hash, struct vcs_error *err)
{
	int rc = check_hash(hash, err);

	if (!rc && hash->flags & HASH_NEEDS_KEY)
		rc = error_set(err, VCS_EINVALID, "%s needs a key; use vcs_hasher_new()",
			       hash->name);
	return rc;
}

int vcs_hash_buffer(uint8_t *digest, const struct vcs_hash *hash, const void *data, size_t size,
		    struct vcs_error *err)
{
	int rc = check_unkeyed(hash, err);

	if (!rc)
		hash_buffer(digest, hash, size ? data : "", size);
	return rc;
}

int vcs_hash_batch(uint8_t *digests, const struct vcs_hash *hash,
		   const struct vcs_message *messages, size_t count, struct vcs_error *err)
{
	struct hash_job jobs[JOBS_AT_ONCE];
	int rc = check_unkeyed(hash, err);

	while (!rc && count) {
		size_t part = MIN_OF(count, ARRAY_SIZE(jobs));

		for (size_t i = 0; i < part; i++, messages++, digests += hash->digest_size)
			jobs[i] = (struct hash_job){ .data = messages->size ? messages->data : "",
						     .size = messages->size,
						     .digest = digests };
		hash_batch(hash, jobs, part);
		count -= part;
	}
	return rc;
}

int vcs_hasher_new(struct vcs_hasher **out, const struct vcs_hash *hash, const void *key,
		   size_t key_size, struct vcs_error *err)
{
	const struct hash_params params = { .key = span_of(key, key_size) };
	struct vcs_hasher *hasher = malloc(sizeof(*hasher));
	int rc = hasher ? check_hash(hash, err) : error_no_memory(err);

	if (!rc)
		rc = hash_init_params(&hasher->state, hash, NULL, &params, err);
	if (rc)
		free(hasher);
	*out = rc ? NULL : hasher;
	return rc;
}

void vcs_hasher_update(struct vcs_hasher *hasher, const void *data, size_t size)
{
	hash_update(&hasher->state, data, size);
}

void vcs_hasher_digest(uint8_t *digest, const struct vcs_hasher *hasher)
{
	struct hash_state copy = hasher->state;

	hash_final(digest, &copy);
	memory_wipe(&copy, sizeof(copy));
}

void vcs_hasher_free(struct vcs_hasher *hasher)
{
	if (hasher)
		memory_wipe(hasher, sizeof(*hasher));
	free(hasher);
}
