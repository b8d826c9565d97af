#include "objects/store/loose.h"

#include <stdlib.h>
#include <unistd.h>

#include "objects/pack/held.h"

/* Up to this size, reading a file costs less than mapping it. */
#define READ_SIZE_LIMIT (64 * KIB)

struct loose_state {
	struct path path;
	struct span file; /* one of the next two */
	struct span mapping;
	struct buffer contents;
	size_t header_size;
};

int loose_path(struct path *out, const char *objects_dir, const struct vcs_oid *id,
	       const struct vcs_hash *hash, struct vcs_error *err)
{
	struct oid_hex hex = oid_hex(id, hash);

	return path_format(out, err, "%s/%.2s/%s", objects_dir, hex.text, hex.text + 2);
}

int loose_list_fanout(bool out[UINT8_MAX + 1], const char *objects_dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list_optional(&names, objects_dir, err);
	uint8_t byte;

	for (size_t i = 0; !rc && i < names.count; i++)
		if (strlen(names.items[i]) == 2 && hex_decode(&byte, names.items[i], 1))
			out[byte] = true;
	string_list_release(&names);
	return rc;
}

int loose_each_in(const char *objects_dir, uint8_t first_byte, const struct vcs_hash *hash,
		  oid_visitor *visit, void *context, struct vcs_error *err)
{
	size_t digits = 2 * (hash->digest_size - 1);
	struct string_list names = { 0 };
	struct path dir;
	int rc = path_format(&dir, err, "%s/%02x", objects_dir, first_byte);

	if (!rc)
		rc = dir_list_optional(&names, dir.text, err);
	for (size_t i = 0; !rc && i < names.count; i++) {
		const char *name = names.items[i];
		struct vcs_oid id = { { first_byte } };

		/* Anything else, such as a temporary file, could never be opened by an id. */
		if (strspn(name, "0123456789abcdef") == digits && !name[digits] &&
		    hex_decode(id.bytes + 1, name, digits / 2))
			rc = visit(context, &id, err);
	}
	string_list_release(&names);
	return rc;
}

static int blame(int code, const struct loose_state *state, struct vcs_error *err)
{
	return code ? error_wrap(err, code, "%s", state->path.text) : 0;
}

static int load_file(struct loose_state *state, struct vcs_error *err)
{
	uint64_t size;
	int fd, rc = file_open(&fd, &size, state->path.text, err);

	if (rc)
		return rc;
	buffer_clear(&state->contents);
	if (size > READ_SIZE_LIMIT)
		rc = file_map(&state->mapping, state->path.text, err);
	else if (buffer_reserve(&state->contents, (size_t)size))
		rc = fd_read(&state->contents.size, fd, state->contents.data, (size_t)size,
			     state->path.text, err);
	else
		rc = error_no_memory(err);
	close(fd);
	state->file = size > READ_SIZE_LIMIT ? state->mapping : buffer_span(&state->contents);
	return rc;
}

static int read_header(struct loose_object *object, struct codec *codec, struct vcs_error *err)
{
	struct loose_state *state = object->state;
	uint8_t start[sizeof(struct object_header)];
	struct span in = span_of(start, 0);
	int rc;

	if (!state->file.size)
		return error_set(err, VCS_ECORRUPT, "the file is empty");
	rc = codec_inflate_prefix(start, sizeof(start), &in.size, codec, state->file, err);
	if (rc)
		return rc;
	if (!cursor_take_object_header(&object->type, &object->size, &in))
		return error_set(err, VCS_ECORRUPT, "its header has no known type and size");
	state->header_size = (size_t)(in.data - start);
	return inflated_size_check(object->size, state->file.size, err);
}

int loose_open(struct loose_object *object, struct codec *codec, const char *objects_dir,
	       const struct vcs_oid *id, const struct vcs_hash *hash, struct vcs_error *err)
{
	int rc;

	if (!object->state)
		object->state = calloc(1, sizeof(*object->state));
	if (!object->state)
		return error_no_memory(err);
	file_unmap(&object->state->mapping);
	rc = loose_path(&object->state->path, objects_dir, id, hash, err);
	if (!rc)
		rc = load_file(object->state, err);
	return rc ? rc : blame(read_header(object, codec, err), object->state, err);
}

static int check_end(const struct loose_state *state, size_t consumed, struct vcs_error *err)
{
	if (consumed == state->file.size)
		return 0;
	return error_set(err, VCS_ECORRUPT, "garbage follows the object");
}

int loose_read(struct buffer *out, struct loose_object *object, struct codec *codec,
	       struct vcs_error *err)
{
	const struct loose_state *state = object->state;
	size_t consumed;
	int rc = inflate_held(out, state->header_size + object->size, &consumed, codec, state->file,
			      err);

	if (!rc)
		rc = check_end(state, consumed, err);
	if (!rc) {
		out->size -= state->header_size;
		memmove(out->data, out->data + state->header_size, out->size);
	}
	return blame(rc, state, err);
}

struct body_filter {
	size_t header_left;
	struct watched_sink body;
};

static int pass_body(void *context, struct span chunk, struct vcs_error *err)
{
	struct body_filter *filter = context;
	size_t skipped = MIN_OF(filter->header_left, chunk.size);

	filter->header_left -= skipped;
	cursor_skip(&chunk, skipped);
	return chunk.size ? watched_sink_write(&filter->body, chunk, err) : 0;
}

int loose_stream(struct loose_object *object, struct codec *codec, chunk_sink *sink, void *context,
		 struct vcs_error *err)
{
	const struct loose_state *state = object->state;
	struct body_filter filter = { state->header_size, { .sink = sink, .context = context } };
	size_t consumed;
	int rc = codec_inflate_stream(&consumed, codec, state->file,
				      state->header_size + object->size, pass_body, &filter, err);

	if (!rc)
		rc = check_end(state, consumed, err);
	return filter.body.failed ? rc : blame(rc, state, err);
}

void loose_release(struct loose_object *object)
{
	if (object->state) {
		file_unmap(&object->state->mapping);
		buffer_release(&object->state->contents);
	}
	free(object->state);
	*object = (struct loose_object){ 0 };
}
