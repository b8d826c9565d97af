#ifndef OBJECTS_WORKTREE_COMMIT_TREES_H
#define OBJECTS_WORKTREE_COMMIT_TREES_H

/* The trees that an index describes. */

#include "objects/repo/index/index.h"
#include "objects/repo/intake/intake.h"

struct built_tree {
	struct vcs_oid id;
	size_t size;
};

/* Zero-initialise. Each tree comes after those that it holds. */
struct tree_set {
	struct built_tree *trees;
	size_t count;
	size_t capacity;
	struct buffer bodies; /* end to end */
	size_t absent_count;  /* of trees that the repository lacks */
	struct vcs_oid root;
};

/* Fails with VCS_ECONFLICT, naming the first path that is in conflict. */
MUST_CHECK int index_check_merged(const struct index *index, struct vcs_error *err);

/* Stores nothing. Entries that are only intended are left out; the others' blobs must exist. */
MUST_CHECK int tree_set_build(struct tree_set *out, const struct vcs_repo *repo,
			      const struct index *index, struct vcs_error *err);
MUST_CHECK int tree_set_store(const struct tree_set *set, struct intake *intake,
			      struct vcs_error *err);
void tree_set_release(struct tree_set *set);

#endif
