#ifndef OBJECTS_REVISION_ALIAS_H
#define OBJECTS_REVISION_ALIAS_H

/*
 * An alias is a ref "refs/OLD_ID". git takes digits that are no full id for the name of a ref, and
 * looks for it there first, so it finds the object without a table.
 */

#include "objects/repo/refs/refs.h"

#define ALIAS_PREFIX "refs/"
/* git's shortest abbreviation by default. Fewer digits are too often a word or a number. */
#define ALIAS_MIN_DIGITS 7

/* Whether @name has the shape of an alias. A ref of the user's may have it too. */
bool alias_name_parse(struct oid_prefix *out, const char *name);
/* Whether @name is an alias's for the object whose id under @hash is @id. */
bool alias_name_fits(const char *name, const struct vcs_oid *id, const struct vcs_hash *hash);

/*
 * What @old_id stands for by way of a replace ref, such as git filter-repo leaves for each commit
 * that it rewrote. A conversion pads the name of one whose object is gone. @table may be NULL.
 */
bool alias_find_replaced(struct vcs_oid *out, const struct vcs_repo *repo,
			 const struct map_table *table, const struct vcs_oid *old_id);

/*
 * Whether @maps or a replace ref show that @ref says no more than what its name was under @other,
 * or if that is NULL under any hash that has a table.
 */
bool ref_is_alias(const struct ref *ref, const struct vcs_repo *repo, const struct map_set *maps,
		  const struct vcs_hash *other);
/* Takes those out of @refs, whose order stays. */
MUST_CHECK int refs_drop_aliases(struct ref_list *refs, struct vcs_repo *repo,
				 const struct vcs_hash *other, struct vcs_error *err);

/* Whether @digits also start the own id of a stored object that is not @id. */
MUST_CHECK int alias_would_shadow(bool *out, const struct vcs_repo *repo,
				  const struct oid_prefix *digits, const struct vcs_oid *id,
				  struct vcs_error *err);

#endif
