#include "objects/map/derive.h"

static int stored_info(enum vcs_object_type *type, uint64_t *size, void *reader,
		       const struct vcs_oid *id, struct vcs_error *err)
{
	struct object_info info = { 0 };
	int rc = odb_read_info(&info, reader, id, err);

	*type = info.type;
	*size = info.size;
	return rc;
}

static int read_stored(struct buffer *out, void *reader, const struct vcs_oid *id,
		       struct vcs_error *err)
{
	enum vcs_object_type type;

	return odb_read(out, &type, reader, id, err);
}

static int stream_stored(void *reader, const struct vcs_oid *id, chunk_sink *sink, void *context,
			 struct vcs_error *err)
{
	return odb_stream(reader, id, sink, context, err);
}

struct derive_source derive_source_of(struct odb_reader *reader)
{
	return (struct derive_source){ stored_info, read_stored, stream_stored, reader };
}
