#ifndef OBJECTS_REPO_SHALLOW_H
#define OBJECTS_REPO_SHALLOW_H

/* The commits whose parents a shallow clone lacks. */

#include "lib/newfile.h"
#include "objects/repo/repo.h"

/* Adds them to @out; none unless the repository is shallow. */
MUST_CHECK int shallow_read(struct oid_set *out, const struct vcs_repo *repo,
			    struct vcs_error *err);
/* Replaces the file, or removes it if there are no @commits. */
MUST_CHECK int shallow_write(const struct vcs_repo *repo, const struct oid_list *commits,
			     struct vcs_error *err);
/* The same in two steps, for a caller that reads it in between. Release the zeroed @lock. */
MUST_CHECK int shallow_lock(struct newfile *lock, const struct vcs_repo *repo,
			    struct vcs_error *err);
MUST_CHECK int shallow_commit(struct newfile *lock, const struct vcs_hash *hash,
			      const struct oid_list *commits, struct vcs_error *err);

#endif
