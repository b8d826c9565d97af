#ifndef OBJECTS_BRIDGE_CLIENT_PUSH_SKELETON_H
#define OBJECTS_BRIDGE_CLIENT_PUSH_SKELETON_H

/* A temporary repository under the remote's hash, with just enough for git to push from. */

#include "lib/temp_dir.h"
#include "objects/bridge/export/export.h"

/* Zero-initialise. */
struct skeleton {
	struct temp_dir dir;
	/* For struct process: makes git use it, with the settings of the real repository. */
	struct string_list env;
};

MUST_CHECK int skeleton_create(struct skeleton *skeleton, const struct vcs_repo *repo,
			       struct vcs_error *err);
/* While it is empty. */
MUST_CHECK int skeleton_set_hash(struct skeleton *skeleton, const struct vcs_hash *hash,
				 struct vcs_error *err);
/* Adds what a push of the wants to a remote with the haves takes. */
MUST_CHECK int skeleton_fill(struct skeleton *skeleton, struct bridge *bridge,
			     const struct export_request *request, struct vcs_error *err);
/* Under equal hashes: makes all objects of @repo its own. */
MUST_CHECK int skeleton_borrow(struct skeleton *skeleton, const struct vcs_repo *repo,
			       struct vcs_error *err);
void skeleton_release(struct skeleton *skeleton);

#endif
