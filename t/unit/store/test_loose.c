#include "t/unit/store/support.h"

static void test_reads_an_object_that_git_wrote(UNUSED void **state)
{
	struct vcs_oid id = id_from_hex("0ff3bbb9c8bba2291654cd64067fa417ff54c508");
	struct odb_reader reader = open_reader();
	struct buffer file = { 0 }, body = { 0 };

	append_hex(&file, "780105c1b911c02010c040c7aac225a083e369879819facfd8dde7ee3ffd24a83492ce60"
			  "b2b0a01858b16162c781131751782a3f0924");
	put_loose_file("objects", id, buffer_span(&file));
	append_seq(&body, 20);
	assert_blob(&reader, id, buffer_span(&body));
	while (file.size--) {
		put_loose_file("objects", id, buffer_span(&file));
		assert_fails(try_read(&reader, id), VCS_ECORRUPT, "objects/0f/f3bbb9c8");
	}
	close_reader(&reader);
	buffer_release(&file);
	buffer_release(&body);
}

static void assert_damaged(struct span plain, const char *after, const char *words)
{
	struct odb_reader reader = open_reader();
	struct buffer file = { 0 };
	struct vcs_oid id = made_up_id(1);

	append_deflated(&file, plain);
	buffer_append_string(&file, after);
	put_loose_file("objects", id, buffer_span(&file));
	assert_fails(try_read(&reader, id), VCS_ECORRUPT, words);
	assert_fails(odb_stream(&reader, &id, collect, &file, ERR), VCS_ECORRUPT, words);
	close_reader(&reader);
	buffer_release(&file);
}

static void test_malformed_objects_are_damage(UNUSED void **state)
{
	struct buffer large = { 0 };

	assert_damaged(BYTES("blob 2\0hi"), "x", "garbage");
	assert_damaged(BYTES("blob 1\0hi"), "", "stated size");
	assert_damaged(BYTES("blob 3\0hi"), "", "stated size");
	assert_damaged(BYTES("blob 18446744073709551615\0hi"), "", "stated size");
	assert_damaged(BYTES("blub 2\0hi"), "", "header");
	assert_damaged(BYTES("blob 2"), "", "header");

	buffer_printf(&large, "blob %zu%c", OBJECT_STREAM_SIZE + 1, 0);
	memset(buffer_extend(&large, OBJECT_STREAM_SIZE + 1), 0, OBJECT_STREAM_SIZE + 1);
	assert_damaged(buffer_span(&large), "x", "garbage");
	buffer_release(&large);
}

static int print_id(void *buffer, const struct vcs_oid *id, struct vcs_error *err)
{
	buffer_printf(buffer, "%.4s ", oid_hex(id, hash_sha1()).text);
	return buffer_check(buffer, err);
}

static void test_listing_skips_what_is_no_object(UNUSED void **state)
{
	struct odb_reader reader = open_reader();
	struct buffer listed = { 0 };

	put_loose_blob("objects", id_from_hex("ff01"), "");
	put_loose_blob("objects", id_from_hex("0002"), "");
	put_loose_blob("objects", id_from_hex("0001"), "");
	put_file("objects/00/tmp_obj_123456", "");
	put_file("objects/00/abcd", "");
	assert_ok(odb_each_loose(reader.odb, 0, print_id, &listed, ERR));
	assert_string_equal(buffer_string(&listed), "0001 0002 ff01 ");
	close_reader(&reader);
	buffer_release(&listed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(test_reads_an_object_that_git_wrote),
		scratch_test(test_malformed_objects_are_damage),
		scratch_test(test_listing_skips_what_is_no_object),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
