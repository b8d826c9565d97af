#ifndef OBJECTS_REVISION_TREE_ENTRIES_H
#define OBJECTS_REVISION_TREE_ENTRIES_H

/* A tree, flattened into the entries that an index would have for it. */

#include "objects/repo/index/index.h"
#include "objects/repo/repo.h"

/*
 * Fills an empty @out with the files, links and gitlinks below the tree, or the commit, @id:
 * sorted, at stage 0, with the modes that git makes of odd ones, and without stat data. A tree that
 * is malformed, unsorted or has a name twice is VCS_ECORRUPT; one that expands beyond any work tree
 * is VCS_EUNSUPPORTED. Names such as ".." and ".git" pass: whoever writes files must refuse them.
 */
MUST_CHECK int tree_entries_read(struct index *out, const struct vcs_repo *repo,
				 const struct vcs_oid *id, struct vcs_error *err);

#endif
