#ifndef CLI_SUPPORT_TREE_LISTING_H
#define CLI_SUPPORT_TREE_LISTING_H

/* Trees as `git ls-tree` prints them. */

#include "cli/support/view.h"
#include "objects/worktree/pathspec.h"

/* Zeroed, it lists one tree's own entries. */
struct tree_listing {
	bool recursive;
	bool with_trees; /* that are entered */
	bool only_trees;
	bool with_sizes;
	bool only_names;
	bool nul_ended;
	struct pathspec
		paths;	    /* taken literally; one typed with a final slash means the contents */
	const char *prefix; /* the directory that names are relative to; may be NULL */
};

MUST_CHECK int tree_listing_print(const struct tree_listing *listing, struct view *view,
				  const struct vcs_oid *tree, struct vcs_error *err);

#endif
