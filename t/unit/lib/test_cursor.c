#include "lib/cursor.h"
#include "t/unit/lib/harness.h"

static void failed_calls_consume_nothing(UNUSED void **state)
{
	struct span in = span_of_string("abc"), out;
	uint64_t wide;
	uint32_t narrow;

	assert_false(cursor_take(&out, &in, 4));
	assert_false(cursor_skip(&in, SIZE_MAX));
	assert_false(cursor_skip_prefix(&in, "abcd"));
	assert_false(cursor_skip_prefix(&in, "abd"));
	assert_false(cursor_take_until(&out, &in, '\0'));
	assert_false(cursor_take_be32(&narrow, &in));
	assert_false(cursor_take_be64(&wide, &in));
	assert_false(cursor_take_decimal(&wide, &in));
	assert_true(span_is(in, "abc"));
}

static void a_null_span_is_empty(UNUSED void **state)
{
	struct span in = { 0 }, out;
	uint8_t byte;

	assert_true(span_is(in, ""));
	assert_true(cursor_take(&out, &in, 0));
	assert_false(cursor_take_byte(&byte, &in));
	assert_false(cursor_take_line(&out, &in));
}

static void the_last_line_may_lack_its_newline(UNUSED void **state)
{
	static const char *const lines[] = { "one", "", "two\r", "last" };
	struct span in = span_of_string("one\n\ntwo\r\nlast"), line = { 0 };

	for (size_t i = 0; i < 4; i++) {
		assert_true(cursor_take_line(&line, &in));
		assert_true(span_is(line, lines[i]));
	}
	assert_false(cursor_take_line(&line, &in));
}

static void integers_are_big_endian_at_any_alignment(UNUSED void **state)
{
	static const uint8_t bytes[] = {
		0xff, 1, 2, 0x83, 4, 5, 6, 0x87, 8, 9, 10, 11, 12, 13, 14
	};
	struct span in = span_of(bytes, sizeof(bytes));
	uint64_t u64 = 0;
	uint32_t u32 = 0;
	uint16_t u16 = 0;
	uint8_t u8 = 0;

	assert_true(cursor_take_byte(&u8, &in) && cursor_take_be16(&u16, &in) &&
		    cursor_take_be32(&u32, &in) && cursor_take_be64(&u64, &in));
	assert_int_equal(u8, 0xff);
	assert_int_equal(u16, 0x0102);
	assert_int_equal(u32, 0x83040506);
	assert_int_equal(u64, 0x8708090a0b0c0d0e);
	assert_int_equal(in.size, 0);
}

static void decimals_fit_64_bits(UNUSED void **state)
{
	struct span in = span_of_string("018446744073709551615 rest");
	uint64_t value = 0;

	assert_true(cursor_take_decimal(&value, &in));
	assert_int_equal(value, UINT64_MAX);
	assert_true(span_is(in, " rest"));

	in = span_of_string("18446744073709551616");
	assert_false(cursor_take_decimal(&value, &in));
	in = span_of_string("99999999999999999999");
	assert_false(cursor_take_decimal(&value, &in));
	assert_int_equal(in.size, 20);

	in = span_of("123", 2);
	assert_true(cursor_take_decimal(&value, &in));
	assert_int_equal(value, 12);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(failed_calls_consume_nothing),
		cmocka_unit_test(a_null_span_is_empty),
		cmocka_unit_test(the_last_line_may_lack_its_newline),
		cmocka_unit_test(integers_are_big_endian_at_any_alignment),
		cmocka_unit_test(decimals_fit_64_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
