#ifndef LIB_OWNER_H
#define LIB_OWNER_H

/* New files take the owner and mode of those they stand in for, whoever runs the conversion. */

#include "lib/file.h"

/*
 * Makes @path like @model. If there is no such file, the nearest directory above it tells who may
 * read and write. Only root can give a file away; for others, the group has to do.
 */
MUST_CHECK int owner_imitate(const char *path, const char *model, struct vcs_error *err);
/* The same for @dir and all below it, each after its namesake in @model_dir. */
MUST_CHECK int owner_imitate_tree(const char *dir, const char *model_dir, struct vcs_error *err);

#endif
