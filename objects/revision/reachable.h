#ifndef OBJECTS_REVISION_REACHABLE_H
#define OBJECTS_REVISION_REACHABLE_H

/*
 * The haves of an object walk: tells whether some tips reach an object, reading no more than the
 * answer takes. Only then can a new ref rely on it: git may be pruning the others, or may have
 * pruned what they need. What lies behind damage counts as not reached.
 */

#include "objects/revision/history.h"
#include "objects/revision/object_walk.h"

/* Set @repo and zero the rest. */
struct reachable {
	struct vcs_repo *repo;
	struct odb_reader reader;
	struct buffer body;
	struct oid_set tips;
	struct oid_set found;
	struct history *history;   /* once the tips did not suffice */
	struct object_walk trees;  /* of the edge commits */
	struct oid_list confirmed; /* by reachable_in_history() */
};

/* Before any question. */
MUST_CHECK int reachable_add_tip(struct reachable *self, const struct vcs_oid *id,
				 struct vcs_error *err);
/* For a commit or tag. The answer is exact. */
MUST_CHECK int reachable_in_history(bool *out, struct reachable *self, const struct vcs_oid *id,
				    struct vcs_error *err);

/* Adds an edge commit: a reachable one, in whose tree the next call is to look. */
MUST_CHECK int reachable_add_tree_of(struct reachable *self, const struct vcs_oid *commit,
				     struct vcs_error *err);
/* For a tree or blob. As in a push, one that only other commits have is not found. */
MUST_CHECK int reachable_in_trees(bool *out, struct reachable *self, const struct vcs_oid *id,
				  struct vcs_error *err);
/* Asks whichever of the two fits @link. A parent that is found becomes an edge commit. */
MUST_CHECK int reachable_has(bool *out, struct reachable *self, const struct object_link *link,
			     struct vcs_error *err);
void reachable_release(struct reachable *self);

#endif
