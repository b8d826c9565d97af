#ifndef OBJECTS_FSCK_TREE_RUNS_H
#define OBJECTS_FSCK_TREE_RUNS_H

/*
 * A tree is checked in runs of a few entries. Where a delta copies a whole run from its base, the
 * verdict and the links are taken over unread, so the work follows the size of the delta.
 */

#include "objects/fsck/checker.h"

/* Reasons to look at the whole tree. */
enum tree_doubt {
	DOUBT_SYNTAX = 1 << 0, /* an entry is faulty, or two may be out of order */
	DOUBT_SEAM = 1 << 1,   /* the same, between this run and the one before */
	DOUBT_LINKS = 1 << 2,  /* an entry names an object of another type */
};

/* The offsets count bytes in the tree. */
struct tree_run {
	uint32_t start;
	uint32_t last_entry;
	uint32_t end;
	uint32_t links; /* a node of the graph */
	uint8_t entry_count;
	uint8_t doubts;
};

/* Fills @tree's notes with its runs, which stop at a malformed entry. @base may be NULL. */
MUST_CHECK int tree_runs_build(struct checker *checker, struct graph_writer *writer,
			       struct walk_object *tree, const struct walk_object *base,
			       struct span delta, struct vcs_error *err);

static inline const struct tree_run *tree_runs_of(size_t *count, const struct walk_object *tree)
{
	*count = tree->notes.size / sizeof(struct tree_run);
	return (const void *)tree->notes.data;
}

#endif
