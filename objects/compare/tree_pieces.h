#ifndef OBJECTS_COMPARE_TREE_PIECES_H
#define OBJECTS_COMPARE_TREE_PIECES_H

/*
 * A tree is cut where its names say, so two trees with the same names are cut alike whatever their
 * hash and packing. A piece that a delta copies whole is taken over from the base unread.
 */

#include "objects/compare/side.h"

/* The offsets count bytes in the tree. */
struct tree_cut {
	struct compare_piece *piece;
	uint32_t start;
	uint32_t end;
	bool by_rule; /* it ends where it would in a longer tree too */
};

/* Fills @tree's notes with its cuts, which stop at a malformed entry. @base may be NULL. */
MUST_CHECK int tree_cut_up(struct compare_scanner *scanner, struct walk_object *tree,
			   const struct walk_object *base, struct span delta,
			   struct vcs_error *err);

static inline const struct tree_cut *tree_cuts_of(size_t *count, const struct walk_object *tree)
{
	*count = tree->notes.size / sizeof(struct tree_cut);
	return (const void *)tree->notes.data;
}

#endif
