#ifndef OBJECTS_REPO_REFS_FILES_H
#define OBJECTS_REPO_REFS_FILES_H

/* What the parts of the "files" format share. */

#include "objects/repo/refs/backend.h"

/* The directory that holds the ref @name and its log. */
const char *files_dir_of(const struct vcs_repo *repo, const char *name);
MUST_CHECK int files_update(struct ref_batch *batch, struct vcs_error *err);

#endif
