#ifndef OBJECTS_WORKTREE_ATTRIBUTE_TREE_H
#define OBJECTS_WORKTREE_ATTRIBUTE_TREE_H

/* The tree from which GIT_ATTR_SOURCE or attr.tree has ".gitattributes" files read. */

#include "objects/revision/revision.h"

/* Zero-initialise, and release @parser. */
struct attribute_tree {
	struct revision_parser parser;
	struct vcs_oid id; /* zero if no tree is named */
};

MUST_CHECK int attribute_tree_find(struct attribute_tree *tree, struct vcs_repo *repo,
				   struct vcs_error *err);
/* An attribute_file_reader. */
MUST_CHECK int attribute_tree_read(struct buffer *out, void *tree, const char *path,
				   struct vcs_error *err);

#endif
