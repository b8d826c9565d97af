#include "cli/bench/repo/speeds.h"

#include <math.h>
#include <stdlib.h>

#include "cli/bench/libgit2.h"
#include "cli/bench/timing.h"
#include "objects/store/bulk/walk.h"

struct speed_task {
	const struct contender *contender;
	const struct group *group;
	struct speed *result;
};

static const struct vcs_hash *id_hash(const struct contender *contender)
{
	return object_id_hash(contender->hash, contender->kind == CONTENDER_PLAIN_SHA1);
}

static void run_single(void *context, uint64_t repeats)
{
	const struct speed_task *task = context;
	const struct object_job *jobs = task->group->jobs, *end = jobs + task->group->job_count;

	while (repeats--) {
		for (const struct object_job *job = jobs; job < end; job++) {
			if (task->contender->kind == CONTENDER_LIBGIT2)
				libgit2_object_id(job->id, job->type, job->body);
			else
				*job->id =
					object_id(id_hash(task->contender), job->type, job->body);
		}
	}
}

/* In batches as large as a conversion's. */
static void run_batch(void *context, uint64_t repeats)
{
	const struct speed_task *task = context;
	const struct group *group = task->group;

	while (repeats--) {
		for (size_t first = 0; first < group->job_count; first += WALK_MAX_BATCH) {
			size_t count = MIN_OF(group->job_count - first, WALK_MAX_BATCH);

			if (object_ids(id_hash(task->contender), group->jobs + first, count, NULL))
				continue; /* a refused batch has been hashed all the same */
		}
	}
}

double contender_speed(const struct contender *contender, size_t group)
{
	return fmax(contender->single[group].bytes_per_second,
		    contender->batch[group].bytes_per_second);
}

static int fastest_first(const void *a, const void *b)
{
	double first = contender_speed(a, 0), second = contender_speed(b, 0);

	return (first < second) - (first > second);
}

static size_t plan(struct trial *trials, struct speed_task *tasks, struct contender *contender,
		   const struct survey *survey)
{
	size_t count = 0;

	for (size_t at = 0; at < GROUP_COUNT; at++) {
		const struct group *group = &survey->groups[at];

		contender->single[at] = contender->batch[at] = (struct speed){ NAN, NAN };
		for (int batch = 0;
		     group->bodies.size && batch <= (contender->kind != CONTENDER_LIBGIT2);
		     batch++) {
			tasks[count] = (struct speed_task){ contender, group,
							    batch ? &contender->batch[at] :
								    &contender->single[at] };
			trials[count] = (struct trial){ batch ? run_batch : run_single,
							.context = &tasks[count] };
			count++;
		}
	}
	return count;
}

int speeds_measure(struct contender *contenders, size_t count, const struct survey *survey,
		   double seconds, const struct progress *progress, struct vcs_error *err)
{
	struct trial *trials = array_new(count * GROUP_COUNT * 2, sizeof(*trials));
	struct speed_task *tasks = array_new(count * GROUP_COUNT * 2, sizeof(*tasks));
	int rc = trials && tasks ? 0 : error_no_memory(err);
	size_t planned = 0;

	for (size_t i = 0; !rc && i < count; i++)
		planned += plan(trials + planned, tasks + planned, &contenders[i], survey);
	if (!rc)
		rc = trials_run(trials, planned, seconds, progress, err);
	for (size_t i = 0; !rc && i < planned; i++)
		*tasks[i].result = (struct speed){ (double)tasks[i].group->bodies.size /
							   trials[i].seconds.median,
						   trials[i].seconds.spread };
	if (!rc)
		qsort(contenders, count, sizeof(*contenders), fastest_first);
	free(trials);
	free(tasks);
	return rc;
}
