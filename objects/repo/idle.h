#ifndef OBJECTS_REPO_IDLE_H
#define OBJECTS_REPO_IDLE_H

/* Makes sure that nobody else is at work in a repository. */

#include "lib/hash/hash.h"

/* Differs once any file that a swap would replace has been written, added or removed. */
struct repo_fingerprint {
	uint8_t digest[HASH_MAX_DIGEST_SIZE];
};

/*
 * Fails while git holds a lock, collects garbage, receives objects, writes a pack or runs at all,
 * or is part-way through a rebase, am, bisect or notes merge. Clears abandoned locks of vcs.
 */
MUST_CHECK int idle_check(struct repo_fingerprint *out, const char *common_dir,
			  struct vcs_error *err);
/*
 * VCS_ELOCKED if a git, other than those that started us, runs in the repository or a work tree of
 * it. Even without a lock it may write later, under the hash that it read when it started.
 */
MUST_CHECK int idle_check_processes(const char *common_dir, struct vcs_error *err);

/* Whether @name, in an objects directory, is where git keeps a push until it is accepted. */
bool is_quarantine(const char *name);

#endif
