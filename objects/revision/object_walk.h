#ifndef OBJECTS_REVISION_OBJECT_WALK_H
#define OBJECTS_REVISION_OBJECT_WALK_H

/*
 * Meets each object that the wants reach once, breadth first. Commits' trees wait until no commit
 * is left, so that the edge commits are known by then. To stop at the haves, @visit asks
 * reachable_has().
 */

#include "objects/format/links.h"
#include "objects/format/oid_set.h"
#include "objects/store/odb.h"

/* Clears *@follow to leave the object unread. A want, of any type, comes as a tag's target. */
typedef int object_walk_visitor(void *context, bool *follow, const struct object_link *link,
				struct vcs_error *err);

/* Set @reader, and any of the next four fields. Zero the rest. */
struct object_walk {
	struct odb_reader *reader;
	const struct oid_set *shallow; /* commits whose parents do not count */
	bool skips_parents;	       /* of every commit */
	object_walk_visitor *visit;
	void *context;

	struct oid_set seen;
	struct oid_list queue;
	size_t read;	       /* how much of @queue */
	struct oid_list trees; /* of commits; not met yet */
	struct buffer body;
};

MUST_CHECK int object_walk_want(struct object_walk *walk, const struct vcs_oid *id,
				struct vcs_error *err);
/* Reads at most one object. After a failure, the walk can go on without that one. */
MUST_CHECK int object_walk_step(struct object_walk *walk, struct vcs_error *err);
void object_walk_release(struct object_walk *walk);

static inline bool object_walk_is_done(const struct object_walk *walk)
{
	return walk->read == walk->queue.count && !walk->trees.count;
}

#endif
