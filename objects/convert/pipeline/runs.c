#include "objects/convert/pipeline/runs.h"

#include <stdlib.h>

#define RUN_ENTRIES 1024
#define RUN_BYTES MIB /* to be compressed */

enum method {
	METHOD_COPY,   /* a blob is the same under every hash, so its stored bytes serve */
	METHOD_STREAM, /* compressed as it is appended */
	METHOD_ENCODE,
};

/* Precedes each zlib stream in a run's result. */
struct frame {
	struct encoded info;
	size_t stored_size;
};

static enum method method_of(const struct runs *runs, uint32_t n)
{
	const struct stored_object *object = &runs->pipeline->inventory.objects[n];
	uint32_t base = runs->layout.bases[n];

	if (object->type != VCS_OBJECT_BLOB)
		return METHOD_ENCODE;
	if (runs->pipeline->bodies[n].stored_size && base == object->base)
		return METHOD_COPY;
	return base == NO_OBJECT && object->weight > OBJECT_STREAM_SIZE ? METHOD_STREAM :
									  METHOD_ENCODE;
}

int runs_extend(struct runs *runs, struct vcs_error *err)
{
	const struct layout *layout = &runs->layout;
	size_t entries = 0, bytes = 0;
	int rc = 0;

	for (uint32_t entry = run_start(runs, runs->ends.count); !rc && entry < layout->count;
	     entry++) {
		const struct stored_object *objects = runs->pipeline->inventory.objects;
		uint32_t n = layout->nodes[entry];

		if (method_of(runs, n) == METHOD_ENCODE)
			bytes += objects[n].weight / (layout->bases[n] == NO_OBJECT ? 1 : 16);
		if (++entries == RUN_ENTRIES || bytes >= RUN_BYTES || entry + 1 == layout->count) {
			rc = numbers_add(&runs->ends, entry + 1, err);
			entries = bytes = 0;
		}
	}
	return rc;
}

int run_encode(struct buffer *out, const struct runs *runs, struct encoder *encoder, size_t run,
	       struct vcs_error *err)
{
	int rc = 0;

	for (uint32_t entry = run_start(runs, run); !rc && entry < runs->ends.items[run]; entry++) {
		uint32_t n = runs->layout.nodes[entry];
		size_t at = out->size;
		struct frame frame = { 0 };

		if (method_of(runs, n) != METHOD_ENCODE)
			continue;
		if (!buffer_extend(out, sizeof(frame)))
			return error_no_memory(err);
		rc = encode_object(&frame.info, out, encoder, n, runs->layout.bases[n], err);
		frame.stored_size = out->size - at - sizeof(frame);
		memcpy(out->data + at, &frame, sizeof(frame));
	}
	return rc;
}

static int begin_entry(struct runs *runs, uint32_t n, struct encoded info, struct vcs_error *err)
{
	const struct layout *layout = &runs->layout;

	if (info.is_delta)
		return pack_writer_begin_delta(&runs->writer, layout->entries[layout->bases[n]],
					       info.size, err);
	return pack_writer_begin_object(&runs->writer, node_type(runs->pipeline, n), info.size,
					err);
}

static int append_copy(struct runs *runs, uint32_t n, struct vcs_error *err)
{
	const struct pipeline *pipeline = runs->pipeline;
	const struct stored_object *object = &pipeline->inventory.objects[n];
	const struct pack *pack = pipeline->inventory.packs[object->source].pack;
	struct pack_entry entry;
	int rc = pack_entry_parse(&entry, pack, object->offset, err);

	if (!rc)
		rc = begin_entry(runs, n, (struct encoded){ entry.size, object->base != NO_OBJECT },
				 err);
	if (rc)
		return rc;
	return pack_writer_append(&runs->writer,
				  span_of(pack_bytes_from(pack, entry.data_offset).data,
					  pipeline->bodies[n].stored_size),
				  err);
}

static int append_stream(struct runs *runs, struct encoder *encoder, uint32_t n,
			 struct vcs_error *err)
{
	struct object_info info;
	int rc = odb_read_info(&info, &encoder->reader, node_id(runs->pipeline, n), err);

	if (!rc)
		rc = begin_entry(runs, n, (struct encoded){ .size = info.size }, err);
	return rc ? rc :
		    encode_stream(encoder, n, info.size, pack_writer_append, &runs->writer, err);
}

static int append_encoded(struct runs *runs, uint32_t n, const uint8_t **next,
			  struct vcs_error *err)
{
	const uint8_t *stream = *next + sizeof(struct frame);
	struct frame frame;
	int rc;

	memcpy(&frame, *next, sizeof(frame));
	*next = stream + frame.stored_size;
	rc = begin_entry(runs, n, frame.info, err);
	return rc ? rc : pack_writer_append(&runs->writer, span_of(stream, frame.stored_size), err);
}

int run_append(struct runs *runs, struct encoder *encoder, size_t run, struct span encoded,
	       struct vcs_error *err)
{
	const uint8_t *next = encoded.data;
	int rc = 0;

	for (uint32_t entry = run_start(runs, run); !rc && entry < runs->ends.items[run]; entry++) {
		uint32_t n = runs->layout.nodes[entry];
		enum method method = method_of(runs, n);

		if (method == METHOD_COPY)
			rc = append_copy(runs, n, err);
		else if (method == METHOD_STREAM)
			rc = append_stream(runs, encoder, n, err);
		else
			rc = append_encoded(runs, n, &next, err);
	}
	return rc;
}

void runs_release(struct runs *runs)
{
	pack_writer_release(&runs->writer);
	layout_release(&runs->layout);
	free(runs->ends.items);
}
