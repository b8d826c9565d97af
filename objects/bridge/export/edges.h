#ifndef OBJECTS_BRIDGE_EXPORT_EDGES_H
#define OBJECTS_BRIDGE_EXPORT_EDGES_H

/*
 * Finds out which trees and blobs the peer has, from the edge commits: those that it has, next to
 * those that it gets. As in git's sparse walk, only directories that differ are read, so the time
 * follows the change. What moves out of a deleted directory is therefore sent again.
 */

#include "objects/format/oid_set.h"
#include "objects/store/odb.h"

struct edge_object {
	uint32_t name_hash;
	uint32_t depth;
	enum vcs_object_type type;
};

/* Zero-initialise. */
struct edge_objects {
	struct oid_set ids;
	struct edge_object *objects; /* by number in @ids */
	size_t capacity;
};

/* Takes the root trees of the edge commits, and of the new ones. */
MUST_CHECK int edge_objects_find(struct edge_objects *out, struct odb_reader *reader,
				 const struct oid_list *old_roots, const struct oid_list *new_roots,
				 struct vcs_error *err);
void edge_objects_release(struct edge_objects *edge);

#endif
