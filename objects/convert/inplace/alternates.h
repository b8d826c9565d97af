#ifndef OBJECTS_CONVERT_INPLACE_ALTERNATES_H
#define OBJECTS_CONVERT_INPLACE_ALTERNATES_H

/* How a repository that was set aside finds the objects that it borrows. */

#include "objects/convert/inplace/repo_set.h"
#include "objects/convert/reference.h"

/* Relative paths would be wrong from a backup, so it gets a new file beside this original. */
#define KEPT_ALTERNATES ALTERNATES ".original"

/*
 * Appends the alternates @file of @git_dir, as its backup needs them: absolute, except that the
 * store of another selected repository is the one in the same backup. Given the backup's @hash,
 * the store of a lender that has left that hash is the one in the lender's backup.
 */
MUST_CHECK int alternates_for_backup(struct buffer *out, const struct repo_set *repos,
				     const struct git_dir *git_dir, const struct vcs_hash *hash,
				     const char *file, struct vcs_error *err);
/* Has the new repository in @dir borrow from the reference of @job, if any, there and once live. */
MUST_CHECK int alternates_stage(const struct job *job, const char *dir, struct vcs_error *err);

#endif
