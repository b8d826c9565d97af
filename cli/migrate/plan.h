#ifndef CLI_MIGRATE_PLAN_H
#define CLI_MIGRATE_PLAN_H

/* Prints a migration's plan. As text, its warnings are left to the caller. */

#include "cli/support/json.h"
#include "objects/migrate/plan/plan.h"

/* The order and each repository's problems, on standard output. */
MUST_CHECK int plan_print(const struct migration_plan *plan, struct vcs_error *err);
/* What is missing from the folder, if anything, and the choices; on standard error. */
MUST_CHECK int plan_print_outside(const struct migration_plan *plan, const struct vcs_hash *hash,
				  struct vcs_error *err);
/* The same without the choice of fetching, which a job cannot do. */
MUST_CHECK int plan_print_outside_of_jobs(const struct migration_plan *plan,
					  const struct vcs_hash *hash, struct vcs_error *err);
/* The whole plan, as members of an open object. */
void plan_print_json(struct json *json, const struct migration_plan *plan);

#endif
