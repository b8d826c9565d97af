#include "objects/pack/emitter.h"

#include <stdlib.h>

#include "objects/pack/hashed_output.h"

#define RUN_ENTRIES 1024
#define RUN_BYTES MIB /* to be compressed */

int pack_item_reuse(struct pack_item *item, const struct pack *pack, uint64_t offset,
		    size_t stored_size, struct vcs_error *err)
{
	struct pack_entry entry;
	int rc = pack_entry_parse(&entry, pack, offset, err);

	if (rc)
		return rc;
	item->form = PACK_ITEM_DEFLATED;
	item->size = entry.size;
	item->data = span_of(pack_bytes_from(pack, entry.data_offset).data, stored_size);
	return 0;
}

static uint32_t run_start(const struct pack_emitter *emitter, size_t run)
{
	return run ? emitter->run_ends.items[run - 1] : 0;
}

int pack_emitter_extend(struct pack_emitter *emitter, uint32_t count, struct vcs_error *err)
{
	const struct pack_source *source = &emitter->source;
	uint64_t entries = 0, bytes = 0;
	int rc = 0;

	emitter->threads = MAX_OF(emitter->threads, 1);
	if (!emitter->codecs)
		emitter->codecs = array_new(emitter->threads, sizeof(*emitter->codecs));
	if (!emitter->codecs)
		return error_no_memory(err);
	if (emitter->writer.output && emitter->threads > 1)
		hashed_output_share(emitter->writer.output, emitter->workload);
	for (uint32_t entry = run_start(emitter, emitter->run_ends.count); !rc && entry < count;
	     entry++) {
		bytes += source->weigh ? source->weigh(source->context, entry) : RUN_BYTES;
		if (++entries == RUN_ENTRIES || bytes >= RUN_BYTES || entry + 1 == count) {
			rc = numbers_add(&emitter->run_ends, entry + 1, err);
			entries = bytes = 0;
		}
	}
	return rc;
}

/*
 * An encoded run is an array of its items, then the zlib streams of the plain ones, whose
 * @data.size becomes that of the stream. @index counts from the first run that is not written.
 */
static int encode_run(void *context, unsigned worker, size_t index, struct buffer *out,
		      struct vcs_error *err)
{
	struct pack_emitter *emitter = context;
	const struct pack_source *source = &emitter->source;
	size_t run = emitter->runs_ahead + index;
	uint32_t first = run_start(emitter, run), count = run_start(emitter, run + 1) - first;
	uint64_t began = workload_clock(emitter->workload);
	int rc = meter_advance(emitter->meter, worker, 0, err);

	if (!rc && !buffer_extend(out, count * sizeof(struct pack_item)))
		rc = error_no_memory(err);
	for (uint32_t i = 0; !rc && i < count; i++) {
		struct pack_item item = { 0 };
		size_t start = out->size;

		rc = source->describe(source->context, worker, first + i, &item, err);
		if (!rc && item.form == PACK_ITEM_PLAIN) {
			rc = codec_deflate(out, &emitter->codecs[worker], item.data, item.level,
					   err);
			item.size = item.data.size;
			item.data = (struct span){ .size = out->size - start };
		}
		if (!rc)
			((struct pack_item *)out->data)[i] = item;
	}
	workload_note_task(emitter->workload, began);
	return rc;
}

static int begin_entry(struct pack_writer *writer, const struct pack_item *item,
		       struct vcs_error *err)
{
	if (item->kind == PACK_OFS_DELTA)
		return pack_writer_begin_delta(writer, item->base_entry, item->size, err);
	if (item->kind == PACK_REF_DELTA)
		return pack_writer_begin_ref_delta(writer, item->base_id, item->size, err);
	return pack_writer_begin_object(writer, (enum vcs_object_type)item->kind, item->size, err);
}

static int append_streamed(struct pack_emitter *emitter, unsigned worker, uint32_t entry,
			   enum compression level, struct vcs_error *err)
{
	const struct pack_source *source = &emitter->source;
	struct codec *codec = &emitter->codecs[worker];
	int rc = codec_deflate_begin(codec, level, pack_writer_append, &emitter->writer, err);

	if (!rc)
		rc = source->stream(source->context, worker, entry, codec_deflate_write, codec,
				    err);
	return rc ? rc : codec_deflate_end(codec, err);
}

static int finish_writer(struct pack_emitter *emitter, struct vcs_error *err)
{
	struct hashed_output *output = emitter->writer.output;
	uint64_t began = workload_clock(emitter->workload);
	int rc;

	output->drain_time = 0;
	rc = pack_writer_finish(&emitter->checksum, &emitter->writer, emitter->ids,
				emitter->threads, err);
	/* The index comes after all of them. */
	for (unsigned lane = 0; lane < WORKLOAD_LANES; lane++)
		workload_note_step(emitter->workload, lane, began + output->drain_time);
	return rc;
}

/* Only here are offsets known, and with them headers and CRCs. */
static int append_run(void *context, unsigned worker, size_t index, struct span encoded,
		      struct vcs_error *err)
{
	struct pack_emitter *emitter = context;
	struct pack_writer *writer = &emitter->writer;
	size_t run = emitter->runs_ahead + index;
	uint32_t first = run_start(emitter, run), count = run_start(emitter, run + 1) - first;
	const struct pack_item *items = (const struct pack_item *)encoded.data;
	const uint8_t *next = (const uint8_t *)(items + count);
	uint64_t began = workload_clock(emitter->workload);
	int rc = 0;

	writer->output->drain_time = 0;
	for (uint32_t i = 0; !rc && i < count; i++) {
		struct span data = items[i].data;

		if (items[i].form == PACK_ITEM_PLAIN) {
			data.data = next;
			next += data.size;
		}
		rc = begin_entry(writer, &items[i], err);
		if (!rc && items[i].form == PACK_ITEM_STREAMED)
			rc = append_streamed(emitter, worker, first + i, items[i].level, err);
		else if (!rc)
			rc = pack_writer_append(writer, data, err);
	}
	workload_note_step(emitter->workload, LANE_GATHER, began + writer->output->drain_time);
	if (!rc)
		rc = meter_advance(emitter->meter, worker, count, err);
	/* Here rather than after the job, so that indexing and syncing overlap the side job. */
	if (!rc && emitter->ids && run + 1 == emitter->run_ends.count)
		rc = finish_writer(emitter, err);
	return rc;
}

int pack_emitter_step(struct pack_emitter *emitter, struct vcs_error *err)
{
	struct buffer encoded = { 0 };
	int rc = encode_run(emitter, 0, 0, &encoded, err);

	if (!rc)
		rc = append_run(emitter, 0, 0, buffer_span(&encoded), err);
	emitter->runs_ahead++;
	buffer_release(&encoded);
	return rc;
}

int pack_emitter_assist(struct pack_emitter *emitter, struct vcs_error *err)
{
	return emitter->writer.output ? hashed_output_assist(emitter->writer.output, err) : 0;
}

static int assist(void *emitter, struct vcs_error *err)
{
	return pack_emitter_assist(emitter, err);
}

int pack_emitter_finish(struct pack_emitter *emitter, const struct oid_view *ids,
			struct vcs_error *err)
{
	int rc = pack_emitter_extend(emitter, (uint32_t)ids->count, err);
	const struct ordered_job job = {
		.threads = emitter->threads,
		.count = emitter->run_ends.count - emitter->runs_ahead,
		.memory = emitter->memory,
		.context = emitter,
		.produce = encode_run,
		.consume = append_run,
		.meanwhile = emitter->meanwhile,
		.assist = assist,
		.workload = emitter->workload,
	};

	emitter->ids = ids;
	workload_begin_stage(emitter->workload);
	if (!rc && !job.count)
		rc = finish_writer(emitter, err);
	if (!rc)
		rc = ordered_run(&job, err);
	workload_end_stage(emitter->workload);
	return rc;
}

void pack_emitter_release(struct pack_emitter *emitter)
{
	for (unsigned i = 0; emitter->codecs && i < emitter->threads; i++)
		codec_release(&emitter->codecs[i]);
	free(emitter->codecs);
	free(emitter->run_ends.items);
	pack_writer_release(&emitter->writer);
	*emitter = (struct pack_emitter){ 0 };
}
