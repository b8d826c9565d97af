#ifndef OBJECTS_CONVERT_STRAGGLERS_PENDING_H
#define OBJECTS_CONVERT_STRAGGLERS_PENDING_H

/* PENDING_DIR: the repository under the old hash that stragglers are moved or copied to. */

#include "objects/convert/stragglers/find.h"

/* Makes PENDING_DIR, or goes on with it, and moves the objects and caches of @found there. */
MUST_CHECK int pending_fill(struct path *out, const struct vcs_repo *repo,
			    const struct stragglers *found, struct vcs_error *err);
/* Saves what the file @name holds before it is replaced. */
MUST_CHECK int pending_keep(const char *pending, const char *name, struct span contents,
			    struct vcs_error *err);
/* Appends the objects of its @odb that it does not borrow. */
MUST_CHECK int pending_list_objects(struct oid_list *out, struct odb *odb, struct vcs_error *err);
/* Gives it the first free number. */
MUST_CHECK int pending_finish(struct path *kept, const struct vcs_repo *repo,
			      struct vcs_error *err);

#endif
