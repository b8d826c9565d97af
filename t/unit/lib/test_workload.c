#include <stdbool.h>

#include "lib/parallel.h"
#include "t/unit/lib/harness.h"

#define TASKS 16
#define TASK_TIME UINT64_C(2000000)

struct spinning {
	struct workload workload;
	bool in_a_lane;
};

static int spin(void *context, UNUSED unsigned worker, UNUSED size_t index,
		UNUSED struct vcs_error *err)
{
	struct spinning *self = context;
	uint64_t start = workload_clock(&self->workload);

	while (workload_clock(&self->workload) - start < TASK_TIME)
		;
	if (self->in_a_lane)
		workload_note_step(&self->workload, 0, start);
	return 0;
}

/* The part of a stage's CPU time that counted as shared. */
static double shared_part(size_t tasks, bool in_a_lane)
{
	struct spinning self = { .in_a_lane = in_a_lane };
	uint64_t start = workload_clock(&self.workload);

	assert_ok(parallel_for_timed(&self.workload, 1, tasks, spin, &self, NULL));
	return (double)self.workload.shared / (double)(workload_clock(&self.workload) - start);
}

static void only_independent_tasks_count_as_shared(UNUSED void **state)
{
	assert_true(shared_part(TASKS, false) > 0.5);
	assert_true(shared_part(TASKS, true) < 0.5);
	assert_true(shared_part(1, false) < 0.5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_independent_tasks_count_as_shared),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
