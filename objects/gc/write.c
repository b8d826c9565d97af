/* Writes the new pack in the scratch directory, and reads it back. */

#include <stdlib.h>

#include "lib/ordered.h"
#include "objects/gc/repack.h"
#include "objects/pack/pack_writer.h"

/* For compressed objects that wait their turn. */
#define WAITING_MEMORY (64 * MIB)

enum origin {
	FROM_NEW_DELTA,
	FROM_OLD_PACK,
	FROM_BODY,
	FROM_STREAM,
};

struct output {
	struct repack *repack;
	struct pack_writer writer;
	uint32_t *entries; /* by number: its place in the new pack */
	struct meter meter;
};

static enum origin origin_of(const struct repack *repack, uint32_t number)
{
	const struct stored_object *stored = &repack->inventory.objects[number];
	const struct item *item = &repack->items[number];

	if (item->new_delta)
		return FROM_NEW_DELTA;
	if (item->stored_size && item->base == stored->base && !stored->unrooted &&
	    !repack->options->aggressive)
		return FROM_OLD_PACK;
	return item->size > OBJECT_STREAM_SIZE ? FROM_STREAM : FROM_BODY;
}

static int compress_body(void *context, unsigned worker_number, size_t entry, struct buffer *out,
			 struct vcs_error *err)
{
	const struct repack *repack = ((struct output *)context)->repack;
	struct repack_worker *worker = &repack->workers[worker_number];
	uint32_t number = repack->order[entry];
	enum vcs_object_type type;
	int rc;

	if (origin_of(repack, number) != FROM_BODY)
		return 0;
	rc = odb_read(&worker->body, &type, &worker->reader, &repack->inventory.ids[number], err);
	return rc ? rc :
		    codec_deflate(out, &worker->codec, buffer_span(&worker->body), COMPRESS_DEFAULT,
				  err);
}

/* @size is that of the object, or of its delta if it has a base. */
static int write_entry(struct output *output, const struct item *item, uint64_t size,
		       struct span compressed, struct vcs_error *err)
{
	struct pack_writer *writer = &output->writer;
	int rc = item->base == NO_OBJECT ?
			 pack_writer_begin_object(writer, item->type, size, err) :
			 pack_writer_begin_delta(writer, output->entries[item->base], size, err);

	return rc ? rc : pack_writer_append(writer, compressed, err);
}

static int copy_entry(struct output *output, uint32_t number, struct vcs_error *err)
{
	const struct inventory *inventory = &output->repack->inventory;
	const struct item *item = &output->repack->items[number];
	const struct pack *pack = inventory->packs[inventory->objects[number].source].pack;
	struct pack_entry entry;
	int rc = pack_entry_parse(&entry, pack, inventory->objects[number].offset, err);

	if (rc)
		return rc;
	return write_entry(
		output, item, entry.size,
		span_of(pack_bytes_from(pack, entry.data_offset).data, item->stored_size), err);
}

static int stream_entry(struct output *output, struct repack_worker *worker, uint32_t number,
			struct vcs_error *err)
{
	const struct item *item = &output->repack->items[number];
	int rc = pack_writer_begin_object(&output->writer, item->type, item->size, err);

	if (!rc)
		rc = codec_deflate_begin(&worker->codec, COMPRESS_DEFAULT, pack_writer_append,
					 &output->writer, err);
	if (!rc)
		rc = odb_stream(&worker->reader, &output->repack->inventory.ids[number],
				codec_deflate_write, &worker->codec, err);
	return rc ? rc : codec_deflate_end(&worker->codec, err);
}

static int write_object(void *context, unsigned worker, size_t entry, struct span compressed,
			struct vcs_error *err)
{
	struct output *output = context;
	struct repack *repack = output->repack;
	uint32_t number = repack->order[entry];
	const struct item *item = &repack->items[number];
	int rc = meter_advance(&output->meter, worker, 1, err);

	if (rc)
		return rc;
	output->entries[number] = (uint32_t)entry;
	repack->report->deltas += item->base != NO_OBJECT;
	switch (origin_of(repack, number)) {
	case FROM_NEW_DELTA:
		return write_entry(output, item, item->new_delta_size,
				   span_of(item->new_delta, item->stored_size), err);
	case FROM_OLD_PACK:
		return copy_entry(output, number, err);
	case FROM_STREAM:
		return stream_entry(output, &repack->workers[worker], number, err);
	default:
		return write_entry(output, item, item->size, compressed, err);
	}
}

static int write_pack(struct repack *repack, struct vcs_error *err)
{
	const struct oid_view ids = { repack->inventory.ids, repack->order, repack->count };
	struct output output = {
		.repack = repack,
		.writer.sharing = &repack->repo->sharing,
		.entries = array_new(repack->inventory.count, sizeof(*output.entries)),
		.meter = { .progress = repack->options->progress,
			   .phase = "Writing objects",
			   .total = repack->count },
	};
	const struct ordered_job job = {
		.threads = repack->threads,
		.count = repack->count,
		.memory = WAITING_MEMORY,
		.context = &output,
		.produce = compress_body,
		.consume = write_object,
	};
	int rc = output.entries ? 0 : error_no_memory(err);

	if (!rc)
		rc = pack_writer_open(&output.writer, repack->workspace->scratch_pack_dir.text,
				      repack->repo->hash, repack->count, err);
	if (!rc)
		rc = ordered_run(&job, err);
	if (!rc)
		rc = pack_writer_finish(&repack->checksum, &output.writer, &ids, repack->threads,
					err);
	repack->report->objects = repack->count;
	repack->report->pack_size = output.writer.size;
	pack_writer_release(&output.writer);
	free(output.entries);
	return rc;
}

static int check_complete(const struct repack *repack, const struct inventory *written,
			  struct vcs_error *err)
{
	for (uint32_t i = 0; i < repack->count; i++) {
		const struct vcs_oid *id = &repack->inventory.ids[repack->order[i]];

		if (inventory_find(written, id) == NO_OBJECT)
			return error_set(err, VCS_ECORRUPT, "it lacks object %s",
					 oid_hex(id, written->hash).text);
	}
	return 0;
}

/* The pack is about to be the only copy, so every object is rebuilt from it alone and hashed. */
static int read_back(const struct repack *repack, struct vcs_error *err)
{
	const struct inventory_options options = { .threads = repack->threads };
	struct inventory written = { 0 };
	struct meter meter = { .progress = repack->options->progress,
			       .phase = "Checking the pack" };
	const struct walk walk = { .inventory = &written,
				   .threads = repack->threads,
				   .meter = &meter };
	struct odb *odb = NULL;
	int rc = odb_open(&odb, repack->workspace->scratch.text, repack->repo->hash, err);

	if (!rc)
		rc = inventory_build(&written, odb, &options, err);
	if (!rc && !written.pack_count)
		rc = error_set(err, VCS_ENOTFOUND, "%s was removed meanwhile",
			       repack->workspace->scratch.text);
	if (!rc)
		rc = check_complete(repack, &written, err);
	if (!rc)
		rc = pack_verify_index(written.packs->pack, err);
	if (!rc)
		rc = walk_run(&walk, err);
	inventory_release(&written);
	odb_free(odb);
	return rc == VCS_ECORRUPT ? error_wrap(err, rc, "the new pack does not read back") : rc;
}

int repack_write(struct repack *repack, struct vcs_error *err)
{
	int rc = write_pack(repack, err);

	return rc ? rc : read_back(repack, err);
}
