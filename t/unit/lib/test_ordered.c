#include "lib/ordered.h"
#include "t/unit/lib/harness.h"

#define RESULTS 2000
#define MAX_WORKERS 8

struct journal {
	size_t consumed;
	size_t out_of_order;
	atomic_uint side_runs;
	bool side_fails;
};

static int produce(UNUSED void *context, UNUSED unsigned worker, size_t index, struct buffer *out,
		   UNUSED struct vcs_error *err)
{
	buffer_append(out, &index, sizeof(index));
	return 0;
}

static int consume(void *context, UNUSED unsigned worker, size_t index, struct span result,
		   UNUSED struct vcs_error *err)
{
	struct journal *journal = context;

	journal->out_of_order +=
		index != journal->consumed++ || !span_equal(result, span_of(&index, sizeof(index)));
	return 0;
}

static int run_aside(void *context, struct vcs_error *err)
{
	struct journal *journal = context;

	journal->side_runs++;
	return journal->side_fails ? error_set(err, VCS_EIO, "the side job") : 0;
}

/* Without memory to spare, each producer waits until its result is consumed. */
static int run(struct journal *journal, unsigned threads, size_t count, struct vcs_error *err)
{
	const struct side_job last = { run_aside, journal, NULL };
	const struct side_job side = { run_aside, journal, &last };
	const struct ordered_job job = { threads,	    count, 0, journal, produce, consume,
					 .meanwhile = &side };

	return ordered_run(&job, err);
}

static void results_come_in_order_and_each_side_job_runs_once(UNUSED void **state)
{
	static const size_t counts[] = { 0, 1, 3, RESULTS };

	for (unsigned threads = 1; threads <= MAX_WORKERS; threads++) {
		for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
			struct journal journal = { 0 };

			assert_int_equal(run(&journal, threads, counts[i], NULL), 0);
			assert_int_equal(journal.consumed, counts[i]);
			assert_int_equal(journal.out_of_order, 0);
			assert_int_equal(journal.side_runs, 2);
		}
	}
}

static void a_failed_side_job_fails_the_whole(UNUSED void **state)
{
	for (unsigned threads = 1; threads <= MAX_WORKERS; threads++) {
		struct journal journal = { .side_fails = true };
		struct vcs_error err;

		assert_int_equal(run(&journal, threads, RESULTS, &err), VCS_EIO);
		assert_string_equal(err.message, "the side job");
		/* A third thread may have taken the next job already. */
		assert_in_range(journal.side_runs, 1, threads > 2 ? 2 : 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(results_come_in_order_and_each_side_job_runs_once),
		cmocka_unit_test(a_failed_side_job_fails_the_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
