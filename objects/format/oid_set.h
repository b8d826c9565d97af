#ifndef OBJECTS_FORMAT_OID_SET_H
#define OBJECTS_FORMAT_OID_SET_H

#include "objects/format/oid.h"

#define OID_SET_ABSENT UINT32_MAX

/*
 * Ids can be steered under some hashes, and any id can be written into a tree, so tables
 * bucket by a keyed hash of the whole id rather than by its first bytes.
 */
struct oid_bucket_key {
	uint64_t words[4];
};

/* A fresh random key. */
struct oid_bucket_key oid_bucket_key_new(void);

static inline uint64_t oid_bucket_fold(uint64_t a, uint64_t b)
{
	__extension__ unsigned __int128 product = (unsigned __int128)a * b;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t oid_bucket(const struct oid_bucket_key *key, const struct vcs_oid *id)
{
	uint64_t low = oid_bucket_fold(load_le64(id->bytes) ^ key->words[0],
				       load_le64(id->bytes + 8) ^ key->words[1]);
	uint64_t high = oid_bucket_fold(load_le64(id->bytes + 16) ^ key->words[2],
					load_le64(id->bytes + 24) ^ key->words[3]);

	return oid_bucket_fold(low ^ key->words[3], high ^ key->words[0]);
}

/*
 * Numbers distinct ids 0, 1, 2... as they are added; a parallel array makes it a map.
 * Zero-initialise. Lookups may run concurrently while nothing is added.
 */
struct oid_set {
	struct oid_list list; /* by number */
	uint32_t *slots;
	size_t slot_count;
	struct oid_bucket_key key;
};

/* The number of @id, or OID_SET_ABSENT. */
uint32_t oid_set_find(const struct oid_set *set, const struct vcs_oid *id);
/* @number and @added may be NULL. */
MUST_CHECK int oid_set_add(uint32_t *number, bool *added, struct oid_set *set,
			   const struct vcs_oid *id, struct vcs_error *err);
void oid_set_release(struct oid_set *set);

static inline bool oid_set_contains(const struct oid_set *set, const struct vcs_oid *id)
{
	return oid_set_find(set, id) != OID_SET_ABSENT;
}

#endif
