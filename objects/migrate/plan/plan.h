#ifndef OBJECTS_MIGRATE_PLAN_PLAN_H
#define OBJECTS_MIGRATE_PLAN_PLAN_H

/* The repositories under a folder, and the order in which they can be converted. */

#include "objects/convert/options.h"

#define PLAN_NONE SIZE_MAX

struct planned_repo {
	char *name; /* its path within the folder */
	char *path; /* absolute: its work tree, or its git directory if it is bare */
	const struct vcs_hash *hash; /* NULL if it does not open */
	bool bare;
	size_t lender; /* the repository whose objects it borrows, or PLAN_NONE */
	/* Those that may hold its gitlinks' commits. Where that is mutual, some come later. */
	size_t *submodules;
	size_t submodule_count;
	unsigned level;			 /* above those of its lender and earlier submodules */
	struct string_list outside_urls; /* of submodules that are not under the folder */
	struct string_list problems;	 /* each keeps it from being converted */
	uint64_t objects;		 /* its own, not the borrowed ones */
	uint64_t bytes;
};

/* Zero-initialise. */
struct migration_plan {
	struct planned_repo *repos; /* by level, then by name */
	size_t count;
	struct string_list warnings;
};

/* Only reads. What is wrong with one repository is among its problems, and no failure. */
MUST_CHECK int migration_plan_make(struct migration_plan *plan, const char *dir,
				   const struct convert_options *options, struct vcs_error *err);
void migration_plan_release(struct migration_plan *plan);

#endif
