/* Writes the new pack: all threads encode runs of entries, and one at a time appends them. */

#include <stdlib.h>

#include "lib/ordered.h"
#include "objects/convert/pipeline/encode.h"
#include "objects/convert/pipeline/layout.h"
#include "objects/store/pack_writer.h"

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

struct emitter {
	_Alignas(CACHE_LINE) struct encoder encoder;
};

struct emission {
	const struct pipeline *pipeline;
	struct layout layout;
	struct numbers run_ends;
	struct emitter *emitters;
	struct pack_writer writer;
	struct meter meter;
	const struct side_job *meanwhile; /* it takes the place of one more run */
};

static enum method method_of(const struct emission *emission, uint32_t n)
{
	const struct stored_object *object = &emission->pipeline->inventory.objects[n];
	uint32_t base = emission->layout.bases[n];

	if (object->type != VCS_OBJECT_BLOB)
		return METHOD_ENCODE;
	if (emission->pipeline->bodies[n].stored_size && base == object->base)
		return METHOD_COPY;
	return base == NO_OBJECT && object->weight > OBJECT_STREAM_SIZE ? METHOD_STREAM :
									  METHOD_ENCODE;
}

static int plan_runs(struct emission *emission, struct vcs_error *err)
{
	const struct layout *layout = &emission->layout;
	size_t entries = 0, bytes = 0;
	int rc = 0;

	for (uint32_t entry = 0; !rc && entry < layout->count; entry++) {
		const struct stored_object *objects = emission->pipeline->inventory.objects;
		uint32_t n = layout->nodes[entry];

		if (method_of(emission, n) == METHOD_ENCODE)
			bytes += objects[n].weight / (layout->bases[n] == NO_OBJECT ? 1 : 16);
		if (++entries == RUN_ENTRIES || bytes >= RUN_BYTES || entry + 1 == layout->count) {
			rc = numbers_add(&emission->run_ends, entry + 1, err);
			entries = bytes = 0;
		}
	}
	return rc;
}

static uint32_t run_start(const struct emission *emission, size_t run)
{
	return run ? emission->run_ends.items[run - 1] : 0;
}

static int encode_run(void *context, unsigned worker, size_t run, struct buffer *out,
		      struct vcs_error *err)
{
	struct emission *emission = context;
	int rc = meter_advance(&emission->meter, worker, 0, err);

	if (!rc && run == emission->run_ends.count)
		return emission->meanwhile->run(emission->meanwhile->context, err);
	for (uint32_t entry = run_start(emission, run); !rc && entry < run_start(emission, run + 1);
	     entry++) {
		uint32_t n = emission->layout.nodes[entry];
		size_t at = out->size;
		struct frame frame = { 0 };

		if (method_of(emission, n) != METHOD_ENCODE)
			continue;
		if (!buffer_extend(out, sizeof(frame)))
			return error_no_memory(err);
		rc = encode_object(&frame.info, out, &emission->emitters[worker].encoder, n,
				   emission->layout.bases[n], err);
		frame.stored_size = out->size - at - sizeof(frame);
		memcpy(out->data + at, &frame, sizeof(frame));
	}
	return rc;
}

static int begin_entry(struct emission *emission, uint32_t n, struct encoded info,
		       struct vcs_error *err)
{
	const struct layout *layout = &emission->layout;

	if (info.is_delta)
		return pack_writer_begin_delta(&emission->writer, layout->entries[layout->bases[n]],
					       info.size, err);
	return pack_writer_begin_object(&emission->writer, node_type(emission->pipeline, n),
					info.size, err);
}

static int append_copy(struct emission *emission, uint32_t n, struct vcs_error *err)
{
	const struct pipeline *pipeline = emission->pipeline;
	const struct stored_object *object = &pipeline->inventory.objects[n];
	const struct pack *pack = pipeline->inventory.packs[object->source].pack;
	struct pack_entry entry;
	int rc = pack_entry_parse(&entry, pack, object->offset, err);

	if (!rc)
		rc = begin_entry(emission, n,
				 (struct encoded){ entry.size, object->base != NO_OBJECT }, err);
	if (rc)
		return rc;
	return pack_writer_append(&emission->writer,
				  span_of(pack_bytes_from(pack, entry.data_offset).data,
					  pipeline->bodies[n].stored_size),
				  err);
}

static int append_stream(struct emission *emission, struct encoder *encoder, uint32_t n,
			 struct vcs_error *err)
{
	struct object_info info;
	int rc = odb_read_info(&info, &encoder->reader, node_id(emission->pipeline, n), err);

	if (!rc)
		rc = begin_entry(emission, n, (struct encoded){ .size = info.size }, err);
	return rc ? rc :
		    encode_stream(encoder, n, info.size, pack_writer_append, &emission->writer,
				  err);
}

static int append_encoded(struct emission *emission, uint32_t n, const uint8_t **next,
			  struct vcs_error *err)
{
	const uint8_t *stream = *next + sizeof(struct frame);
	struct frame frame;
	int rc;

	memcpy(&frame, *next, sizeof(frame));
	*next = stream + frame.stored_size;
	rc = begin_entry(emission, n, frame.info, err);
	return rc ? rc :
		    pack_writer_append(&emission->writer, span_of(stream, frame.stored_size), err);
}

static int finish_pack(struct emission *emission, struct vcs_error *err)
{
	const struct layout *layout = &emission->layout;
	const struct oid_view ids = { emission->pipeline->new_ids, layout->nodes, layout->count };

	return pack_writer_finish(NULL, &emission->writer, &ids, emission->pipeline->threads, err);
}

static int append_run(void *context, unsigned worker, size_t run, struct span encoded,
		      struct vcs_error *err)
{
	struct emission *emission = context;
	const uint8_t *next = encoded.data;
	uint32_t start, end;
	int rc = 0;

	if (run == emission->run_ends.count)
		return 0;
	start = run_start(emission, run);
	end = run_start(emission, run + 1);
	for (uint32_t entry = start; !rc && entry < end; entry++) {
		uint32_t n = emission->layout.nodes[entry];
		enum method method = method_of(emission, n);

		if (method == METHOD_COPY)
			rc = append_copy(emission, n, err);
		else if (method == METHOD_STREAM)
			rc = append_stream(emission, &emission->emitters[worker].encoder, n, err);
		else
			rc = append_encoded(emission, n, &next, err);
	}
	if (!rc)
		rc = meter_advance(&emission->meter, worker, end - start, err);
	return rc || end < emission->layout.count ? rc : finish_pack(emission, err);
}

static int write_entries(struct emission *emission, struct vcs_error *err)
{
	const struct pipeline *pipeline = emission->pipeline;
	const struct ordered_job job = {
		.threads = pipeline->threads,
		.count = emission->run_ends.count + (emission->meanwhile != NULL),
		.memory = pipeline->memory / 4,
		.context = emission,
		.produce = encode_run,
		.consume = append_run,
	};
	int rc;

	emission->emitters = parallel_state_new(pipeline->threads, sizeof(*emission->emitters));
	if (!emission->emitters)
		return error_no_memory(err);
	for (unsigned i = 0; i < pipeline->threads; i++) {
		struct encoder *encoder = &emission->emitters[i].encoder;

		encoder->maker.pipeline = pipeline;
		encoder->reader.odb = pipeline->inventory.odb;
		encoder->reader.cache_size = pipeline->memory / 4 / pipeline->threads + 1;
	}
	emission->meter.total = emission->layout.count;
	rc = ordered_run(&job, err);
	for (unsigned i = 0; i < pipeline->threads; i++)
		encoder_release(&emission->emitters[i].encoder);
	free(emission->emitters);
	return rc;
}

int pipeline_write_pack(uint64_t *size, struct pipeline *pipeline, const char *pack_dir,
			const struct side_job *meanwhile, struct vcs_error *err)
{
	struct emission emission = {
		.pipeline = pipeline,
		.meter = { .progress = pipeline->input.options->progress, .phase = "Writing" },
		.meanwhile = meanwhile,
	};
	int rc = meter_advance(&emission.meter, 0, 0, err);

	if (!rc)
		rc = layout_build(&emission.layout, pipeline, err);
	if (!rc)
		rc = plan_runs(&emission, err);
	if (!rc && emission.layout.count)
		rc = pack_writer_open(&emission.writer, pack_dir, pipeline->to,
				      emission.layout.count, err);
	if (!rc)
		rc = write_entries(&emission, err);
	*size = emission.writer.size;
	pack_writer_release(&emission.writer);
	layout_release(&emission.layout);
	free(emission.run_ends.items);
	return rc;
}
