#include <stdlib.h>

#include "objects/pack/unpack.h"
#include "objects/store/loose.h"
#include "objects/store/odb_search.h"

/* How many damaged links of one chain are replaced by other copies before giving up. */
#define MAX_STAND_INS 16

struct odb_reader_state {
	struct codec codec;
	struct loose_object loose;
	struct unpacker unpacker;
	struct buffer held; /* for odb_stream() */
	struct buffer stand_in;
};

struct request {
	struct odb_reader_state *state;
	bool for_stand_in;
	struct object_info info;
	struct buffer *body;	    /* NULL if only @info is wanted */
	struct watched_sink stream; /* with a sink, @body is only scratch space */
};

static int run_request(struct request *request, struct odb_reader *reader, const struct vcs_oid *id,
		       struct vcs_error *err);

static bool find_id_at(struct vcs_oid *id, const struct pack *pack, uint64_t wanted)
{
	for (uint32_t position = 0; position < pack->count; position++) {
		uint64_t offset;

		if (!pack_offset_at(&offset, pack, position, NULL) && offset == wanted) {
			*id = oid_from_raw(pack_id_at(pack, position), pack->hash);
			return true;
		}
	}
	return false;
}

/* Looks for another copy of the delta base that the unpacker just failed on. */
static bool find_stand_in(struct odb_reader_state *state, struct odb *odb, const struct pack *pack)
{
	struct request request = { .for_stand_in = true, .body = &state->stand_in };
	struct odb_reader reader = { .odb = odb, .cache_size = 1 };
	struct unpacker *unpacker = &state->unpacker;
	struct vcs_oid id;
	bool found = find_id_at(&id, pack, unpacker->failed_offset) &&
		     !run_request(&request, &reader, &id, NULL);

	unpacker->stand_in.pack = found ? pack : NULL;
	unpacker->stand_in.offset = unpacker->failed_offset;
	unpacker->stand_in.object =
		(struct rebuilt_object){ request.info.type, buffer_span(&state->stand_in) };
	odb_reader_release(&reader);
	return found;
}

static int deliver(struct request *request, struct span body, struct vcs_error *err)
{
	request->info.size = body.size;
	if (request->stream.sink)
		return body.size ? watched_sink_write(&request->stream, body, err) : 0;
	if (body.data != request->body->data) {
		buffer_clear(request->body);
		buffer_append_span(request->body, body);
	}
	return buffer_check(request->body, err);
}

static int read_entry(struct request *request, const struct pack *pack, uint64_t offset,
		      struct vcs_error *err)
{
	struct odb_reader_state *state = request->state;
	struct rebuilt_object object;
	struct pack_entry entry;
	size_t stored_size;
	int rc;

	if (!request->body)
		return unpack_info(&request->info.type, &request->info.size, &state->unpacker,
				   &state->codec, pack, offset, err);
	if (request->stream.sink && !pack_entry_parse(&entry, pack, offset, NULL) &&
	    !pack_entry_is_delta(&entry) && entry.size > OBJECT_STREAM_SIZE) {
		state->unpacker.failed_offset = offset;
		return pack_entry_stream(&stored_size, &state->codec, pack, &entry,
					 watched_sink_write, &request->stream, err);
	}
	rc = unpack_object(&object, request->body, &state->unpacker, &state->codec, pack, offset,
			   err);
	request->info.type = object.type;
	return rc ? rc : deliver(request, object.body, err);
}

static int read_packed(struct odb_search *search, const struct odb_copy *copy,
		       struct vcs_error *err)
{
	struct request *request = search->context;
	const struct pack *pack = copy->packed->pack;

	for (unsigned stand_ins = 0;; stand_ins++) {
		int rc = read_entry(request, pack, copy->offset, err);

		if (rc != VCS_ECORRUPT || request->stream.started || request->for_stand_in ||
		    request->state->unpacker.failed_offset == copy->offset ||
		    stand_ins == MAX_STAND_INS || !find_stand_in(request->state, search->odb, pack))
			return rc;
	}
}

static int read_loose(struct odb_search *search, const struct odb_copy *copy, struct vcs_error *err)
{
	struct request *request = search->context;
	struct loose_object *loose = &request->state->loose;
	struct codec *codec = &request->state->codec;
	int rc =
		loose_open(loose, codec, copy->objects_dir, search->id, odb_hash(search->odb), err);

	request->info = (struct object_info){ loose->type, loose->size };
	if (rc || !request->body)
		return rc;
	if (request->stream.sink && loose->size > OBJECT_STREAM_SIZE)
		return loose_stream(loose, codec, watched_sink_write, &request->stream, err);
	rc = loose_read(request->body, loose, codec, err);
	return rc ? rc : deliver(request, buffer_span(request->body), err);
}

static int read_copy(struct odb_search *search, const struct odb_copy *copy, struct vcs_error *err)
{
	const struct request *request = search->context;
	int rc = copy->packed ? read_packed(search, copy, err) : read_loose(search, copy, err);

	/* What a sink was given cannot be taken back. */
	search->give_up = request->stream.started;
	return rc;
}

static int run_request(struct request *request, struct odb_reader *reader, const struct vcs_oid *id,
		       struct vcs_error *err)
{
	struct odb_search search = {
		.odb = reader->odb,
		.id = id,
		.attempt = read_copy,
		.context = request,
	};
	int rc;

	if (!reader->state) {
		reader->state = calloc(1, sizeof(*reader->state));
		if (!reader->state)
			return error_no_memory(err);
		reader->state->unpacker.cache.limit =
			reader->cache_size ? reader->cache_size : BASE_CACHE_DEFAULT_LIMIT;
	}
	request->state = reader->state;
	if (request->stream.sink)
		request->body = &reader->state->held;
	rc = odb_search(&search, err);
	if (!rc || !odb_is_empty_tree(reader->odb, id))
		return rc;
	request->info = (struct object_info){ .type = VCS_OBJECT_TREE };
	if (request->body)
		buffer_clear(request->body);
	return 0;
}

int odb_read_info(struct object_info *out, struct odb_reader *reader, const struct vcs_oid *id,
		  struct vcs_error *err)
{
	struct request request = { 0 };
	int rc = run_request(&request, reader, id, err);

	*out = request.info;
	return rc;
}

int odb_read(struct buffer *out, enum vcs_object_type *type, struct odb_reader *reader,
	     const struct vcs_oid *id, struct vcs_error *err)
{
	struct request request = { .body = out };
	int rc = run_request(&request, reader, id, err);

	*type = request.info.type;
	return rc;
}

int odb_stream(struct odb_reader *reader, const struct vcs_oid *id, chunk_sink *sink, void *context,
	       struct vcs_error *err)
{
	struct request request = { .stream = { .sink = sink, .context = context } };

	return run_request(&request, reader, id, err);
}

void odb_reader_release(struct odb_reader *reader)
{
	struct odb_reader_state *state = reader->state;

	if (!state)
		return;
	codec_release(&state->codec);
	loose_release(&state->loose);
	unpacker_release(&state->unpacker);
	buffer_release(&state->held);
	buffer_release(&state->stand_in);
	free(state);
	reader->state = NULL;
}
