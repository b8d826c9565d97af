#ifndef OBJECTS_WORKTREE_STATUS_LIKENESS_H
#define OBJECTS_WORKTREE_STATUS_LIKENESS_H

/* git's measure of how alike two files are: the share of their bytes that lie in common lines. */

#include "lib/cursor.h"
#include "lib/sort.h"

#define LIKENESS_FULL 60000

/* Release with free(@lines). */
struct line_counts {
	struct sort_item *lines; /* the bytes that have each hash, by rising hash */
	size_t count;
	uint64_t size;
};

MUST_CHECK int line_counts_take(struct line_counts *out, struct span contents,
				struct vcs_error *err);
/* Whether files of these sizes could reach a likeness of @minimum. */
bool likeness_is_possible(uint64_t a_size, uint64_t b_size, unsigned minimum);
/* From 0 to LIKENESS_FULL. */
unsigned likeness_of(const struct line_counts *a, const struct line_counts *b);

#endif
