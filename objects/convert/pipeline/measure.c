#include "objects/convert/pipeline/measure.h"

#include "objects/convert/pipeline/encode.h"
#include "objects/repo/hashed_files.h"

#define FAN_OUT_SIZE (256 * 4)
/* A table's header and two fan-outs; see docs/formats.md. */
#define TABLE_START (100 + 2 * FAN_OUT_SIZE)

static int discard(UNUSED void *context, UNUSED struct span chunk, UNUSED struct vcs_error *err)
{
	return 0;
}

static int emit_nowhere(struct pack_emitter *emitter, const struct pack_layout *layout,
			const struct pipeline *pipeline, struct vcs_error *err)
{
	struct meter meter = { .progress = pipeline->input.options->progress,
			       .phase = "Measuring",
			       .total = layout->count };
	int rc = enter_phase(pipeline, meter.phase, err);

	if (!rc)
		rc = pack_writer_open_stream(&emitter->writer, discard, NULL, pipeline->to,
					     layout->count, err);
	emitter->meter = &meter;
	if (!rc)
		rc = pack_emitter_finish(
			emitter,
			&(struct oid_view){ pipeline->new_ids, layout->nodes, layout->count }, err);
	emitter->meter = NULL;
	return rc;
}

static int measure_pack(struct convert_report *report, const struct pipeline *pipeline,
			struct vcs_error *err)
{
	struct pack_emitter emitter = { .threads = pipeline->threads,
					.memory = pipeline->memory / 4,
					.workload = pipeline_workload(pipeline) };
	uint64_t width = pipeline->to->digest_size;
	struct encoding encoding = { 0 };
	struct pack_layout *layout = &encoding.layout;
	int rc = encoding_begin(&emitter.source, &encoding, pipeline, err);

	if (!rc)
		rc = layout_place_blobs(layout, pipeline, err);
	if (!rc)
		rc = layout_place_the_rest(layout, pipeline, err);
	if (!rc && layout->count)
		rc = emit_nowhere(&emitter, layout, pipeline, err);
	if (!rc && layout->count) {
		/* An id, a CRC and an offset each, and two checksums. */
		uint64_t index = 8 + FAN_OUT_SIZE + layout->count * (width + 8) + 2 * width;

		report->pack_bytes += emitter.writer.size;
		report->disk_bytes += emitter.writer.size + index;
	}
	pack_emitter_release(&emitter);
	encoding_release(&encoding);
	return rc;
}

static int count_pair(void *count, UNUSED const struct map_pair *pair, UNUSED struct vcs_error *err)
{
	++*(uint64_t *)count;
	return 0;
}

/* Two ids, a position and flags each. */
static uint64_t table_size(uint64_t pairs, const struct vcs_hash *own, const struct vcs_hash *other)
{
	return TABLE_START + pairs * (own->digest_size + other->digest_size + 5) + own->digest_size;
}

int pipeline_measure(struct convert_report *report, struct pipeline *pipeline,
		     struct vcs_error *err)
{
	const struct map_table *table;
	const struct map_set *maps;
	uint64_t pairs = 0;
	int rc = measure_pack(report, pipeline, err);

	if (!rc)
		rc = pipeline_each_pair(pipeline, count_pair, &pairs, err);
	if (!rc)
		rc = repo_maps(&maps, pipeline->input.source, err);
	if (rc)
		return rc;
	report->disk_bytes += table_size(pairs, pipeline->to, pipeline->from);
	for (size_t i = 0; (table = map_set_at(maps, i)); i++)
		if (map_table_hash(table, MAP_OTHER) != pipeline->to)
			report->disk_bytes +=
				table_size(pairs, pipeline->to, map_table_hash(table, MAP_OTHER));
	return 0;
}

int pipeline_measure_in_place(struct convert_report *report, struct pipeline *pipeline,
			      struct vcs_error *err)
{
	/* Ids under SHA-1 make up about half of these files. */
	const uint64_t rest = hash_sha1()->digest_size;
	const char *dir = pipeline->input.source->common_dir;
	struct string_list names = { 0 };
	uint64_t total = 0;
	int rc = hashed_files_list(&names, dir, err);

	for (size_t i = 0; !rc && i < names.count; i++) {
		struct path path;
		uint64_t size = 0;

		if (string_starts_with(names.items[i], "objects/") ||
		    string_starts_with(names.items[i], "vcs/"))
			continue;
		rc = path_join(&path, dir, names.items[i], err);
		if (!rc)
			rc = path_tree_size(&size, path.text, err);
		total += size;
	}
	string_list_release(&names);
	report->disk_bytes +=
		total * (rest + pipeline->to->digest_size) / (rest + pipeline->from->digest_size);
	return rc ? rc : pipeline_measure(report, pipeline, err);
}

uint64_t measure_refs(const struct ref_list *refs, const struct vcs_hash *hash)
{
	uint64_t size = 0;

	for (size_t i = 0; i < refs->count; i++)
		size += 2 * hash->digest_size + strlen(refs->refs[i].name) + 2;
	return size;
}
