#include "objects/convert/pipeline/emit.h"

#include <stdlib.h>

#include "lib/file.h"
#include "objects/convert/pipeline/runs.h"

#define WRITING "Writing"

struct emitter {
	_Alignas(CACHE_LINE) struct encoder encoder;
};

struct emission {
	struct runs runs;
	struct emitter *emitters;

	atomic_bool taken; /* by the thread that writes ahead; for good, once that has failed */
	size_t runs_ahead; /* written so far */

	struct meter meter;
};

/* Exact, unless an object that no root reaches turns out to be unfit. */
static uint32_t count_candidates(const struct pipeline *pipeline)
{
	uint32_t count = 0;

	for (uint32_t n = 0; n < pipeline->inventory.count; n++)
		count += pipeline->marks[n] & NODE_CHOSEN && pipeline->outcomes[n] != NODE_FAILED;
	return count;
}

int emit_begin(struct pipeline *pipeline, const char *common_dir, struct vcs_error *err)
{
	struct emission *emission = calloc(1, sizeof(*emission));
	uint32_t most = count_candidates(pipeline);
	struct path pack_dir;
	int rc;

	if (!emission)
		return error_no_memory(err);
	pipeline->emission = emission;
	emission->runs.pipeline = pipeline;
	emission->emitters = parallel_state_new(pipeline->threads, sizeof(*emission->emitters));
	if (!emission->emitters)
		return error_no_memory(err);
	for (unsigned i = 0; i < pipeline->threads; i++) {
		struct encoder *encoder = &emission->emitters[i].encoder;

		encoder->maker.pipeline = pipeline;
		encoder->reader.odb = pipeline->inventory.odb;
		encoder->reader.cache_size = pipeline->memory / 4 / pipeline->threads + 1;
	}
	rc = layout_place_blobs(&emission->runs.layout, pipeline, err);
	if (!rc)
		rc = runs_extend(&emission->runs, err);
	if (!rc)
		rc = path_join(&pack_dir, common_dir, "objects/pack", err);
	emission->runs.writer.sharing = pipeline->input.sharing;
	emission->runs.writer.keep = pipeline->input.keep;
	if (!rc && most)
		rc = pack_writer_open(&emission->runs.writer, pack_dir.text, pipeline->to, most,
				      err);
	return rc;
}

static int write_run_ahead(struct emission *emission, struct vcs_error *err)
{
	struct encoder *encoder = &emission->emitters[0].encoder;
	size_t run = emission->runs_ahead++;
	struct buffer encoded = { 0 };
	int rc = run_encode(&encoded, &emission->runs, encoder, run, err);

	if (!rc)
		rc = buffer_check(&encoded, err);
	if (!rc)
		rc = run_append(&emission->runs, encoder, run, buffer_span(&encoded), err);
	buffer_release(&encoded);
	return rc;
}

int emit_keep_pace(struct pipeline *pipeline, double share, struct vcs_error *err)
{
	struct emission *emission = pipeline->emission;
	int rc = 0;

	if (!emission || atomic_exchange(&emission->taken, true))
		return 0;
	if (emission->runs_ahead < (size_t)(share * (double)emission->runs.ends.count))
		rc = write_run_ahead(emission, err);
	atomic_store(&emission->taken, rc != 0);
	return rc;
}

struct duet {
	struct emission *emission;
	struct meter *meter;
	parallel_task *task;
	void *context;
	atomic_bool task_done;
};

static bool has_blobs_left(const struct emission *emission)
{
	return emission && emission->runs_ahead < emission->runs.ends.count;
}

static int play_part(void *context, unsigned worker, size_t part, struct vcs_error *err)
{
	struct duet *duet = context;
	int rc = 0;

	if (!part) {
		rc = duet->task(duet->context, worker, 0, err);
		atomic_store(&duet->task_done, true);
		return rc;
	}
	while (!rc && !atomic_load(&duet->task_done) && has_blobs_left(duet->emission)) {
		rc = write_run_ahead(duet->emission, err);
		if (!rc)
			rc = meter_advance(duet->meter, worker, 0, err);
	}
	return rc;
}

int emit_beside(struct pipeline *pipeline, parallel_task *task, void *context, struct meter *meter,
		struct vcs_error *err)
{
	struct duet duet = { pipeline->emission, meter, task, context, .task_done = false };

	return parallel_for(pipeline->threads, has_blobs_left(duet.emission) ? 2 : 1, play_part,
			    &duet, err);
}

static int encode_run(void *context, unsigned worker, size_t index, struct buffer *out,
		      struct vcs_error *err)
{
	struct emission *emission = context;
	size_t run = emission->runs_ahead + index;
	int rc = meter_advance(&emission->meter, worker, 0, err);

	return rc ? rc :
		    run_encode(out, &emission->runs, &emission->emitters[worker].encoder, run, err);
}

static int finish_pack(struct runs *runs, struct vcs_error *err)
{
	const struct layout *layout = &runs->layout;
	const struct oid_view ids = { runs->pipeline->new_ids, layout->nodes, layout->count };

	return pack_writer_finish(NULL, &runs->writer, &ids, runs->pipeline->threads, err);
}

static int append_run(void *context, unsigned worker, size_t index, struct span encoded,
		      struct vcs_error *err)
{
	struct emission *emission = context;
	struct runs *runs = &emission->runs;
	size_t run = emission->runs_ahead + index;
	int rc = run_append(runs, &emission->emitters[worker].encoder, run, encoded, err);

	if (!rc)
		rc = meter_advance(&emission->meter, worker,
				   runs->ends.items[run] - run_start(runs, run), err);
	return rc || run + 1 < runs->ends.count ? rc : finish_pack(runs, err);
}

static int write_the_rest(struct emission *emission, const struct side_job *meanwhile,
			  struct vcs_error *err)
{
	struct runs *runs = &emission->runs;
	const struct pipeline *pipeline = runs->pipeline;
	struct ordered_job job = {
		.threads = pipeline->threads,
		.memory = pipeline->memory / 4,
		.context = emission,
		.produce = encode_run,
		.consume = append_run,
		.meanwhile = meanwhile,
	};
	int rc;

	layout_place_the_rest(&runs->layout, pipeline);
	rc = runs_extend(runs, err);
	job.count = runs->ends.count - emission->runs_ahead;
	if (!rc && !job.count && runs->layout.count)
		rc = finish_pack(runs, err);
	emission->meter = (struct meter){
		.progress = pipeline->input.options->progress,
		.phase = WRITING,
		.total = runs->layout.count - runs->writer.count,
	};
	return rc ? rc : ordered_run(&job, err);
}

int pipeline_write_pack(uint64_t *size, struct pipeline *pipeline, const char *common_dir,
			const struct side_job *meanwhile, struct vcs_error *err)
{
	int rc = enter_phase(pipeline, WRITING, err);

	if (!rc && !pipeline->emission)
		rc = emit_begin(pipeline, common_dir, err);
	if (!rc)
		rc = write_the_rest(pipeline->emission, meanwhile, err);
	*size = !rc && pipeline->emission->runs.layout.count ?
			pipeline->emission->runs.writer.size :
			0;
	emit_end(pipeline);
	return rc;
}

void emit_end(struct pipeline *pipeline)
{
	struct emission *emission = pipeline->emission;

	if (!emission)
		return;
	for (unsigned i = 0; emission->emitters && i < pipeline->threads; i++)
		encoder_release(&emission->emitters[i].encoder);
	free(emission->emitters);
	runs_release(&emission->runs);
	free(emission);
	pipeline->emission = NULL;
}
