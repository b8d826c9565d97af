#ifndef OBJECTS_CONVERT_ALIASES_PLAN_H
#define OBJECTS_CONVERT_ALIASES_PLAN_H

/* Collects changes to a repository's aliases (see revision/alias.h), and makes them at once. */

#include "objects/revision/alias.h"

/* Why some digits get no alias. */
enum alias_obstacle {
	ALIAS_POSSIBLE,
	ALIAS_UNKNOWN,	 /* no old id starts with them */
	ALIAS_ABSENT,	 /* the object is not stored */
	ALIAS_AMBIGUOUS, /* several old ids do */
	ALIAS_SHADOWS,	 /* they are a native id or the start of one, or name another ref */
	ALIAS_OBSTACLES,
};

/* Zero-initialise. */
struct alias_plan {
	struct vcs_repo *repo;
	const struct map_set *maps;
	const struct vcs_hash *other;
	const struct map_table *table;
	struct ref_list refs;	   /* all that the repository has */
	struct string_list taken;  /* sorted: digits by which git finds a ref that is no alias */
	struct ref_list additions; /* may repeat until they are applied */
	struct ref_list removals;
	struct string_list refused; /* digits that are ambiguous or would shadow */
	size_t present;		    /* aliases that stay */
};

/* @maps, which has a table for @other, must outlive the plan. */
MUST_CHECK int alias_plan_begin(struct alias_plan *plan, struct vcs_repo *repo,
				const struct map_set *maps, const struct vcs_hash *other,
				struct vcs_error *err);
/* Plans an alias that is spelt as @digits, unless it exists. @obstacle may be NULL. */
MUST_CHECK int alias_plan_add(enum alias_obstacle *obstacle, struct alias_plan *plan,
			      struct span digits, struct vcs_error *err);
/* Plans to remove the aliases that a native id or another ref has come to clash with, or @all. */
MUST_CHECK int alias_plan_remove(struct alias_plan *plan, bool all, struct vcs_error *err);
/* Afterwards the lists hold each name once. @is_staged: nobody sees the repository yet. */
MUST_CHECK int alias_plan_apply(struct alias_plan *plan, bool is_staged, struct vcs_error *err);
void alias_plan_release(struct alias_plan *plan);

#endif
