#include "vcs/object.h"

#include "api/arguments.h"
#include "api/handle.h"

char *vcs_oid_to_hex(char out[VCS_OID_HEX_SIZE], const struct vcs_oid *id,
		     const struct vcs_hash *hash)
{
	size_t size = MIN_OF(hash->digest_size, sizeof(id->bytes));

	hex_encode(out, id->bytes, size);
	out[2 * size] = '\0';
	return out;
}

int vcs_oid_from_hex(struct vcs_oid *out, const char *hex, const struct vcs_hash *hash,
		     struct vcs_error *err)
{
	int rc = check_object_format(hash, err);

	if (!rc && !oid_parse(out, span_of_string(hex), hash))
		rc = error_set(err, VCS_EINVALID,
			       "'%s' is no %s id, which has %zu hexadecimal digits", hex,
			       hash->name, 2 * hash->digest_size);
	return rc;
}

int vcs_revision_parse(struct vcs_oid *out, struct vcs_repository *repo, const char *revision,
		       struct vcs_error *err)
{
	return revision_parse(out, &repo->parser, revision, err);
}

int vcs_object_info(enum vcs_object_type *type, uint64_t *size, struct vcs_repository *repo,
		    const struct vcs_oid *id, struct vcs_error *err)
{
	struct object_info info;
	int rc = odb_read_info(&info, &repo->reader, id, err);

	if (!rc && type)
		*type = info.type;
	if (!rc && size)
		*size = info.size;
	return rc;
}

int vcs_object_read(void **data, size_t *size, enum vcs_object_type *type,
		    struct vcs_repository *repo, const struct vcs_oid *id, struct vcs_error *err)
{
	enum vcs_object_type unwanted;
	struct buffer body = { 0 };
	int rc = odb_read(&body, type ? type : &unwanted, &repo->reader, id, err);

	*size = rc ? 0 : body.size;
	*data = rc ? NULL : buffer_detach(&body);
	if (!rc && !*data)
		rc = error_no_memory(err);
	buffer_release(&body);
	return rc;
}

struct stream {
	vcs_object_sink *sink;
	void *payload;
};

static int pass_on(void *context, struct span chunk, struct vcs_error *err)
{
	const struct stream *stream = context;

	return check_callback(stream->sink(stream->payload, chunk.data, chunk.size), err);
}

int vcs_object_stream(struct vcs_repository *repo, const struct vcs_oid *id, vcs_object_sink *sink,
		      void *payload, struct vcs_error *err)
{
	struct stream stream = { sink, payload };

	return odb_stream(&repo->reader, id, pass_on, &stream, err);
}
