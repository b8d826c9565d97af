#ifndef OBJECTS_REPO_ENVIRONMENT_H
#define OBJECTS_REPO_ENVIRONMENT_H

/* Finds the parts of a repository that git's environment variables can put elsewhere. */

#include "objects/repo/format.h"

/* The absolute path that the @value of such a variable names. */
MUST_CHECK int repo_variable_path(struct path *out, const struct vcs_repo *repo, const char *value,
				  struct vcs_error *err);

/* Steps of opening @repo, once its work tree is known. */
MUST_CHECK int repo_locate_refs(struct vcs_repo *repo, const struct ref_storage *configured,
				struct vcs_error *err);
MUST_CHECK int repo_open_objects(struct vcs_repo *repo, struct vcs_error *err);

#endif
