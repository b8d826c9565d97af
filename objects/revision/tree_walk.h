#ifndef OBJECTS_REVISION_TREE_WALK_H
#define OBJECTS_REVISION_TREE_WALK_H

/* Iterates over a tree depth first, entering the subtrees that the caller asks for. */

#include "objects/format/tree.h"
#include "objects/store/odb.h"

struct tree_level {
	struct vcs_oid id;
	struct buffer body; /* kept for the next tree at this depth */
	struct span rest;
	struct tree_entry entry;
	size_t path_size;
};

/* Set @reader and zero the rest. */
struct tree_walk {
	struct odb_reader *reader;
	struct tree_entry entry;    /* the current one */
	struct tree_entry previous; /* in the same tree; zeroed before the first */
	struct vcs_oid id;	    /* of @entry */
	struct buffer path;	    /* of @entry */
	struct tree_level *levels;  /* the last of @depth holds @entry */
	size_t depth;
	size_t level_count;
	size_t level_capacity;
};

/* @id is the root, or the current entry. The caller limits the depth: damage can make a cycle. */
MUST_CHECK int tree_walk_enter(struct tree_walk *walk, struct vcs_oid id, struct vcs_error *err);
/* At the end, @depth is 0. */
MUST_CHECK int tree_walk_next(struct tree_walk *walk, struct vcs_error *err);
void tree_walk_release(struct tree_walk *walk);

static inline struct tree_level *tree_walk_level(const struct tree_walk *walk)
{
	return &walk->levels[walk->depth - 1];
}

/* Git knows only the five modes that it writes, whatever a tree says. */
static inline uint32_t tree_mode_canonical(uint32_t mode)
{
	uint32_t kind = mode & MODE_TYPE_MASK;

	if (kind == (MODE_FILE & MODE_TYPE_MASK))
		return mode & 0100 ? MODE_EXECUTABLE : MODE_FILE;
	return kind == MODE_TREE || kind == MODE_SYMLINK ? kind : MODE_GITLINK;
}

#endif
