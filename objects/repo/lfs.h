#ifndef OBJECTS_REPO_LFS_H
#define OBJECTS_REPO_LFS_H

#include "lib/file.h"

/*
 * A value for remote.NAME.lfsurl that leads git-lfs where the remote's @url alone would. A relative
 * path starts at @dir.
 */
MUST_CHECK int lfs_endpoint(struct path *out, const char *url, const char *dir,
			    struct vcs_error *err);

#endif
