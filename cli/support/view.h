#ifndef CLI_SUPPORT_VIEW_H
#define CLI_SUPPORT_VIEW_H

/* The repository around the current directory, as seen under its own hash or that of --as. */

#include "objects/repo/other_ids.h"
#include "objects/revision/revision.h"

/* Zero-initialise. For one thread. The ids that its calls take are the repository's own. */
struct view {
	struct vcs_repo *repo;
	const struct vcs_hash *hash; /* of what is shown */
	struct revision_parser parser;
	struct other_ids *other_ids; /* NULL under the repository's own hash */
	struct buffer body;
};

/* @as may be NULL. */
MUST_CHECK int view_open(struct view *view, const struct vcs_hash *as, struct vcs_error *err);
void view_release(struct view *view);

MUST_CHECK int view_id(struct vcs_oid *out, struct view *view, const struct vcs_oid *id,
		       struct vcs_error *err);
MUST_CHECK int view_info(struct object_info *out, struct view *view, const struct vcs_oid *id,
			 struct vcs_error *err);
/* Leaves the object in @view->body. */
MUST_CHECK int view_read(enum vcs_object_type *type, struct view *view, const struct vcs_oid *id,
			 struct vcs_error *err);
/* Writes the body of an object of @type to stdout; a large blob streams. */
MUST_CHECK int view_print(struct view *view, const struct vcs_oid *id, enum vcs_object_type type,
			  struct vcs_error *err);

#endif
