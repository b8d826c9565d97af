#ifndef LIB_SMALL_FILE_H
#define LIB_SMALL_FILE_H

#include <time.h>

#include "lib/newfile.h"

/* Commits the lock @file, dated @mtime. */
MUST_CHECK int commit_with_mtime(struct newfile *file, struct timespec mtime,
				 struct vcs_error *err);

#endif
