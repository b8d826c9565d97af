#ifndef OBJECTS_STORE_REDIRECT_H
#define OBJECTS_STORE_REDIRECT_H

/* Following alternates whose objects are no longer where info/alternates says. */

#include "lib/file.h"
#include "objects/store/odb.h"

/* May replace the resolved @store by another, whose own alternates are then followed. */
typedef int store_redirect(struct path *store, const struct vcs_hash *hash, struct vcs_error *err);

/* As alternates_collect() and odb_open_borrowing(). @redirect may be NULL. */
MUST_CHECK int alternates_collect_redirected(struct string_list *stores,
					     struct string_list *missing, const char *objects_dir,
					     struct extra_alternates extra,
					     store_redirect *redirect, const struct vcs_hash *hash,
					     struct vcs_error *err);
MUST_CHECK int odb_open_redirected(struct odb **out, const char *objects_dir,
				   struct extra_alternates extra, store_redirect *redirect,
				   const struct vcs_hash *hash, struct vcs_error *err);

#endif
