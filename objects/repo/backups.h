#ifndef OBJECTS_REPO_BACKUPS_H
#define OBJECTS_REPO_BACKUPS_H

/* The repositories that a conversion in place or an undo has replaced and kept. */

#include "objects/repo/hashed_files.h"
#include "objects/repo/repo.h"

/*
 * Appends the earlier forms of @git_dir that use @hash, oldest first, from a @folder such as
 * BACKUPS_DIR. That lies in the repository whose path is @git_dir up to @below, which points into
 * it: at its end, or for a superproject at a slash.
 */
MUST_CHECK int backups_find(struct string_list *out, const char *git_dir, const char *below,
			    const char *folder, const struct vcs_hash *hash, struct vcs_error *err);

#endif
