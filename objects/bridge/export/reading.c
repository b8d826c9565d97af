#include "objects/bridge/export/reading.h"

static int blame(const struct vcs_oid *id, const struct vcs_hash *hash, int rc,
		 struct vcs_error *err)
{
	return rc ? error_wrap(err, rc, "object %s", oid_hex(id, hash).text) : 0;
}

int read_commit_fields(struct commit_fields *out, struct buffer *body, struct odb_reader *reader,
		       const struct vcs_oid *id, struct vcs_error *err)
{
	const struct vcs_hash *hash = odb_hash(reader->odb);
	enum vcs_object_type type;
	int rc = odb_read(body, &type, reader, id, err);

	return rc ? rc : blame(id, hash, commit_parse(out, buffer_span(body), hash, err), err);
}

int read_tag_target(enum vcs_object_type *type, struct vcs_oid *target, struct buffer *body,
		    struct odb_reader *reader, struct vcs_oid id, struct vcs_error *err)
{
	const struct vcs_hash *hash = odb_hash(reader->odb);
	struct object_info info = { 0 };
	struct tag_fields tag;
	int rc = odb_read_info(&info, reader, &id, err);

	*type = info.type;
	if (rc || *type != VCS_OBJECT_TAG)
		return rc;
	rc = odb_read(body, type, reader, &id, err);
	if (rc)
		return rc;
	rc = tag_parse(&tag, buffer_span(body), hash, err);
	if (!rc)
		*target = tag.target;
	return blame(&id, hash, rc, err);
}
