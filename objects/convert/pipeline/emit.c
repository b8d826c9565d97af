#include "objects/convert/pipeline/emit.h"

#include <stdlib.h>

#include "lib/file.h"
#include "objects/convert/pipeline/encode.h"
#include "objects/convert/pipeline/promised.h"
#include "objects/convert/pipeline/send.h"

#define WRITING "Writing"

struct emission {
	struct encoding encoding;
	struct pack_emitter emitter;
	atomic_bool taken; /* by the thread that writes ahead; for good, once that has failed */
};

/* Exact, unless an object that no root reaches turns out to be unfit. */
static uint32_t count_candidates(const struct pipeline *pipeline)
{
	uint32_t count = 0;

	for (uint32_t n = 0; n < pipeline->inventory.count; n++)
		count += pipeline->marks[n] & NODE_CHOSEN && pipeline->outcomes[n] != NODE_FAILED;
	return count;
}

static int emission_open(struct pipeline *pipeline, struct vcs_error *err)
{
	struct emission *emission = calloc(1, sizeof(*emission));
	struct pack_emitter *emitter;

	if (!emission)
		return error_no_memory(err);
	pipeline->emission = emission;
	emitter = &emission->emitter;
	emitter->threads = pipeline->threads;
	emitter->memory = pipeline->memory / 4;
	emitter->workload = pipeline_workload(pipeline);
	emitter->writer.sharing = pipeline->input.sharing;
	emitter->writer.keep = pipeline->input.keep;
	return encoding_begin(&emitter->source, &emission->encoding, pipeline, err);
}

int emit_begin(struct pipeline *pipeline, const char *common_dir, struct vcs_error *err)
{
	uint32_t most = count_candidates(pipeline);
	int rc = emission_open(pipeline, err);
	struct emission *emission = pipeline->emission;
	struct path pack_dir;

	if (!rc)
		rc = layout_place_blobs(&emission->encoding.layout, pipeline, err);
	if (!rc)
		rc = path_join(&pack_dir, common_dir, "objects/pack", err);
	if (!rc && most)
		rc = pack_writer_open(&emission->emitter.writer, pack_dir.text, pipeline->to, most,
				      err);
	return rc ? rc :
		    pack_emitter_extend(&emission->emitter, emission->encoding.layout.count, err);
}

int emit_begin_stream(struct pipeline *pipeline, struct vcs_error *err)
{
	const struct shipment *shipment = pipeline->shipment;
	int rc = emission_open(pipeline, err);
	struct pack_layout *layout;
	uint32_t blobs = 0;

	if (rc)
		return rc;
	layout = &pipeline->emission->encoding.layout;
	rc = layout_place_all(layout, pipeline, err);
	if (!rc)
		rc = pack_writer_open_stream(&pipeline->emission->emitter.writer, shipment->sink,
					     shipment->sink_context, pipeline->to, layout->count,
					     err);
	while (blobs < layout->count &&
	       node_type(pipeline, layout->nodes[blobs]) == VCS_OBJECT_BLOB)
		blobs++;
	return rc ? rc : pack_emitter_extend(&pipeline->emission->emitter, blobs, err);
}

int emit_keep_pace(struct pipeline *pipeline, double share, struct vcs_error *err)
{
	struct emission *emission = pipeline->emission;
	int rc = 0;

	if (!emission)
		return 0;
	if (!atomic_exchange(&emission->taken, true)) {
		if (emission->emitter.runs_ahead <
		    (size_t)(share * (double)emission->emitter.run_ends.count))
			rc = pack_emitter_step(&emission->emitter, err);
		atomic_store(&emission->taken, rc != 0);
	}
	return rc ? rc : pack_emitter_assist(&emission->emitter, err);
}

/* A task, and the writing of blobs until it is done. */
struct overlap {
	struct emission *emission;
	struct meter *meter;
	parallel_task *task;
	void *context;
	atomic_bool task_done;
};

static bool has_blobs_left(const struct emission *emission)
{
	return emission && emission->emitter.runs_ahead < emission->emitter.run_ends.count;
}

static int run_part(void *context, unsigned worker, size_t part, struct vcs_error *err)
{
	struct overlap *overlap = context;
	int rc = 0;

	if (!part) {
		rc = overlap->task(overlap->context, worker, 0, err);
		atomic_store(&overlap->task_done, true);
		return rc;
	}
	while (!rc && !atomic_load(&overlap->task_done) && has_blobs_left(overlap->emission)) {
		rc = pack_emitter_step(&overlap->emission->emitter, err);
		if (!rc)
			rc = pack_emitter_assist(&overlap->emission->emitter, err);
		if (!rc)
			rc = meter_advance(overlap->meter, worker, 0, err);
	}
	return rc;
}

int emit_beside(struct pipeline *pipeline, parallel_task *task, void *context, struct meter *meter,
		struct vcs_error *err)
{
	struct overlap overlap = { pipeline->emission, meter, task, context, .task_done = false };

	return parallel_for_timed(pipeline_workload(pipeline), pipeline->threads,
				  has_blobs_left(overlap.emission) ? 2 : 1, run_part, &overlap,
				  err);
}

static int write_the_rest(uint64_t *size, struct pipeline *pipeline,
			  const struct side_job *meanwhile, struct vcs_error *err)
{
	struct pack_emitter *emitter = &pipeline->emission->emitter;
	struct pack_layout *layout = &pipeline->emission->encoding.layout;
	struct meter meter = { .progress = pipeline->input.options->progress, .phase = WRITING };
	int rc;

	if (!pipeline->shipment) {
		rc = layout_place_the_rest(layout, pipeline, err);
		if (rc || !layout->count)
			return rc ? rc : side_jobs_run(meanwhile, err);
	}
	meter.total = layout->count - emitter->writer.count;
	emitter->meter = &meter;
	emitter->meanwhile = meanwhile;
	rc = pack_emitter_finish(
		emitter, &(struct oid_view){ pipeline->new_ids, layout->nodes, layout->count },
		err);
	*size = rc ? 0 : emitter->writer.size;
	return rc;
}

int pipeline_write_pack(uint64_t *size, struct pipeline *pipeline, const char *common_dir,
			const struct side_job *meanwhile, struct vcs_error *err)
{
	int rc = enter_phase(pipeline, WRITING, err);

	*size = 0;
	if (!rc && !pipeline->emission)
		rc = emit_begin(pipeline, common_dir, err);
	if (!rc)
		rc = write_the_rest(size, pipeline, meanwhile, err);
	if (!rc && *size)
		rc = mark_promisor_pack(pipeline, common_dir, &pipeline->emission->emitter.checksum,
					err);
	emit_end(pipeline);
	return rc;
}

void emit_end(struct pipeline *pipeline)
{
	struct emission *emission = pipeline->emission;

	if (!emission)
		return;
	pack_emitter_release(&emission->emitter);
	encoding_release(&emission->encoding);
	free(emission);
	pipeline->emission = NULL;
}
