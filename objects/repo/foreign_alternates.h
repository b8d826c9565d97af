#ifndef OBJECTS_REPO_FOREIGN_ALTERNATES_H
#define OBJECTS_REPO_FOREIGN_ALTERNATES_H

/* Alternates under another hash, as when the parent of a fork has been converted in place. */

#include "objects/store/odb.h"

/* Has @odb, just opened, explain each of them in place of reading its packs. */
MUST_CHECK int foreign_alternates_mark(struct odb *odb, struct vcs_error *err);

#endif
