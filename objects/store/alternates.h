#ifndef OBJECTS_STORE_ALTERNATES_H
#define OBJECTS_STORE_ALTERNATES_H

/* The stores that an objects directory borrows from, as its info/alternates lists them. */

#include "lib/text.h"

/* Git follows 6 levels. */
#define ALTERNATES_MAX_DEPTH 16

/* Stores to borrow from besides those. */
struct extra_alternates {
	const char *list;     /* as in GIT_ALTERNATE_OBJECT_DIRECTORIES; NULL for none */
	const char *base_dir; /* where its relative paths start */
};

/*
 * Fills the empty @stores with @objects_dir as given, then each distinct alternate, resolved,
 * nearest first. One that is no directory goes to @missing instead: git carries on without it too.
 */
MUST_CHECK int alternates_collect(struct string_list *stores, struct string_list *missing,
				  const char *objects_dir, struct extra_alternates extra,
				  struct vcs_error *err);

#endif
