#ifndef OBJECTS_CONVERT_STATE_MTIME_H
#define OBJECTS_CONVERT_STATE_MTIME_H

#include <time.h>

#include "lib/newfile.h"

/* Commits the lock @file, dated @mtime. */
MUST_CHECK int commit_with_mtime(struct newfile *file, struct timespec mtime,
				 struct vcs_error *err);

#endif
