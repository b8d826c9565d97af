#ifndef OBJECTS_CONVERT_INPLACE_SWAP_H
#define OBJECTS_CONVERT_INPLACE_SWAP_H

/*
 * Replaces the enlisted members of a site so that git never sees a mixture:
 *
 *  1. Each gets a guard in place of its config, and git declines to open it.
 *  2. If none has changed since it was enlisted, the journal is written. From here on the next
 *     run finishes a swap that was killed. One that fails is rolled back, until step 4 has begun.
 *  3. The old parts move out and the new ones in. HEAD, "objects" and "refs" are never missing,
 *     or git would pass over this repository and find one around it.
 *  4. Each gets its new config.
 */

#include "objects/convert/inplace/repo_set.h"

/* Directories are relative to the top repository, and mirror the site. */
struct swap {
	enum journal_kind kind;
	const char *incoming; /* holds the new parts, and is used up */
	const char *shelf;    /* the old repository becomes its next number */
};

/* Refuses what a rename could not move, or what other repositories may share. */
MUST_CHECK int swap_check_movable(const struct repo_set *repos, const struct member *member,
				  struct vcs_error *err);
/* Makes @dir look like a repository with @config and the work trees of @member. */
MUST_CHECK int swap_furnish(const char *dir, const struct member *member, struct span config,
			    struct vcs_error *err);
/* Takes steps 1 and 2. repo_set_settle() then takes the others, or takes these back. */
MUST_CHECK int swap_commit(const struct repo_set *repos, const struct swap *swap,
			   struct vcs_error *err);
/* Calls repo_set_settle() after the outcome @rc of all before it, and returns the overall outcome.
 */
MUST_CHECK int swap_conclude(struct repo_set *repos, int rc, struct vcs_error *err);

#endif
