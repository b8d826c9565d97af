#ifndef OBJECTS_CONVERT_INPLACE_SETTINGS_H
#define OBJECTS_CONVERT_INPLACE_SETTINGS_H

/* The config file of a repository before, during and after a swap. */

#include "lib/file.h"
#include "lib/hash/hash.h"

/* Replaces @out with the config in @dir, which is empty if there is none. */
MUST_CHECK int settings_read(struct buffer *out, const char *dir, struct vcs_error *err);
MUST_CHECK int settings_hash(const struct vcs_hash **out, const char *dir, struct vcs_error *err);
/* Replaces @out with the config in @dir, changed to say @hash; comments and all else stay. */
MUST_CHECK int settings_convert(struct buffer *out, const char *dir, const struct vcs_hash *hash,
				struct vcs_error *err);
/* Likewise with the format of the repository in @backup; @hash is what @dir uses now. */
MUST_CHECK int settings_revert(struct buffer *out, const char *dir, const struct vcs_hash *hash,
			       const char *backup, struct vcs_error *err);

/*
 * A guard is a config that makes git and vcs decline the repository. It holds the repository's
 * @name: its path from the one whose conversion put the guard there.
 */
MUST_CHECK int settings_make_guard(struct buffer *out, const char *name, struct vcs_error *err);
/* VCS_ELOCKED if the repository in @dir has a guard under another name. */
MUST_CHECK int settings_find_guard(bool *found, const char *dir, const char *name,
				   struct vcs_error *err);

#endif
