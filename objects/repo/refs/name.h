#ifndef OBJECTS_REPO_REFS_NAME_H
#define OBJECTS_REPO_REFS_NAME_H

/* What a ref may be called, and what its name says about where it lives. */

#include "lib/cursor.h"

/* The rules of `git check-ref-format --allow-onelevel`. They leave no way out of a directory. */
bool refname_is_valid(struct span name);
/* "HEAD", "ORIG_HEAD" and their like. */
bool refname_is_root(const char *name);
/* Each work tree has its own ref of such a name. */
bool refname_is_per_worktree(const char *name);
/* A valid name that is a root ref's or under "refs/". */
bool refname_is_storable(const char *name);
/*
 * Splits "worktrees/ID/REF" or "main-worktree/REF", which name another work tree's ref, into REF
 * and that work tree's directory within the common one, which is empty or ends in a slash.
 */
bool refname_split_worktree(struct span *dir, const char **ref, const char *name);
/* These hold more than one id, so they are plain files in the git directory under any format. */
bool refname_is_pseudoref(const char *name);

#endif
