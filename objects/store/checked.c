#include "objects/store/checked.h"

void object_hasher_begin(struct object_hasher *hasher, struct object_info info)
{
	if (hasher->hash)
		object_id_begin(&hasher->state, hasher->hash, info.type, info.size);
	if (hasher->other_hash)
		object_id_begin(&hasher->other_state, hasher->other_hash, info.type, info.size);
}

int object_hasher_write(void *hasher, struct span chunk, struct vcs_error *err)
{
	struct object_hasher *self = hasher;

	if (self->hash)
		hash_update(&self->state, chunk.data, chunk.size);
	if (self->other_hash)
		hash_update(&self->other_state, chunk.data, chunk.size);
	self->size += chunk.size;
	return self->sink ? self->sink(self->context, chunk, err) : 0;
}

int object_check_id(const struct vcs_oid *id, struct vcs_oid actual, const struct vcs_hash *hash,
		    struct vcs_error *err)
{
	int rc = object_check_collision(&actual, hash, oid_hex(id, hash).text, err);

	if (rc || oid_equal(id, &actual))
		return rc;
	return error_set(err, VCS_ECORRUPT,
			 "object %s is damaged: it does not match its id; run `vcs fsck`",
			 oid_hex(id, hash).text);
}

int odb_read_checked(struct buffer *out, enum vcs_object_type *type, struct odb_reader *reader,
		     const struct vcs_oid *id, struct vcs_error *err)
{
	const struct vcs_hash *hash = odb_hash(reader->odb);
	int rc = odb_read(out, type, reader, id, err);

	return rc ? rc : object_check_id(id, object_id(hash, *type, buffer_span(out)), hash, err);
}

int odb_stream_checked(struct object_hasher *hasher, struct odb_reader *reader,
		       const struct vcs_oid *id, struct object_info info, struct vcs_error *err)
{
	int rc;

	hasher->hash = odb_hash(reader->odb);
	object_hasher_begin(hasher, info);
	rc = odb_stream(reader, id, object_hasher_write, hasher, err);
	return rc ? rc : object_check_id(id, object_id_end(&hasher->state), hasher->hash, err);
}
