#include "objects/store/alternates.h"
#include "t/unit/store/support.h"

static void test_every_spelling_is_followed_once(UNUSED void **state)
{
	static const char *const names[] = { "objects", "/a", "/b\t\303\"", "/deep" };
	struct odb_reader reader;
	struct buffer list = { 0 };
	struct path here;

	assert_ok(path_resolve(&here, ".", ERR));
	buffer_printf(&list, "# ../deep\n\n../a\r\n\"../b\\t\\303\\\"\"\n%s/a/\n../gone",
		      here.text);
	put_bytes("objects/info/alternates", buffer_span(&list));
	put_bytes("a/info/alternates", BYTES("../objects\n.\n../deep\n"));
	put_loose_blob("b\t\303\"", made_up_id(1), "quoted");
	put_loose_blob("deep", made_up_id(2), "nested");

	reader = open_reader();
	assert_int_equal(odb_store_count(reader.odb), ARRAY_SIZE(names));
	for (size_t store = 0; store < ARRAY_SIZE(names); store++)
		assert_true(string_ends_with(odb_store_path(reader.odb, store), names[store]));
	assert_blob(&reader, made_up_id(1), BYTES("quoted"));
	assert_blob(&reader, made_up_id(2), BYTES("nested"));
	assert_int_equal(odb_missing_alternates(reader.odb)->count, 1);
	assert_fails(try_read(&reader, made_up_id(3)), VCS_ENOTFOUND, "../gone");
	close_reader(&reader);
	buffer_release(&list);
}

static void test_nesting_has_a_limit(UNUSED void **state)
{
	struct odb *odb;

	for (int level = 0; level <= ALTERNATES_MAX_DEPTH + 1; level++) {
		struct path file, next;

		assert_ok(path_format(&file, ERR, "%d/info/alternates", level));
		assert_ok(path_format(&next, ERR, "../%d", level + 1));
		put_bytes(file.text, span_of_string(next.text));
	}
	assert_fails(odb_open(&odb, "0", hash_sha1(), ERR), VCS_ELIMIT, "0/info/alternates");
	assert_ok(odb_open(&odb, "1", hash_sha1(), ERR));
	assert_int_equal(odb_store_count(odb), ALTERNATES_MAX_DEPTH + 1);
	odb_free(odb);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(test_every_spelling_is_followed_once),
		scratch_test(test_nesting_has_a_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
