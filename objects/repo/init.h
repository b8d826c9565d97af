#ifndef OBJECTS_REPO_INIT_H
#define OBJECTS_REPO_INIT_H

#include "objects/repo/create.h"

/*
 * repo_create() as `git init` would do it for this user: with their default ref format, their
 * template and their core.sharedRepository.
 */
MUST_CHECK int repo_init(const char *git_dir, const struct repo_layout *layout,
			 struct vcs_error *err);

#endif
