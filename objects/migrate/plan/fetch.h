#ifndef OBJECTS_MIGRATE_PLAN_FETCH_H
#define OBJECTS_MIGRATE_PLAN_FETCH_H

#include "objects/migrate/plan/plan.h"

/*
 * Mirrors the submodules from outside, and their own, into the empty directory @dir, and appends
 * the mirrors' paths to @paths. One that cannot be fetched adds to the warnings of @plan. The URLs
 * come from commits, so git's protocol policy for submodules applies.
 */
MUST_CHECK int migration_fetch_outside(struct string_list *paths, struct migration_plan *plan,
				       const char *dir, const struct convert_options *options,
				       struct vcs_error *err);

#endif
