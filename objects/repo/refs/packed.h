#ifndef OBJECTS_REPO_REFS_PACKED_H
#define OBJECTS_REPO_REFS_PACKED_H

/* The file "packed-refs". Each call maps it afresh, so none sees a stale one. */

#include "objects/repo/refs/backend.h"

/* Sets the id and the peeled id, or gives VCS_ENOTFOUND. */
MUST_CHECK int packed_ref_read(struct ref *out, const struct vcs_repo *repo, const char *name,
			       struct vcs_error *err);
/* Fills the empty @out, sorted by name. */
MUST_CHECK int packed_refs_list(struct ref_list *out, const struct ref_listing *listing,
				struct vcs_error *err);

/* Symbolic refs and those of one work tree stay loose. */
bool ref_is_packable(const struct ref *ref);
/* Replaces the file with the packable ones of the sorted @refs. Every tag must be peeled. */
MUST_CHECK int packed_refs_write(const struct vcs_repo *repo, const struct ref_list *refs,
				 struct vcs_error *err);

/* With a symbolic link followed, as git does before it locks the file. */
MUST_CHECK int packed_refs_path(struct path *out, const struct vcs_repo *repo,
				struct vcs_error *err);
/* Applies the sorted @changes, in which a zero id deletes. The file's lock must be held. */
MUST_CHECK int packed_refs_amend(const struct vcs_repo *repo, const struct ref_list *changes,
				 struct vcs_error *err);

#endif
