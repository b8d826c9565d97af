#ifndef OBJECTS_REPO_TRUST_H
#define OBJECTS_REPO_TRUST_H

#include "objects/repo/config/config.h"
#include "objects/repo/locate.h"

/* git's rule: the user owns the repository, names it in GIT_DIR or lists it in safe.directory. */
bool repo_is_trusted(const struct repo_location *at, const struct config *config);
/* Fails if safe.bareRepository forbids using a repository that discovery found at @at. */
MUST_CHECK int repo_check_bare_allowed(const struct repo_location *at, struct vcs_error *err);

#endif
