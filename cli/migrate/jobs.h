#ifndef CLI_MIGRATE_JOBS_H
#define CLI_MIGRATE_JOBS_H

#include "objects/migrate/migrate.h"

/* `vcs migrate --jobs=@dir`: writes the lists and reports. Returns what a command does. */
int jobs_run(struct migration *migration, const char *dir, bool json, bool quiet,
	     struct vcs_error *err);

#endif
