#include "objects/pack/delta.h"
#include "t/unit/store/support.h"

static void test_instructions_have_the_documented_bytes(UNUSED void **state)
{
	struct buffer delta = { 0 };

	delta_put_header(&delta, 300, 5);
	delta_put_copy(&delta, 0, 0x10000);
	delta_put_copy(&delta, 0x01000200, 0x0300);
	delta_put_copy(&delta, 0, 0x1000000);
	delta_put_insert(&delta, BYTES("xy"));
	assert_same(buffer_span(&delta), BYTES("\xac\x02\x05"
					       "\x80"
					       "\xaa\x02\x01\x03"
					       "\xf0\xff\xff\xff\x97\xff\xff\xff\x01"
					       "\x02xy"));
	buffer_release(&delta);
}

static void test_malformed_deltas_are_refused(UNUSED void **state)
{
	const struct span deltas[] = {
		BYTES(""),
		BYTES("\x05"),
		BYTES("\x04\x01\x01x"),				/* another base */
		BYTES("\x05\x02\x01x"),				/* gives too little */
		BYTES("\x05\x01\x02xy"),			/* gives too much */
		BYTES("\x05\x01\x01x\x00"),			/* the reserved instruction */
		BYTES("\x05\x02\x02x"),				/* cut in an insertion */
		BYTES("\x05\x01\x91\x01"),			/* cut in a copy */
		BYTES("\x05\x02\x91\x04\x02"),			/* past the base */
		BYTES("\x05\x02\x9f\xff\xff\xff\xff\x02"),	/* wraps at 32 bits */
		BYTES("\x05\xff\xff\xff\xff\x03\x01x"),		/* claims 1 GiB */
		BYTES("\x05\xff\xff\xff\xff\xff\xff\x7f\x01x"), /* claims more than the limit */
		BYTES("\x05\x81\x80\x80\x80\x80\x80\x80\x80\x80\x02\x01x"), /* wraps at 64 bits */
	};
	struct buffer fresh = { 0 }, roomy = { 0 };

	assert_ok(delta_apply(&roomy, BYTES("hello"), BYTES("\x05\x04\x91\x01\x03\x01!"), ERR));
	assert_same(buffer_span(&roomy), BYTES("ell!"));
	for (size_t i = 0; i < ARRAY_SIZE(deltas); i++) {
		assert_int_equal(delta_apply(&fresh, BYTES("hello"), deltas[i], ERR), VCS_ECORRUPT);
		assert_int_equal(fresh.capacity, 0);
		assert_int_equal(delta_apply(&roomy, BYTES("hello"), deltas[i], ERR), VCS_ECORRUPT);
	}
	buffer_release(&roomy);
}

/* Returns the delta's size. */
static size_t round_trip(struct delta_index *index, struct span base, struct span target)
{
	struct buffer delta = { 0 }, result = { 0 };
	size_t size;

	assert_ok(delta_index_build(index, base, ERR));
	assert_ok(delta_create(&delta, index, target, SIZE_MAX, ERR));
	assert_ok(delta_apply(&result, base, buffer_span(&delta), ERR));
	assert_same(buffer_span(&result), target);
	size = delta.size;
	assert_ok(delta_create(&delta, index, target, size - 1, ERR));
	assert_int_equal(delta.size, 0);
	buffer_release(&delta);
	buffer_release(&result);
	return size;
}

static void test_edits_round_trip_in_few_bytes(UNUSED void **state)
{
	struct buffer base = { 0 }, target = { 0 };
	struct delta_index index = { 0 };
	uint64_t seed = 3;

	for (size_t size = 0; size < 4000; size += 1 + size / 50) {
		size_t enough = 4;

		base.size = target.size = 0;
		append_noise(&base, size, &seed);
		for (int edit = 0; size && edit < 5; edit++) {
			size_t from = next_random(&seed) % size;
			size_t copied = next_random(&seed) % (size - from + 1);
			size_t added = next_random(&seed) % 20;

			buffer_append(&target, base.data + from, copied);
			append_noise(&target, added, &seed);
			enough += (copied < 31 ? copied : 5) + 2 + added;
		}
		assert_in_range(round_trip(&index, buffer_span(&base), buffer_span(&target)), 2,
				enough);
	}
	delta_index_release(&index);
	buffer_release(&base);
	buffer_release(&target);
}

static void test_repetitive_data_gives_long_copies(UNUSED void **state)
{
	struct delta_index index = { 0 };
	struct buffer zeros = { 0 };

	memset(buffer_extend(&zeros, 2 * MIB), 0, 2 * MIB);
	zeros.data[0] = 1;
	assert_in_range(round_trip(&index, span_of(zeros.data + 1, MIB), buffer_span(&zeros)), 8,
			24);
	delta_index_release(&index);
	buffer_release(&zeros);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_instructions_have_the_documented_bytes),
		cmocka_unit_test(test_malformed_deltas_are_refused),
		cmocka_unit_test(test_edits_round_trip_in_few_bytes),
		cmocka_unit_test(test_repetitive_data_gives_long_copies),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
