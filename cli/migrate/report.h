#ifndef CLI_MIGRATE_REPORT_H
#define CLI_MIGRATE_REPORT_H

/* Tells what a migration did. Every repository must have had its turn. */

#include "objects/migrate/migrate.h"

/* Warnings and errors, on standard error. */
MUST_CHECK int migration_print_problems(const struct migration *migration, struct vcs_error *err);
/* A line for each repository that changed, then the totals. */
void migration_print_summary(const struct migration *migration);
void migration_print_json(const struct migration *migration);
/* What the command returns: 0, STATUS_NO or VCS_ECHOICE. */
int migration_verdict(const struct migration *migration);

#endif
