#include "objects/migrate/run.h"

#include <stdlib.h>

/* About 50 ms of work for one thread; less does not pay for starting another. */
#define OBJECTS_PER_THREAD 10000
#define BYTES_PER_THREAD (4 * MIB)

/* @seen holds, for each repository, one more than the last index that listed it. */
static int add_need(struct numbers *needs, size_t *seen, size_t index, size_t other,
		    struct vcs_error *err)
{
	if (other == PLAN_NONE || other == index || seen[other] == index + 1)
		return 0;
	seen[other] = index + 1;
	return numbers_add(needs, (uint32_t)other, err);
}

static int add_submodules(struct numbers *needs, size_t *seen, size_t index,
			  const struct planned_repo *of, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < of->submodule_count; i++)
		rc = add_need(needs, seen, index, of->submodules[i], err);
	return rc;
}

/* A submodule that has no table yet is translated on the spot, which takes its own submodules. */
static int find_needs(struct migration_run *run, size_t *seen, size_t index, struct vcs_error *err)
{
	const struct planned_repo *repos = run->plan->repos;
	struct numbers *needs = &run->needs[index];
	int rc = add_submodules(needs, seen, index, &repos[index], err);

	for (size_t i = 0; !rc && i < needs->count; i++)
		if (run->options.dry_run || needs->items[i] > index)
			rc = add_submodules(needs, seen, index, &repos[needs->items[i]], err);
	if (!rc)
		rc = add_need(needs, seen, index, repos[index].lender, err);
	if (!rc && run->migration->mode == MIGRATION_COPY)
		rc = add_need(needs, seen, index, repos[index].container, err);
	for (size_t i = 0; !rc && i < needs->count; i++)
		rc = schedule_order(&run->schedule, MIN_OF(index, needs->items[i]),
				    MAX_OF(index, needs->items[i]), err);
	return rc;
}

/* A lender stays on the new hash for as long as a fork of it does. */
static int find_undo_needs(struct migration_run *run, size_t index, struct vcs_error *err)
{
	size_t lender = run->plan->repos[index].lender;
	int rc;

	if (lender >= index)
		return 0;
	rc = numbers_add(&run->needs[lender], (uint32_t)index, err);
	return rc ? rc : schedule_order(&run->schedule, index, lender, err);
}

/* Commits that seem to be outside may be in a repository that cannot be read. They are not lost. */
static int await_broken_namesakes(struct migration_run *run, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < run->plan->outside_count; i++) {
		size_t user = run->plan->outside[i].repo, namesake = run->plan->outside[i].namesake;

		if (namesake != PLAN_NONE && run->plan->repos[namesake].problems.count)
			rc = numbers_add(&run->needs[user], (uint32_t)namesake, err);
	}
	return rc;
}

static int note_fork(struct migration_run *run, size_t fork, struct vcs_error *err)
{
	const struct planned_repo *repos = run->plan->repos;
	int rc = 0;

	for (size_t at = fork; !rc && repos[at].lender < at; at = repos[at].lender)
		rc = numbers_add(&run->forks[repos[at].lender], (uint32_t)fork, err);
	return rc;
}

int migration_arrange(struct migration_run *run, struct vcs_error *err)
{
	size_t count = run->plan->count, *seen = array_new(count, sizeof(*seen));
	int rc;

	run->needs = array_new(count, sizeof(*run->needs));
	run->forks = array_new(count, sizeof(*run->forks));
	rc = seen && run->needs && run->forks ? schedule_init(&run->schedule, count, err) :
						error_no_memory(err);
	for (size_t i = 0; !rc && i < count; i++) {
		const struct planned_repo *repo = &run->plan->repos[i];
		struct scheduled_task *task = &run->schedule.tasks[i];

		task->size = repo->objects + repo->bytes / (BYTES_PER_THREAD / OBJECTS_PER_THREAD);
		task->threads =
			(unsigned)MIN_OF(1 + task->size / OBJECTS_PER_THREAD, run->options.threads);
		rc = run->migration->mode == MIGRATION_UNDO ? find_undo_needs(run, i, err) :
							      find_needs(run, seen, i, err);
		if (!rc)
			rc = note_fork(run, i, err);
		/* A swap wants the repositories within it to be still. */
		if (!rc && run->migration->mode == MIGRATION_IN_PLACE && repo->container < i)
			rc = schedule_order(&run->schedule, repo->container, i, err);
	}
	if (!rc && run->migration->mode != MIGRATION_UNDO)
		rc = await_broken_namesakes(run, err);
	free(seen);
	return rc;
}
