#include <stdlib.h>

#include "lib/sort.h"
#include "t/unit/store/support.h"

static int compare_items(const void *left, const void *right)
{
	const struct sort_item *a = left, *b = right;

	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	return (a->value > b->value) - (a->value < b->value);
}

static void assert_sorts_like_qsort(size_t count, uint64_t mask, unsigned threads)
{
	struct sort_item *items = array_new(count, sizeof(*items));
	struct sort_item *expected = array_new(count, sizeof(*items));
	uint64_t seed = count;

	for (uint32_t i = 0; i < count; i++)
		items[i] = expected[i] = (struct sort_item){ next_random(&seed) | ~mask, i };
	qsort(expected, count, sizeof(*items), compare_items);
	assert_ok(sort_by_key(items, count, threads, ERR));
	assert_same(span_of(items, count * sizeof(*items)),
		    span_of(expected, count * sizeof(*items)));
	free(items);
	free(expected);
}

static void test_order_is_stable_for_any_keys(UNUSED void **state)
{
	static const uint64_t masks[] = { UINT64_MAX, 0, 1, 0xffffff, 0x8080808080808080 };
	static const size_t counts[] = { 0, 1, 40, 41, 5000, 100003 };

	for (size_t mask = 0; mask < ARRAY_SIZE(masks); mask++)
		for (size_t count = 0; count < ARRAY_SIZE(counts); count++)
			assert_sorts_like_qsort(counts[count], masks[mask], 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_order_is_stable_for_any_keys),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
