#ifndef OBJECTS_REVISION_REACHABLE_H
#define OBJECTS_REVISION_REACHABLE_H

/*
 * Tells whether a repository's refs reach an object, reading no more than the answer takes. Only
 * then can a new ref rely on it: git may be pruning the others, or may have pruned what they need.
 * What lies behind damage counts as not reached.
 */

#include "objects/revision/history.h"

/* Set @repo and zero the rest. */
struct reachable {
	struct vcs_repo *repo;
	struct odb_reader reader;
	struct buffer body;
	struct oid_set tips;
	struct oid_set found;
	struct history *history; /* once the tips did not suffice */
	struct oid_list trees;	 /* and commits, for their trees */
	size_t trees_read;
	struct oid_list confirmed; /* by reachable_in_history() */
};

/* Before any question. */
MUST_CHECK int reachable_add_tip(struct reachable *self, const struct vcs_oid *id,
				 struct vcs_error *err);
/* For a commit or tag. The answer is exact. */
MUST_CHECK int reachable_in_history(bool *out, struct reachable *self, const struct vcs_oid *id,
				    struct vcs_error *err);

/* Names a reachable commit in whose tree the next call is to look. */
MUST_CHECK int reachable_add_tree_of(struct reachable *self, const struct vcs_oid *commit,
				     struct vcs_error *err);
/* For a tree or blob. As in a push, one that only other commits have is not found. */
MUST_CHECK int reachable_in_trees(bool *out, struct reachable *self, const struct vcs_oid *id,
				  struct vcs_error *err);
void reachable_release(struct reachable *self);

#endif
