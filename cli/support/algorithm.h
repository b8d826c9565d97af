#ifndef CLI_SUPPORT_ALGORITHM_H
#define CLI_SUPPORT_ALGORITHM_H

/* Which algorithms the commands may recommend. */

#include "lib/hash/hash.h"

/* Whether collisions are out of an adversary's reach, with no secret key to help. */
bool algorithm_is_secure(const struct vcs_hash *hash);

/*
 * The algorithm with @needed_flags that @typed was meant to name, or NULL. People follow such
 * advice unread, so no guess is better than one that is weaker than what they wanted.
 */
const struct vcs_hash *algorithm_guess(const char *typed, unsigned needed_flags);

#endif
