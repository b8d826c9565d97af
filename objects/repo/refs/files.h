#ifndef OBJECTS_REPO_REFS_FILES_H
#define OBJECTS_REPO_REFS_FILES_H

/* What the parts of the "files" format share. */

#include "objects/repo/refs/backend.h"

/* The file of the ref @name if @folder is "", or of its log if that is "logs/". */
MUST_CHECK int files_path(struct path *out, const struct vcs_repo *repo, const char *folder,
			  const char *name, struct vcs_error *err);
MUST_CHECK int files_update(struct ref_batch *batch, struct vcs_error *err);

#endif
