#ifndef OBJECTS_WORKTREE_COMMIT_PARENTS_H
#define OBJECTS_WORKTREE_COMMIT_PARENTS_H

/* Where a new commit goes: its ref and its parents, given HEAD and what git has under way. */

#include "objects/format/fields.h"
#include "objects/repo/repo.h"

/* Zero-initialise. */
struct parentage {
	char *ref;	     /* the branch, or "HEAD" if it is detached */
	struct vcs_oid head; /* zero on an unborn branch, where the next two are empty */
	struct buffer head_body;
	struct commit_fields head_fields;
	struct oid_list parents;
	struct vcs_oid base_tree; /* the first parent's, or the empty tree */
	bool merging;
};

/* Fails with VCS_EUNSUPPORTED if git is in the middle of something that only git can finish. */
MUST_CHECK int parentage_read(struct parentage *out, const struct vcs_repo *repo, bool amend,
			      struct vcs_error *err);
/* Removes what git kept for the merge or squash that a commit has now concluded. */
MUST_CHECK int parentage_conclude(const struct vcs_repo *repo, struct vcs_error *err);
void parentage_release(struct parentage *parentage);

#endif
