#ifndef OBJECTS_REPO_SERVER_INFO_H
#define OBJECTS_REPO_SERVER_INFO_H

/* The lists that `git update-server-info` writes for clients of a plain web server. */

#include "objects/repo/refs/refs.h"

#define PACK_LIST "objects/info/packs"

/* Writes those that @old_dir has into @dir, from its packs and the sorted, peeled @refs. */
MUST_CHECK int server_info_write(const char *dir, const char *old_dir, const struct ref_list *refs,
				 const struct vcs_hash *hash, struct vcs_error *err);

#endif
