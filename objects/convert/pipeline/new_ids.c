/* Computes the new ids: of blobs in any order, then of everything else level by level. */

#include <stdlib.h>

#include "objects/convert/pipeline/body.h"
#include "objects/convert/pipeline/emit.h"
#include "objects/convert/pipeline/phases.h"

/* A task's first tree is traced all the way to its root, so tasks should not be tiny. */
#define NODES_PER_TASK 256
#define BLOBS_PER_TASK 4096

static int set_new_id(struct pipeline *pipeline, uint32_t n, const struct vcs_oid *new_id,
		      struct vcs_error *err)
{
	struct map_pair recorded = { .other = pipeline->new_ids[n] };
	bool preset = pipeline->marks[n] & NODE_PRESET;
	struct vcs_error conflict;

	if ((preset || known_ids_find(&recorded, pipeline->input.known, node_id(pipeline, n))) &&
	    !oid_equal(&recorded.other, new_id)) {
		error_write(
			&conflict, VCS_ECONFLICT,
			"%s %s translates to %s, but is recorded as %s; a recorded pair never changes",
			object_type_name(node_type(pipeline, n)), node_hex(pipeline, n).text,
			oid_hex(new_id, pipeline->to).text,
			oid_hex(&recorded.other, pipeline->to).text);
		if (pipeline->shipment)
			return error_set(
				err, VCS_ECORRUPT,
				"%s %s does not hash to its %s id %s: it or the table is damaged; run `vcs fsck`",
				object_type_name(node_type(pipeline, n)),
				node_hex(pipeline, n).text, pipeline->to->name,
				oid_hex(&recorded.other, pipeline->to).text);
		return node_fail(pipeline, n, &conflict, err);
	}
	/* Other threads may be reading a preset id. */
	if (!preset)
		pipeline->new_ids[n] = *new_id;
	pipeline->outcomes[n] = NODE_CONVERTED;
	return 0;
}

static bool is_chosen_blob(void *context, uint32_t n)
{
	const struct pipeline *pipeline = *(struct pipeline **)context;

	return pipeline->marks[n] & NODE_CHOSEN && node_type(pipeline, n) == VCS_OBJECT_BLOB;
}

static int set_blob_ids(void *context, UNUSED unsigned worker, struct walk_object *const *blobs,
			size_t count, struct vcs_error *err)
{
	struct pipeline *pipeline = *(struct pipeline **)context;
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++) {
		pipeline->bodies[blobs[i]->number].stored_size = blobs[i]->stored_size;
		rc = set_new_id(pipeline, blobs[i]->number, &blobs[i]->other_id, err);
	}
	return rc;
}

static int take_received_blobs(void *context, UNUSED unsigned worker, size_t first, size_t end,
			       struct vcs_error *err)
{
	struct pipeline *pipeline = context;
	const struct received_pack *received = pipeline->input.received;
	int rc = 0;

	for (uint32_t n = (uint32_t)first; !rc && n < end; n++) {
		const struct stored_object *object = &pipeline->inventory.objects[n];
		uint64_t stored_size;
		struct vcs_oid id;

		if (!is_chosen_blob(&pipeline, n))
			continue;
		received->blob(&id, &stored_size, received->context, object->offset);
		pipeline->bodies[n].stored_size = object->unrooted ? 0 : stored_size;
		rc = set_new_id(pipeline, n, &id, err);
	}
	return rc;
}

int hash_blobs(struct pipeline *pipeline, struct vcs_error *err)
{
	struct meter meter = { .progress = pipeline->input.options->progress,
			       .phase = "Hashing files" };
	const struct walk walk = {
		.inventory = &pipeline->inventory,
		.threads = pipeline->threads,
		.memory = pipeline->memory / 2,
		.meter = &meter,
		.skip_detection = pipeline->input.options->skip_detection,
		.other_hash = pipeline->to,
		.context = &pipeline,
		.wanted = is_chosen_blob,
		.visit = set_blob_ids,
		.damaged = node_damaged,
	};

	if (pipeline->input.received)
		return parallel_ranges(pipeline->threads, pipeline->inventory.count, BLOBS_PER_TASK,
				       take_received_blobs, pipeline, err);
	return walk_run(&walk, err);
}

struct level_worker {
	_Alignas(CACHE_LINE) struct body_maker maker;
	uint32_t nodes[WALK_MAX_BATCH];
	struct object_job jobs[WALK_MAX_BATCH];
	struct vcs_oid ids[WALK_MAX_BATCH];
	size_t count;
	size_t bytes;
};

struct level_run {
	struct pipeline *pipeline;
	struct level_worker *workers;
	struct meter meter;
	const struct levels *levels;
	uint32_t level;
};

static int flush(struct pipeline *pipeline, struct level_worker *self, struct vcs_error *err)
{
	int rc = object_ids(object_id_hash(pipeline->to, pipeline->input.options->skip_detection),
			    self->jobs, self->count, err);

	for (size_t i = 0; rc && i < self->count; i++)
		if (oid_is_zero(&self->ids[i]))
			return error_wrap(err, rc, "cannot translate %s",
					  node_hex(pipeline, self->nodes[i]).text);
	for (size_t i = 0; !rc && i < self->count; i++)
		rc = set_new_id(pipeline, self->nodes[i], &self->ids[i], err);
	self->count = self->bytes = 0;
	return rc;
}

static int keep_verbatim(struct pipeline *pipeline, uint32_t n, struct vcs_error *err)
{
	int rc;

	pthread_mutex_lock(&pipeline->lock);
	rc = numbers_add(&pipeline->verbatim, n, err);
	pthread_mutex_unlock(&pipeline->lock);
	return rc;
}

static int queue(struct pipeline *pipeline, struct level_worker *self, uint32_t n,
		 struct vcs_error *err)
{
	struct object_job *job = &self->jobs[self->count];
	struct vcs_error failure;
	bool reversible;
	int rc;

	*job = (struct object_job){ .type = node_type(pipeline, n), .id = &self->ids[self->count] };
	rc = body_make(&job->body, &reversible, &self->maker, n, &failure);
	if (status_is_damage(rc)) {
		error_prepend(&failure, "%s %s", object_type_name(job->type),
			      node_hex(pipeline, n).text);
		rc = node_fail(pipeline, n, &failure, err);
		/* It may have taken room in the ring that the batch does not count. */
		return rc ? rc : flush(pipeline, self, err);
	}
	if (rc)
		return error_set(err, rc, "%s", failure.message);
	self->nodes[self->count++] = n;
	self->bytes += job->body.size;
	return reversible ? 0 : keep_verbatim(pipeline, n, err);
}

static uint32_t level_start(const struct levels *levels, uint32_t level)
{
	return level ? levels->ends[level - 1] : 0;
}

static uint32_t level_size(const struct levels *levels, uint32_t level)
{
	return levels->ends[level] - level_start(levels, level);
}

static int translate_range(struct level_run *run, unsigned worker, size_t first, size_t end,
			   struct vcs_error *err)
{
	const uint32_t *nodes = run->levels->nodes;
	struct level_worker *self = &run->workers[worker];
	int rc = 0;

	for (size_t i = first; !rc && i < end; i++) {
		if (self->count == WALK_MAX_BATCH ||
		    !body_fits(&self->maker, nodes[i], self->bytes))
			rc = flush(run->pipeline, self, err);
		if (!rc)
			rc = queue(run->pipeline, self, nodes[i], err);
	}
	if (!rc)
		rc = flush(run->pipeline, self, err);
	return rc ? rc : meter_advance(&run->meter, worker, end - first, err);
}

static int translate_task(void *context, unsigned worker, size_t first, size_t end,
			  struct vcs_error *err)
{
	struct level_run *run = context;
	size_t start = level_start(run->levels, run->level);
	double share = (double)(start + end) / (double)run->meter.total;
	int rc = translate_range(run, worker, start + first, start + end, err);

	return rc ? rc : emit_keep_pace(run->pipeline, share, err);
}

/* The last levels are the chain of commits, too narrow to share between threads. */
static uint32_t first_level_of_chain(const struct levels *levels)
{
	uint32_t level = levels->count;

	while (level && level_size(levels, level - 1) <= NODES_PER_TASK)
		level--;
	return level;
}

static int translate_chain(void *context, unsigned worker, UNUSED size_t task,
			   struct vcs_error *err)
{
	struct level_run *run = context;
	const struct levels *levels = run->levels;
	int rc = 0;

	for (uint32_t level = run->level; !rc && level < levels->count; level++)
		rc = translate_range(run, worker, level_start(levels, level), levels->ends[level],
				     err);
	return rc;
}

int translate_levels(struct pipeline *pipeline, const struct levels *levels, struct vcs_error *err)
{
	struct level_run run = {
		.pipeline = pipeline,
		.workers = parallel_state_new(pipeline->threads, sizeof(*run.workers)),
		.meter = { .progress = pipeline->input.options->progress,
			   .phase = "Translating trees and commits",
			   .total = level_start(levels, levels->count) },
		.levels = levels,
	};
	uint32_t chain = first_level_of_chain(levels);
	int rc;

	if (!run.workers)
		return error_no_memory(err);
	for (unsigned i = 0; i < pipeline->threads; i++)
		run.workers[i].maker.pipeline = pipeline;
	rc = meter_advance(&run.meter, 0, 0, err);
	for (; !rc && run.level < chain; run.level++)
		rc = parallel_ranges_timed(pipeline_workload(pipeline), pipeline->threads,
					   level_size(levels, run.level), NODES_PER_TASK,
					   translate_task, &run, err);
	if (!rc)
		rc = emit_beside(pipeline, translate_chain, &run, &run.meter, err);
	for (unsigned i = 0; i < pipeline->threads; i++)
		body_maker_release(&run.workers[i].maker);
	free(run.workers);
	return rc;
}
