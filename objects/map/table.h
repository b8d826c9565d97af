#ifndef OBJECTS_MAP_TABLE_H
#define OBJECTS_MAP_TABLE_H

/* Translation tables: each pairs a repository's own ids with those under one other hash. */

#include "lib/text.h"
#include "objects/format/oid.h"

enum map_flag {
	MAP_ABSENT = 1 << 0, /* the id was given, not computed: the object was not at hand */
	MAP_PADDED = 1 << 1, /* and one id is the other, padded or cut; set with MAP_ABSENT */
};

enum map_side {
	MAP_OWN,
	MAP_OTHER,
};

struct map_pair {
	struct vcs_oid own;
	struct vcs_oid other;
	uint8_t flags;
};

static inline const struct vcs_oid *map_pair_id(const struct map_pair *pair, enum map_side side)
{
	return side == MAP_OWN ? &pair->own : &pair->other;
}

static inline bool map_pair_same_ids(const struct map_pair *a, const struct map_pair *b)
{
	return oid_equal(&a->own, &b->own) && oid_equal(&a->other, &b->other);
}

/* Whether one id is the other, padded or cut, whatever the flags say. */
bool map_pair_is_padding(const struct map_pair *pair, const struct vcs_hash *own,
			 const struct vcs_hash *other);

/* Both are mapped and only read, so lookups may run concurrently. */
struct map_set;
struct map_table;

/* Opens every table under @common_dir/vcs/; there may be none. */
MUST_CHECK int map_set_open(struct map_set **out, const char *common_dir,
			    const struct vcs_hash *own, struct vcs_error *err);
/* Adds the pairs under each of the common directories @lenders, whose own hash is the same. */
MUST_CHECK int map_set_open_borrowing(struct map_set **out, const char *common_dir,
				      const struct string_list *lenders, const struct vcs_hash *own,
				      struct vcs_error *err);
void map_set_free(struct map_set *set);
/* NULL past the last table, and where there is none for @other. The set owns them. */
const struct map_table *map_set_at(const struct map_set *set, size_t index);
const struct map_table *map_set_find(const struct map_set *set, const struct vcs_hash *other);

const struct vcs_hash *map_table_hash(const struct map_table *table, enum map_side side);
/* Reads every file whole and checks its checksum and order, which opening does not. */
MUST_CHECK int map_table_check(const struct map_table *table, struct vcs_error *err);
/* The same for every table of @set. */
MUST_CHECK int map_set_check(const struct map_set *set, struct vcs_error *err);
/* Only the checksums: several times faster, and enough to find what has decayed since writing. */
MUST_CHECK int map_set_check_sums(const struct map_set *set, struct vcs_error *err);

/* Looks @id up among the ids of @side. */
bool map_table_find(struct map_pair *out, const struct map_table *table, enum map_side side,
		    const struct vcs_oid *id);
/* Finds a recorded pair that shares only one id with @pair. */
bool map_table_contradicts(struct map_pair *out, const struct map_table *table,
			   const struct map_pair *pair);
/* Stores up to @limit distinct pairs whose id on @side starts with @prefix; returns how many. */
size_t map_table_find_prefix(struct map_pair *out, size_t limit, const struct map_table *table,
			     enum map_side side, const struct oid_prefix *prefix);
/* The object's bytes under the other hash, kept where translating cannot give them back. */
bool map_table_original(struct span *out, const struct map_table *table, const struct vcs_oid *own);

typedef int map_pair_visitor(void *context, const struct map_pair *pair, struct vcs_error *err);
/* Each distinct pair, by rising id on @side. Files that contradict each other are an error. */
MUST_CHECK int map_table_each(const struct map_table *table, enum map_side side,
			      map_pair_visitor *visit, void *context, struct vcs_error *err);

#endif
