#include <stdlib.h>

#include "lib/parallel.h"
#include "t/unit/lib/harness.h"

#define TASKS 5000
#define MAX_WORKERS 8

/* Nothing in it is atomic, so ThreadSanitizer reports an index or a worker number that is shared.
 */
struct tally {
	unsigned runs[TASKS];
	size_t by_worker[MAX_WORKERS];
	size_t fail_from;
};

static int count_run(void *context, unsigned worker, size_t index, struct vcs_error *err)
{
	struct tally *tally = context;

	tally->runs[index]++;
	tally->by_worker[worker]++;
	return index < tally->fail_from ? 0 : error_set(err, VCS_ECORRUPT, "task %zu", index);
}

static void each_index_runs_once(UNUSED void **state)
{
	static const size_t counts[] = { 0, 1, 3, TASKS };

	for (unsigned threads = 1; threads <= MAX_WORKERS; threads++) {
		for (size_t c = 0; c < ARRAY_SIZE(counts); c++) {
			struct tally tally = { .fail_from = TASKS };

			assert_ok(parallel_for(threads, counts[c], count_run, &tally, NULL));
			for (size_t i = 0; i < TASKS; i++)
				assert_int_equal(tally.runs[i], i < counts[c]);
			for (unsigned worker = threads; worker < MAX_WORKERS; worker++)
				assert_int_equal(tally.by_worker[worker], 0);
		}
	}
}

/* Notes at each index the size of the range that it came in. */
static int note_range(void *context, UNUSED unsigned worker, size_t first, size_t end,
		      UNUSED struct vcs_error *err)
{
	unsigned *sizes = context;

	for (size_t i = first; i < end; i++)
		sizes[i] += (unsigned)(end - first);
	return 0;
}

static void ranges_are_whole_steps_and_then_the_rest(UNUSED void **state)
{
	static const unsigned expected[][7] = {
		{ 0 },
		{ 1 },
		{ 2, 2 },
		{ 3, 3, 3 },
		{ 3, 3, 3, 1 },
		{ 3, 3, 3, 2, 2 },
		{ 3, 3, 3, 3, 3, 3 },
	};

	for (size_t count = 0; count < ARRAY_SIZE(expected); count++) {
		unsigned sizes[7] = { 0 };

		assert_ok(parallel_ranges(2, count, 3, note_range, sizes, NULL));
		assert_memory_equal(sizes, expected[count], sizeof(sizes));
	}
}

static void the_lowest_failure_is_reported_and_stops_the_rest(UNUSED void **state)
{
	for (unsigned threads = 1; threads <= MAX_WORKERS; threads++) {
		struct tally tally = { .fail_from = 4000 };
		struct vcs_error err;

		assert_int_equal(parallel_for(threads, TASKS, count_run, &tally, &err),
				 VCS_ECORRUPT);
		assert_string_equal(err.message, "task 4000");
		/* Each worker stops at its own first failure, if not sooner. */
		for (size_t i = 4000 + threads; i < TASKS; i++)
			assert_int_equal(tally.runs[i], 0);
	}
}

static void thread_counts_are_bounded(UNUSED void **state)
{
	assert_in_range(parallel_thread_count(0), 1, PARALLEL_MAX_THREADS);
	assert_int_equal(parallel_thread_count(3), 3);
	assert_int_equal(parallel_thread_count(1000000), PARALLEL_MAX_THREADS);
}

static void per_thread_state_is_aligned_and_zeroed(UNUSED void **state)
{
	static const uint8_t zeros[3 * CACHE_LINE];
	void *states = parallel_state_new(3, CACHE_LINE);

	assert_int_equal((uintptr_t)states % CACHE_LINE, 0);
	assert_memory_equal(states, zeros, sizeof(zeros));
	free(states);
}

static int cancel_at_the_end(void *payload, UNUSED const char *phase, uint64_t done, uint64_t total)
{
	*(uint64_t *)payload = done;
	return done == total;
}

static void only_the_calling_thread_reports_progress(UNUSED void **state)
{
	uint64_t seen = 0;
	struct progress progress = { cancel_at_the_end, &seen, NULL };
	struct meter meter = { .progress = &progress, .phase = "counting", .total = 10 };

	assert_ok(meter_advance(&meter, 1, 4, NULL));
	assert_int_equal(seen, 0);
	assert_ok(meter_advance(&meter, 0, 1, NULL));
	assert_int_equal(seen, 5);
	assert_int_equal(meter_advance(&meter, 0, 5, NULL), VCS_ECANCELLED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_index_runs_once),
		cmocka_unit_test(ranges_are_whole_steps_and_then_the_rest),
		cmocka_unit_test(the_lowest_failure_is_reported_and_stops_the_rest),
		cmocka_unit_test(thread_counts_are_bounded),
		cmocka_unit_test(per_thread_state_is_aligned_and_zeroed),
		cmocka_unit_test(only_the_calling_thread_reports_progress),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
