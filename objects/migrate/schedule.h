#ifndef OBJECTS_MIGRATE_SCHEDULE_H
#define OBJECTS_MIGRATE_SCHEDULE_H

/* Runs tasks of very different sizes side by side, each as soon as those before it have ended. */

#include "lib/buffer.h"

struct scheduled_task {
	uint64_t size;	  /* the largest go first */
	unsigned threads; /* that it will use */
	struct numbers followers;
	size_t awaited;
};

/* Zero-initialise. */
struct task_graph {
	struct scheduled_task *tasks;
	size_t count;
};

MUST_CHECK int schedule_init(struct task_graph *schedule, size_t count, struct vcs_error *err);
/* @then starts only after @first has ended. The caller must not make a circle. */
MUST_CHECK int schedule_order(struct task_graph *schedule, size_t first, size_t then,
			      struct vcs_error *err);

typedef int schedule_runner(void *context, size_t index, struct vcs_error *err);

/* Keeps @threads CPUs busy. After a failure no new task starts. A schedule runs only once. */
MUST_CHECK int schedule_run(struct task_graph *schedule, unsigned threads, schedule_runner *run,
			    void *context, struct vcs_error *err);
void schedule_release(struct task_graph *schedule);

#endif
