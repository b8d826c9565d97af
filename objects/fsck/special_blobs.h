#ifndef OBJECTS_FSCK_SPECIAL_BLOBS_H
#define OBJECTS_FSCK_SPECIAL_BLOBS_H

/* The blobs that git acts on when it checks them out: .gitmodules and .gitattributes. */

#include "objects/format/syntax/reserved.h"
#include "objects/fsck/fsck.h"

struct special_check {
	struct odb_reader *reader;
	/* @detail may be NULL. */
	int (*report)(void *context, const struct fsck_object *object, enum syntax_problem problem,
		      const char *detail, struct vcs_error *err);
	void *context;
};

/* @name is RESERVED_GITMODULES or RESERVED_GITATTRIBUTES. */
MUST_CHECK int special_blob_check(const struct special_check *check, enum reserved_name name,
				  const struct vcs_oid *id, struct vcs_error *err);

#endif
