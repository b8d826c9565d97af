#ifndef OBJECTS_REPO_IDENTITY_H
#define OBJECTS_REPO_IDENTITY_H

/* Who is at work, and when, from git's environment variables and config. */

#include "objects/repo/config/config.h"

enum identity_role {
	IDENTITY_AUTHOR,
	IDENTITY_COMMITTER,
};

/*
 * "Name <email> 1600000000 +0000", for free(). With @strict, as for a commit, a name or address
 * that would be a poor guess is VCS_EINVALID; without, as for a reflog, the guess is taken.
 */
MUST_CHECK int identity_line(char **out, const struct config *config, enum identity_role role,
			     bool strict, struct vcs_error *err);

#endif
