#ifndef OBJECTS_CONVERT_STATE_ANNEX_H
#define OBJECTS_CONVERT_STATE_ANNEX_H

/*
 * git-annex notes the id of each tree that it exports in "export.log" on its branch, and the next
 * export sends the difference. If git cannot find that tree, git-annex takes the difference to be
 * empty: files that were deleted stay on the remote, and new ones cannot be got back from it.
 * It also has the SHA-1 id of the empty tree built in.
 */

#include "objects/convert/job.h"

/* Adds those trees, if @repo is annexed. What cannot be read is passed over. */
MUST_CHECK int annex_list_trees(struct oid_set *out, struct vcs_repo *repo, struct vcs_error *err);
/* Makes aliases for them in the new repository @dir, which has its objects, table and refs. */
MUST_CHECK int annex_write_aliases(const struct job *job, const char *dir, struct vcs_error *err);

#endif
