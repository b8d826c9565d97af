#ifndef OBJECTS_REVISION_NOTES_OLD_ID_NOTES_H
#define OBJECTS_REVISION_NOTES_OLD_ID_NOTES_H

/* A translation table as notes, which stock git can push, fetch and show. */

#include "objects/repo/repo.h"

/*
 * Gives each stored commit and tag in @table a note in @ref that holds its other id. *@added is
 * how many lacked one; if none did, nothing is written. Other notes stay, and one that says
 * something else about such an object is VCS_ECONFLICT.
 */
MUST_CHECK int old_id_notes_write(size_t *added, const struct vcs_repo *repo,
				  const struct map_table *table, const char *ref,
				  struct vcs_error *err);

#endif
