#ifndef OBJECTS_CONVERT_INPLACE_LINKS_H
#define OBJECTS_CONVERT_INPLACE_LINKS_H

/*
 * A submodule's repository may lie outside the superproject's. A symbolic link in LINKS_DIR gives
 * it a path inside, so that the journal, the backup and an undo treat it like any other, and a run
 * after a kill finds it while no config or index can be read.
 */

#include "lib/file.h"

/* Links the repository @target into the common directory @dir, whose LINKS_DIR exists. */
MUST_CHECK int link_add(const char *dir, const char *target, struct vcs_error *err);
/* Removes the links that neither a backup nor an unfinished swap needs, as far as it can. */
void links_drop_unused(const char *dir);

#endif
