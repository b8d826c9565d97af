#ifndef OBJECTS_REPO_ROOTS_H
#define OBJECTS_REPO_ROOTS_H

/* The ids by which a reflog or an index keeps objects reachable. */

#include "objects/repo/index/index.h"
#include "objects/repo/refs/reflog.h"

struct index_root {
	enum {
		INDEX_ROOT_ENTRY,
		INDEX_ROOT_CACHE_TREE,
		INDEX_ROOT_RESOLVE_UNDO
	} kind;
	const struct vcs_oid *id;
	enum vcs_object_type type; /* a commit is a gitlink */
	const char *path;	   /* NULL in the cache tree */
	bool intent_to_add;
};

typedef int index_root_visitor(void *context, const struct index_root *root, struct vcs_error *err);

MUST_CHECK int index_each_root(const struct index *index, index_root_visitor *visit, void *context,
			       struct vcs_error *err);
/* Visits the old and the new id of each entry, unless it is zero. */
MUST_CHECK int reflog_each_root(const struct reflog *log, oid_visitor *visit, void *context,
				struct vcs_error *err);

#endif
