#ifndef OBJECTS_REPO_REFS_LOOSE_H
#define OBJECTS_REPO_REFS_LOOSE_H

/* Refs that have a file each. */

#include "objects/repo/refs/backend.h"

/* Sets the id or the target. VCS_ENOTFOUND if there is nothing at @path, or a directory. */
MUST_CHECK int loose_ref_read(struct ref *out, const char *path, const struct vcs_hash *hash,
			      struct vcs_error *err);
/* Whether @path holds what a HEAD may hold, under any hash. */
bool loose_ref_is_head(const char *path);

/*
 * Appends the refs under "refs/" that this work tree sees, in any order. A damaged one that the
 * listing survives is added with neither id nor target, as it still hides a packed namesake.
 */
MUST_CHECK int loose_refs_list(struct ref_list *out, const struct ref_listing *listing,
			       struct vcs_error *err);

/* What its file holds, for free(); NULL without memory. */
char *loose_ref_text(const struct ref *ref, const struct vcs_hash *hash);
/* Creates or replaces the file, and the directories on the way to it; all is synced. */
MUST_CHECK int loose_ref_write(const char *path, const struct ref *ref, const struct vcs_hash *hash,
			       struct vcs_error *err);

#endif
