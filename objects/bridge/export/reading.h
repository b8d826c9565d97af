#ifndef OBJECTS_BRIDGE_EXPORT_READING_H
#define OBJECTS_BRIDGE_EXPORT_READING_H

/* Reads commits and tags for the walks that choose what to send. A failure names the object. */

#include "objects/format/fields.h"
#include "objects/store/odb.h"

/* @out points into @body. */
MUST_CHECK int read_commit_fields(struct commit_fields *out, struct buffer *body,
				  struct odb_reader *reader, const struct vcs_oid *id,
				  struct vcs_error *err);
/* Gives the type of @id, and the @target of a tag, which it reads into @body. */
MUST_CHECK int read_tag_target(enum vcs_object_type *type, struct vcs_oid *target,
			       struct buffer *body, struct odb_reader *reader, struct vcs_oid id,
			       struct vcs_error *err);

#endif
