#ifndef OBJECTS_CONVERT_TABLES_PUBLISHED_H
#define OBJECTS_CONVERT_TABLES_PUBLISHED_H

/*
 * The part of a table that objects do not give, in a ref that git can push and fetch: the pairs of
 * absent commits, and kept originals. docs/formats.md has the layout. Whoever can push may have
 * written it, so it is never preferred to what is recorded or can be computed.
 */

#include "objects/convert/known_ids.h"
#include "objects/map/writer.h"

#define PUBLISHED_PREFIX "refs/vcs/map/"
#define PUBLISHED_PAIRS "pairs"
#define PUBLISHED_ORIGINALS "originals"

/* For free(); NULL on failure. */
static inline char *published_ref_name(const struct vcs_hash *old_hash,
				       const struct vcs_hash *new_hash)
{
	return string_format(PUBLISHED_PREFIX "%s-%s", old_hash->name, new_hash->name);
}

struct published_counts {
	size_t pairs;
	size_t originals;
	bool changed;
};

/* Adds a commit to the ref, unless that says the same already. */
MUST_CHECK int table_publish(struct published_counts *out, struct vcs_repo *repo,
			     const struct map_table *table, struct vcs_error *err);

/* Visits the pairs that @repo has published for @own and @other, in either direction. */
MUST_CHECK int published_each_pair(struct vcs_repo *repo, const struct vcs_hash *own,
				   const struct vcs_hash *other, map_pair_visitor *visit,
				   void *context, struct vcs_error *err);
/* Adds to @ids the published pairs of those @unknown commits that it still lacks. */
MUST_CHECK int published_find_ids(struct vcs_repo *repo, struct known_ids *ids,
				  const struct oid_list *unknown, struct vcs_error *err);

/*
 * Adds to @out, whose hashes are set, each published original of a stored commit or tag, paired
 * with the id that it hashes to, unless @table, which may be NULL, has the object. They are not yet
 * shown to translate to those objects.
 */
MUST_CHECK int published_read_originals(struct map_builder *out, struct vcs_repo *repo,
					const struct map_table *table, struct vcs_error *err);
/* Whether there is any such original. */
MUST_CHECK int published_has_originals(bool *out, struct vcs_repo *repo,
				       const struct vcs_hash *other, const struct map_table *table,
				       struct vcs_error *err);
/* Says in @err which ref is at fault and how to do without it, and returns @rc. */
int published_blame(int rc, const struct vcs_hash *old_hash, const struct vcs_hash *new_hash,
		    struct vcs_error *err);
bool published_is_blamed(const struct vcs_error *err);

#endif
