#ifndef OBJECTS_REPO_ADVICE_H
#define OBJECTS_REPO_ADVICE_H

#include "lib/hash/hash.h"

/* Chooses the words of a message, which must not send anyone to git where that cannot work. */
static inline const char *advice_for(const struct vcs_hash *hash, const char *with_git,
				     const char *without_git)
{
	return hash->flags & HASH_GIT_READS ? with_git : without_git;
}

/* Goes before a git command that nothing else can replace. */
static inline const char *advice_before_git(const struct vcs_hash *hash)
{
	return advice_for(hash, "", "`vcs convert --in-place --hash=sha256` and then ");
}

#endif
