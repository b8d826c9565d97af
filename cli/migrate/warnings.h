#ifndef CLI_MIGRATE_WARNINGS_H
#define CLI_MIGRATE_WARNINGS_H

#include "objects/migrate/migrate.h"

/* On standard error. One that many repositories share comes once, with their names. */
MUST_CHECK int migration_print_warnings(const struct migration *migration, struct vcs_error *err);

#endif
