/* Writes the new pack in the scratch directory, and reads it back. */

#include <stdlib.h>

#include "objects/gc/repack.h"
#include "objects/pack/emitter.h"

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
	uint32_t *entries; /* by number: its place in the new pack */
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

static int describe(void *context, unsigned worker_number, uint32_t entry, struct pack_item *out,
		    struct vcs_error *err)
{
	const struct output *output = context;
	const struct repack *repack = output->repack;
	struct repack_worker *worker = &repack->workers[worker_number];
	uint32_t number = repack->order[entry];
	const struct stored_object *stored = &repack->inventory.objects[number];
	const struct item *item = &repack->items[number];
	enum vcs_object_type type;
	int rc;

	out->kind = item->base == NO_OBJECT ? item->type : PACK_OFS_DELTA;
	out->base_entry = item->base == NO_OBJECT ? 0 : output->entries[item->base];
	out->level = COMPRESS_DEFAULT;
	switch (origin_of(repack, number)) {
	case FROM_NEW_DELTA:
		out->form = PACK_ITEM_DEFLATED;
		out->size = item->new_delta_size;
		out->data = span_of(item->new_delta, item->stored_size);
		return 0;
	case FROM_OLD_PACK:
		return pack_item_reuse(out, repack->inventory.packs[stored->source].pack,
				       stored->offset, item->stored_size, err);
	case FROM_STREAM:
		out->form = PACK_ITEM_STREAMED;
		out->size = item->size;
		return 0;
	default:
		rc = odb_read(&worker->body, &type, &worker->reader, &repack->inventory.ids[number],
			      err);
		out->data = buffer_span(&worker->body);
		return rc;
	}
}

static int stream(void *context, unsigned worker, uint32_t entry, chunk_sink *sink,
		  void *sink_context, struct vcs_error *err)
{
	const struct repack *repack = ((struct output *)context)->repack;

	return odb_stream(&repack->workers[worker].reader,
			  &repack->inventory.ids[repack->order[entry]], sink, sink_context, err);
}

static uint64_t weigh(void *context, uint32_t entry)
{
	const struct repack *repack = ((struct output *)context)->repack;
	uint32_t number = repack->order[entry];

	return origin_of(repack, number) == FROM_BODY ? repack->items[number].size : 0;
}

static int write_pack(struct repack *repack, struct vcs_error *err)
{
	const struct oid_view ids = { repack->inventory.ids, repack->order, repack->count };
	struct output output = { repack, array_new(repack->inventory.count, sizeof(uint32_t)) };
	struct meter meter = { .progress = repack->options->progress,
			       .phase = "Writing objects",
			       .total = repack->count };
	struct pack_emitter emitter = {
		.source = { &output, describe, stream, weigh },
		.threads = repack->threads,
		.memory = WAITING_MEMORY,
		.meter = &meter,
		.writer.sharing = &repack->repo->sharing,
	};
	int rc;

	if (!output.entries)
		return error_no_memory(err);
	for (uint32_t entry = 0; entry < repack->count; entry++) {
		output.entries[repack->order[entry]] = entry;
		repack->report->deltas += repack->items[repack->order[entry]].base != NO_OBJECT;
	}
	rc = pack_writer_open(&emitter.writer, repack->workspace->scratch_pack_dir.text,
			      repack->repo->hash, repack->count, err);
	if (!rc)
		rc = pack_emitter_finish(&emitter, &ids, err);
	repack->checksum = emitter.checksum;
	repack->report->objects = repack->count;
	repack->report->pack_size = emitter.writer.size;
	pack_emitter_release(&emitter);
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
