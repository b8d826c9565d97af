#include "objects/bridge/server/http/body.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

#define READ_SIZE (64 * KIB)
#define DEFAULT_HELD_SIZE (10 * MIB) /* as in git */
#define GZIP_ONLY (16 + MAX_WBITS)
/* Empty blocks and header fields inflate to nothing, so no other limit would end them. */
#define MAX_GZIP_OVERHEAD MIB

static int read_more(struct http_body *body, struct vcs_error *err)
{
	size_t size = (size_t)MIN_OF(body->left, READ_SIZE), got = 0;
	int rc;

	if (!buffer_reserve(&body->held, size))
		return error_no_memory(err);
	rc = body->read(&got, body->context, body->held.data + body->held.size, size, err);
	if (rc)
		return rc;
	body->held.size += got;
	if (body->left == HTTP_UNKNOWN_LENGTH)
		body->left = got ? HTTP_UNKNOWN_LENGTH : 0;
	else if (got)
		body->left -= got;
	else
		return error_set(err, VCS_ECORRUPT,
				 "the request is shorter than its Content-Length");
	return 0;
}

/* What has come and is not taken yet; empty only at the end. */
static int peek(struct span *out, struct http_body *body, struct vcs_error *err)
{
	int rc = 0;

	if (body->taken == body->held.size && body->left) {
		body->taken = body->held.size = 0;
		rc = read_more(body, err);
	}
	*out = buffer_span(&body->held);
	cursor_skip(out, body->taken);
	return rc;
}

static int read_plain(size_t *got, void *context, void *data, size_t size, struct vcs_error *err)
{
	struct http_body *body = context;
	struct span rest;
	int rc = peek(&rest, body, err);

	*got = MIN_OF(size, rest.size);
	if (*got)
		memcpy(data, rest.data, *got);
	body->taken += *got;
	return rc;
}

static int inflate_some(struct http_body *body, struct vcs_error *err)
{
	z_stream *stream = body->gzip;
	struct span rest;
	int status, rc = peek(&rest, body, err);

	if (rc)
		return rc;
	rest.size = MIN_OF(rest.size, READ_SIZE);
	stream->next_in = (Bytef *)rest.data;
	stream->avail_in = (uInt)rest.size;
	status = inflate(stream, Z_NO_FLUSH);
	body->taken += rest.size - stream->avail_in;
	body->gzip_ended = status == Z_STREAM_END;
	if (status == Z_MEM_ERROR)
		return error_no_memory(err);
	if (status != Z_OK && !body->gzip_ended)
		return error_set(err, VCS_ECORRUPT, "the request's gzip stream is %s",
				 status == Z_BUF_ERROR ? "cut short" : "damaged");
	if (stream->total_in > 2 * stream->total_out + MAX_GZIP_OVERHEAD)
		return error_set(
			err, VCS_ELIMIT,
			"the request's gzip stream has over 1 MiB that inflates to nothing");
	return 0;
}

static int read_gzipped(size_t *got, void *context, void *data, size_t size, struct vcs_error *err)
{
	struct http_body *body = context;
	uInt room = (uInt)MIN_OF(size, UINT_MAX);
	int rc = 0;

	body->gzip->next_out = data;
	body->gzip->avail_out = room;
	while (!rc && !body->gzip_ended && body->gzip->avail_out == room)
		rc = inflate_some(body, err);
	*got = rc ? 0 : room - body->gzip->avail_out;
	return rc;
}

int http_body_attach(struct http_body *body, struct wire *wire, const struct http_request *request,
		     struct vcs_error *err)
{
	*body = (struct http_body){ wire->read, wire->read_context, .left = request->length };
	if (request->is_gzipped) {
		body->gzip = calloc(1, sizeof(*body->gzip));
		if (!body->gzip || inflateInit2(body->gzip, GZIP_ONLY) != Z_OK)
			return error_no_memory(err);
	}
	wire->read = request->is_gzipped ? read_gzipped : read_plain;
	wire->read_context = body;
	return 0;
}

static int load_limit(int64_t *out, const struct config *config, struct vcs_error *err)
{
	char name[] = "GIT_HTTP_MAX_REQUEST_BUFFER";
	const struct config_entry variable = { name, getenv(name), .origin = "the environment" };

	*out = DEFAULT_HELD_SIZE;
	return variable.value ? config_entry_int(out, &variable, err) :
				config_get_int(out, config, "http.maxrequestbuffer", err);
}

int http_body_hold(struct http_body *body, const struct config *config, struct vcs_error *err)
{
	int64_t limit;
	int rc = load_limit(&limit, config, err);

	while (!rc) {
		uint64_t size =
			body->held.size + (body->left == HTTP_UNKNOWN_LENGTH ? 0 : body->left);

		if (size > (uint64_t)MAX_OF(limit, 0))
			return error_set(
				err, VCS_ELIMIT,
				"the request is over %" PRId64 " bytes; raise "
				"http.maxRequestBuffer or GIT_HTTP_MAX_REQUEST_BUFFER on the server",
				limit);
		if (!body->left)
			break;
		rc = read_more(body, err);
	}
	return rc;
}

void http_body_release(struct http_body *body)
{
	if (body->gzip)
		inflateEnd(body->gzip);
	free(body->gzip);
	buffer_release(&body->held);
	*body = (struct http_body){ 0 };
}
