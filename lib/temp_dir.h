#ifndef LIB_TEMP_DIR_H
#define LIB_TEMP_DIR_H

/* A temporary directory. It is claimed (see claim.h), so the next run removes a killed one's. */

#include "lib/file.h"

/* Zero-initialise. */
struct temp_dir {
	char *path;
	int claim;
};

/* Makes one in @parent, named after @prefix, which starts with "tmp". Others cannot enter a
 * @private one. */
MUST_CHECK int temp_dir_create(struct temp_dir *dir, const char *parent, const char *prefix,
			       bool private, struct vcs_error *err);
/* Writes the file @name and empties @text. Nothing has to last, so there is no sync. */
MUST_CHECK int temp_dir_put(const struct temp_dir *dir, const char *name, struct buffer *text,
			    struct vcs_error *err);
/* Removes it with all that it holds. */
void temp_dir_release(struct temp_dir *dir);

#endif
