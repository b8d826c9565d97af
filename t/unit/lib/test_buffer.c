#include <stdlib.h>

#include "lib/buffer.h"
#include "t/unit/lib/harness.h"

static void there_is_room_for_a_terminator_at_every_size(UNUSED void **state)
{
	struct buffer buffer = { 0 };

	assert_string_equal(buffer_string(&buffer), "");
	for (size_t size = 1; size < 1000; size++) {
		buffer_append_byte(&buffer, 'x');
		assert_true(buffer.capacity > size);
		assert_int_equal(strspn(buffer_string(&buffer), "x"), size);
	}
	buffer_release(&buffer);
}

static void formatting_appends(UNUSED void **state)
{
	struct buffer buffer = { 0 };

	buffer_append_string(&buffer, "a");
	buffer_printf(&buffer, "%s", "");
	buffer_printf(&buffer, "%d-%s", 42, "b");
	assert_string_equal(buffer_string(&buffer), "a42-b");
	buffer_printf(&buffer, "%5000d", 7);
	assert_int_equal(buffer.size, 5005);
	assert_string_equal(buffer_string(&buffer) + 5003, " 7");
	buffer_release(&buffer);
}

static void a_failure_lasts_until_the_buffer_is_cleared(UNUSED void **state)
{
	struct buffer buffer = { 0 };
	struct vcs_error err;

	buffer_append_string(&buffer, "kept");
	assert_null(buffer_extend(&buffer, SIZE_MAX - 2));
	buffer_append_string(&buffer, "lost");
	assert_int_equal(buffer.size, 4);
	assert_int_equal(buffer_check(&buffer, &err), VCS_ENOMEM);
	assert_string_equal(buffer_string(&buffer), "");

	buffer_clear(&buffer);
	buffer_append_string(&buffer, "again");
	assert_ok(buffer_check(&buffer, &err));
	assert_string_equal(buffer_string(&buffer), "again");
	buffer_release(&buffer);
}

static void detaching_gives_a_string_unless_an_append_failed(UNUSED void **state)
{
	struct buffer buffer = { 0 };
	char *text = buffer_detach(&buffer);

	assert_string_equal(text, "");
	free(text);
	buffer_append_string(&buffer, "part");
	assert_false(buffer_reserve(&buffer, SIZE_MAX / 2));
	assert_null(buffer_detach(&buffer));
	assert_null(buffer.data);
}

static void an_array_survives_a_size_that_overflows(UNUSED void **state)
{
	uint64_t *items = NULL;
	size_t capacity = 0, before;

	for (size_t i = 0; i < 100; i++) {
		assert_ok(ARRAY_RESERVE(items, capacity, i + 1, NULL));
		items[i] = i;
	}
	before = capacity;
	assert_int_equal(ARRAY_RESERVE(items, capacity, SIZE_MAX / 8 + 2, NULL), VCS_ENOMEM);
	assert_int_equal(capacity, before);
	for (size_t i = 0; i < 100; i++)
		assert_int_equal(items[i], i);
	free(items);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(there_is_room_for_a_terminator_at_every_size),
		cmocka_unit_test(formatting_appends),
		cmocka_unit_test(a_failure_lasts_until_the_buffer_is_cleared),
		cmocka_unit_test(detaching_gives_a_string_unless_an_append_failed),
		cmocka_unit_test(an_array_survives_a_size_that_overflows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
