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
	LINK_STRAY,	 /* a tree or parent line out of place, which git translates all the same */
};

/* Whether git counts the target as part of the history. If not, it may well be absent. */
static inline bool link_is_followed(enum link_kind kind)
{
	return kind != LINK_GITLINK && kind != LINK_MERGETAG && kind != LINK_STRAY;
}

struct object_link {
	struct vcs_oid id;
	enum link_kind kind;
	enum vcs_object_type type; /* what the object claims that @id is, if it says */
	struct span name;	   /* of a tree entry */
	struct span written;	   /* the id within the body: raw in a tree, else hexadecimal */
};

typedef int link_visitor(void *context, const struct object_link *link, struct vcs_error *err);

/*
 * Visits the links in the order written, except for all-zero ids, which name nothing. Fails with
 * VCS_ECORRUPT only where the links cannot be told; the caller adds the object's name.
 */
MUST_CHECK int object_each_link(enum vcs_object_type type, struct span body,
				const struct vcs_hash *hash, link_visitor *visit, void *context,
				struct vcs_error *err);
/* The same, all-zero ids included. */
MUST_CHECK int object_each_id(enum vcs_object_type type, struct span body,
			      const struct vcs_hash *hash, link_visitor *visit, void *context,
			      struct vcs_error *err);

#endif
