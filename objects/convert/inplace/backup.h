#ifndef OBJECTS_CONVERT_INPLACE_BACKUP_H
#define OBJECTS_CONVERT_INPLACE_BACKUP_H

/* Makes sure that a backup is fit to take the place of the repository that was made from it. */

#include "objects/convert/options.h"
#include "objects/convert/report.h"
#include "objects/repo/repo.h"

/*
 * Reads all of the backup in @dir. VCS_ECORRUPT if an object, ref, reflog or index that @live got
 * from it is damaged or gone. Unless forced, also for a damaged file that costs none of those, and
 * VCS_ECONFLICT if @live has newer work.
 */
MUST_CHECK int backup_check(struct convert_report *report, const char *dir, struct vcs_repo *live,
			    const struct convert_options *options, struct vcs_error *err);

#endif
