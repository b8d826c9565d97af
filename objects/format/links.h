#ifndef OBJECTS_FORMAT_LINKS_H
#define OBJECTS_FORMAT_LINKS_H

/* The ids that one object embeds: exactly those that translation rewrites. */

#include "objects/format/object.h"

enum link_kind {
	LINK_ENTRY,	 /* a tree's file or directory */
	LINK_GITLINK,	 /* a tree's submodule commit */
	LINK_TREE,	 /* a commit's */
	LINK_PARENT,	 /* a commit's */
	LINK_MERGETAG,	 /* the target of a tag inside a commit */
	LINK_TAG_TARGET, /* a tag's */
};

struct object_link {
	struct vcs_oid id;
	enum link_kind kind;
	enum vcs_object_type type; /* what the object claims that @id is, if it says */
	struct span name;	   /* of a tree entry */
};

typedef int link_visitor(void *context, const struct object_link *link, struct vcs_error *err);

/*
 * Visits the links in the order written, except for all-zero ids, which name nothing. Fails with
 * VCS_ECORRUPT only where the links cannot be told; the caller adds the object's name.
 */
MUST_CHECK int object_each_link(enum vcs_object_type type, struct span body,
				const struct vcs_hash *hash, link_visitor *visit, void *context,
				struct vcs_error *err);

#endif
