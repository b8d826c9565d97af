#ifndef OBJECTS_MIGRATE_PLAN_HOLDERS_H
#define OBJECTS_MIGRATE_PLAN_HOLDERS_H

/* Who has each of the commits that any repository wants. */

#include "objects/migrate/plan/planner.h"

struct holding {
	struct numbers repos;  /* that store it, or have converted it in place */
	struct numbers within; /* repositories with a part that does */
	bool supplied;	       /* by a repository or a map that the options name */
};

/* Zero-initialise. */
struct holders {
	struct oid_set ids;
	struct holding *holdings; /* by number in @ids */
};

/* Looks into each repository once, and into none if nothing is wanted. */
MUST_CHECK int holders_find(struct holders *out, const struct folder_planner *planner,
			    struct vcs_error *err);
void holders_release(struct holders *holders);

#endif
