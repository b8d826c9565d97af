#ifndef OBJECTS_CONVERT_SWAP_WATCH_H
#define OBJECTS_CONVERT_SWAP_WATCH_H

/*
 * Notices that a repository was converted in place while we read it, even if that has been undone
 * since. In mid-swap it seems to have no refs.
 */

#include <time.h>

#include "objects/repo/repo.h"

/* Zero-initialise. The times are those of the last change of status. */
struct swap_watch {
	const struct vcs_repo *repo;
	struct timespec config;
	struct timespec refs;
	struct timespec own_dir;
};

/* Before anything is read from @repo. */
void swap_watch_begin(struct swap_watch *watch, const struct vcs_repo *repo);
/* After reading, which gave @rc. Returns that, unless a swap explains it or makes it wrong. */
MUST_CHECK int swap_watch_check(const struct swap_watch *watch, int rc, struct vcs_error *err);

#endif
