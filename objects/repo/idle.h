#ifndef OBJECTS_REPO_IDLE_H
#define OBJECTS_REPO_IDLE_H

/* Makes sure that nobody else is at work in a repository. */

#include "lib/hash/hash.h"

/* Differs once any file that a swap would replace has been written, added or removed. */
struct fingerprint {
	uint8_t digest[HASH_MAX_DIGEST_SIZE];
};

/*
 * Fails while git holds a lock, collects garbage, shows any other sign of running (see writers.h),
 * or is part-way through a rebase, am, bisect or notes merge. Clears abandoned locks of vcs.
 */
MUST_CHECK int idle_check(struct fingerprint *out, const char *common_dir, struct vcs_error *err);

#endif
