#include "objects/migrate/schedule.h"

#include <pthread.h>
#include <stdlib.h>

#include "lib/parallel.h"
#include "lib/sort.h"

/* A small conversion spends about half of its time waiting for the disk to sync. */
#define SLOTS_PER_CPU 2

struct dispatch {
	struct task_graph *schedule;
	schedule_runner *run;
	void *context;

	pthread_mutex_t mutex; /* for the rest, and the tasks' @awaited */
	pthread_cond_t changed;
	struct sort_item *ready; /* a stack, so that a chain of tasks is not left for the end */
	size_t ready_count;
	size_t unstarted;
	long free_slots; /* the task that takes the last one may overdraw */
	bool failed;
};

int schedule_init(struct task_graph *schedule, size_t count, struct vcs_error *err)
{
	schedule->tasks = array_new(count, sizeof(*schedule->tasks));
	if (!schedule->tasks)
		return error_no_memory(err);
	schedule->count = count;
	return 0;
}

int schedule_order(struct task_graph *schedule, size_t first, size_t then, struct vcs_error *err)
{
	int rc = numbers_add(&schedule->tasks[first].followers, (uint32_t)then, err);

	if (!rc)
		schedule->tasks[then].awaited++;
	return rc;
}

static void make_ready(struct dispatch *dispatch, uint32_t index)
{
	dispatch->ready[dispatch->ready_count++] =
		(struct sort_item){ dispatch->schedule->tasks[index].size, index };
}

/* Waits for a task and room to run it; false once there will be none. */
static bool take_task(size_t *index, struct dispatch *dispatch)
{
	bool taken;

	pthread_mutex_lock(&dispatch->mutex);
	while (!dispatch->failed && dispatch->unstarted &&
	       (!dispatch->ready_count || dispatch->free_slots <= 0))
		pthread_cond_wait(&dispatch->changed, &dispatch->mutex);
	taken = !dispatch->failed && dispatch->unstarted;
	if (taken) {
		*index = dispatch->ready[--dispatch->ready_count].value;
		dispatch->free_slots -= dispatch->schedule->tasks[*index].threads;
		dispatch->unstarted--;
	}
	pthread_mutex_unlock(&dispatch->mutex);
	return taken;
}

static void end_task(struct dispatch *dispatch, size_t index, bool failed)
{
	struct scheduled_task *tasks = dispatch->schedule->tasks;
	const struct numbers *followers = &tasks[index].followers;

	pthread_mutex_lock(&dispatch->mutex);
	dispatch->failed |= failed;
	dispatch->free_slots += tasks[index].threads;
	for (size_t i = 0; i < followers->count; i++)
		if (!--tasks[followers->items[i]].awaited)
			make_ready(dispatch, followers->items[i]);
	pthread_cond_broadcast(&dispatch->changed);
	pthread_mutex_unlock(&dispatch->mutex);
}

static int work(void *context, UNUSED unsigned worker, UNUSED size_t number, struct vcs_error *err)
{
	struct dispatch *dispatch = context;
	size_t index;
	int rc = 0;

	while (!rc && take_task(&index, dispatch)) {
		rc = dispatch->run(dispatch->context, index, err);
		end_task(dispatch, index, rc != 0);
	}
	return rc;
}

int schedule_run(struct task_graph *schedule, unsigned threads, schedule_runner *run, void *context,
		 struct vcs_error *err)
{
	unsigned slots = threads > 1 ? SLOTS_PER_CPU * threads : 1;
	struct dispatch dispatch = {
		.schedule = schedule,
		.run = run,
		.context = context,
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.ready = array_new(schedule->count, sizeof(*dispatch.ready)),
		.unstarted = schedule->count,
		.free_slots = slots,
	};
	int rc = dispatch.ready ? 0 : error_no_memory(err);

	for (size_t i = schedule->count; !rc && i--;)
		if (!schedule->tasks[i].awaited)
			make_ready(&dispatch, (uint32_t)i);
	if (!rc)
		rc = sort_by_key(dispatch.ready, dispatch.ready_count, 1, err);
	if (!rc)
		rc = parallel_for(slots, MIN_OF(slots, schedule->count), work, &dispatch, err);
	pthread_cond_destroy(&dispatch.changed);
	pthread_mutex_destroy(&dispatch.mutex);
	free(dispatch.ready);
	return rc;
}

void schedule_release(struct task_graph *schedule)
{
	for (size_t i = 0; i < schedule->count; i++)
		free(schedule->tasks[i].followers.items);
	free(schedule->tasks);
	*schedule = (struct task_graph){ 0 };
}
