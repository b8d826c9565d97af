#include "cli/bench/repo/survey.h"

#include <stdlib.h>

#include "objects/pack/delta.h"
#include "objects/store/bulk/walk.h"

/* A sample ends with the object that takes it past its size, unless too few would fill the lanes.
 */
#define SAMPLE_OBJECTS 2048
#define MIN_SAMPLE_OBJECTS 48
#define WHOLE_SAMPLE_BYTES (16 * MIB)
#define GROUP_SAMPLE_BYTES (2 * MIB)

static const struct {
	const char *name;
	enum vcs_object_type type; /* or any */
	uint64_t least_size;
	uint64_t size_limit;
} group_rules[GROUP_COUNT] = {
	{ "all", VCS_OBJECT_NONE, 0, UINT64_MAX },
	{ "commits", VCS_OBJECT_COMMIT, 0, UINT64_MAX },
	{ "trees", VCS_OBJECT_TREE, 0, UINT64_MAX },
	{ "blobs", VCS_OBJECT_BLOB, 0, UINT64_MAX },
	{ "tags", VCS_OBJECT_TAG, 0, UINT64_MAX },
	{ "<1K", VCS_OBJECT_NONE, 0, KIB },
	{ "1K-8K", VCS_OBJECT_NONE, KIB, 8 * KIB },
	{ "8K-64K", VCS_OBJECT_NONE, 8 * KIB, 64 * KIB },
	{ "64K+", VCS_OBJECT_NONE, 64 * KIB, UINT64_MAX },
};

struct surveyor {
	struct survey *survey;
	struct inventory inventory;
	uint32_t *sizes;   /* by number; one more than the size, or 0 if it cannot be sampled */
	uint16_t *sampled; /* by number; a bit for each group */
	struct buffer patched;
};

static bool in_group(size_t group, enum vcs_object_type type, uint64_t size)
{
	return (!group_rules[group].type || group_rules[group].type == type) &&
	       size >= group_rules[group].least_size && size < group_rules[group].size_limit;
}

/* Applies the delta a second time, which is the only way to time it apart from inflating. */
static int time_patch(void *context, UNUSED unsigned worker, UNUSED struct walk_object *object,
		      struct walk_object *base, struct span delta, struct vcs_error *err)
{
	struct surveyor *surveyor = context;
	double start = clock_seconds();
	int rc = base ? delta_apply(&surveyor->patched, base->body, delta, err) : 0;

	surveyor->survey->patching += clock_seconds() - start;
	return rc;
}

static int count_and_hash(void *context, UNUSED unsigned worker, struct walk_object *const *objects,
			  size_t count, struct vcs_error *err)
{
	struct surveyor *surveyor = context;
	struct survey *survey = surveyor->survey;
	struct object_job jobs[WALK_MAX_BATCH];
	struct vcs_oid ids[WALK_MAX_BATCH];
	double start;
	int rc;

	for (size_t i = 0; i < count; i++) {
		const struct walk_object *object = objects[i];

		jobs[i] = (struct object_job){ object->type, object->body, &ids[i] };
		if (object->size <= OBJECT_STREAM_SIZE)
			surveyor->sizes[object->number] = (uint32_t)object->size + 1;
		for (size_t group = 0; group < GROUP_COUNT; group++) {
			if (in_group(group, object->type, object->size)) {
				survey->groups[group].objects++;
				survey->groups[group].bytes += object->size;
			}
		}
	}
	start = clock_seconds();
	rc = object_ids(surveyor->inventory.hash, jobs, count, err);
	survey->hashing += clock_seconds() - start;
	return rc;
}

static int read_everything(struct surveyor *surveyor, const struct progress *progress,
			   struct vcs_error *err)
{
	struct meter meter = { .progress = progress, .phase = "Reading objects" };
	struct survey *survey = surveyor->survey;
	const struct walk walk = {
		.inventory = &surveyor->inventory,
		.threads = 1,
		.meter = &meter,
		.skip_check = true,
		.context = surveyor,
		.rebuilt = time_patch,
		.visit = count_and_hash,
	};
	double start = clock_seconds();
	int rc = walk_run(&walk, err);
	double rest = clock_seconds() - start - survey->hashing - 2 * survey->patching;

	survey->inflating = MAX_OF(rest, 0);
	return rc;
}

/* Steps through the numbers by a large prime, which visits each once in a scattered order. */
static void choose_sample(struct surveyor *surveyor, size_t group)
{
	const struct inventory *inventory = &surveyor->inventory;
	size_t limit = group ? GROUP_SAMPLE_BYTES : WHOLE_SAMPLE_BYTES;
	size_t objects = 0, bytes = 0;

	for (uint64_t i = 0; i < inventory->count && objects < SAMPLE_OBJECTS; i++) {
		uint32_t n = (uint32_t)(i * 2654435761U % inventory->count);

		if (bytes >= (objects < MIN_SAMPLE_OBJECTS ? WHOLE_SAMPLE_BYTES : limit))
			break;
		if (!surveyor->sizes[n] ||
		    !in_group(group, inventory->objects[n].type, surveyor->sizes[n] - 1))
			continue;
		surveyor->sampled[n] |= 1U << group;
		objects++;
		bytes += surveyor->sizes[n] - 1;
	}
}

static bool is_sampled(void *context, uint32_t n)
{
	const struct surveyor *surveyor = context;

	return surveyor->sampled[n];
}

static int keep_bodies(void *context, UNUSED unsigned worker, struct walk_object *const *objects,
		       size_t count, UNUSED struct vcs_error *err)
{
	struct surveyor *surveyor = context;
	struct survey *survey = surveyor->survey;

	for (size_t i = 0; i < count; i++) {
		for (size_t at = 0; at < GROUP_COUNT; at++) {
			struct group *group = &survey->groups[at];

			if (!(surveyor->sampled[objects[i]->number] & 1U << at))
				continue;
			group->jobs[group->job_count++] =
				(struct object_job){ objects[i]->type,
						     span_of(NULL, objects[i]->size),
						     &survey->discarded_id };
			buffer_append_span(&group->bodies, objects[i]->body);
		}
	}
	return 0;
}

static int take_samples(struct surveyor *surveyor, struct vcs_error *err)
{
	const struct walk walk = {
		.inventory = &surveyor->inventory,
		.threads = 1,
		.context = surveyor,
		.wanted = is_sampled,
		.visit = keep_bodies,
	};
	struct group *groups = surveyor->survey->groups;
	int rc;

	for (size_t at = 0; at < GROUP_COUNT; at++) {
		groups[at].name = group_rules[at].name;
		groups[at].jobs = array_new(SAMPLE_OBJECTS, sizeof(*groups[at].jobs));
		if (!groups[at].jobs)
			return error_no_memory(err);
		choose_sample(surveyor, at);
	}
	rc = walk_run(&walk, err);
	/* Only now have the bodies stopped moving. */
	for (struct group *group = groups; !rc && group < groups + GROUP_COUNT; group++) {
		struct span bodies = buffer_span(&group->bodies);

		rc = buffer_check(&group->bodies, err);
		for (size_t i = 0; i < group->job_count; i++)
			cursor_take(&group->jobs[i].body, &bodies, group->jobs[i].body.size);
	}
	return rc;
}

int survey_run(struct survey *survey, struct vcs_repo *repo, const struct progress *progress,
	       struct vcs_error *err)
{
	struct surveyor surveyor = { .survey = survey };
	int rc = inventory_build(&surveyor.inventory, repo->odb, &(struct inventory_options){ 0 },
				 err);

	surveyor.sizes = array_new(surveyor.inventory.count, sizeof(*surveyor.sizes));
	surveyor.sampled = array_new(surveyor.inventory.count, sizeof(*surveyor.sampled));
	if (!rc && (!surveyor.sizes || !surveyor.sampled))
		rc = error_no_memory(err);
	if (!rc)
		rc = read_everything(&surveyor, progress, err);
	if (!rc)
		rc = take_samples(&surveyor, err);
	inventory_release(&surveyor.inventory);
	free(surveyor.sizes);
	free(surveyor.sampled);
	buffer_release(&surveyor.patched);
	return rc;
}

void survey_release(struct survey *survey)
{
	for (size_t at = 0; at < GROUP_COUNT; at++) {
		free(survey->groups[at].jobs);
		buffer_release(&survey->groups[at].bodies);
	}
}
