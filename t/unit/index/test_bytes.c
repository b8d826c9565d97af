/* What git would not write, and the model in memory. */

#include <stdlib.h>

#include "objects/repo/index/format.h"
#include "t/unit/lib/harness.h"

#define BYTES(literal) span_of((literal), sizeof(literal) - 1)
#define ZEROS_4 "\0\0\0\0"
#define ZEROS_12 ZEROS_4 ZEROS_4 ZEROS_4
#define ID "01234567890123456789"
#define NO_CHECKSUM ZEROS_12 ZEROS_4 ZEROS_4
#define HEADER(version, count) "DIRC\0\0\0" version "\0\0\0" count
#define BEFORE_FLAGS ZEROS_12 ZEROS_12 "\0\0\x81\xa4" ZEROS_12 ID
#define ENTRY(letter) BEFORE_FLAGS "\0\1" letter "\0"
#define TWO_ENTRIES HEADER("\2", "\2") ENTRY("x") ENTRY("y")

/* From a copy of the exact size, so that a sanitizer sees any read past the end. */
static int parse(struct index *out, struct span file, struct vcs_error *err)
{
	uint8_t *copy = array_new(file.size, 1);
	struct index_link link;
	int rc;

	if (copy && file.data)
		memcpy(copy, file.data, file.size);
	rc = index_parse(out, &link, span_of(copy, file.size), hash_sha1(), err);
	free(copy);
	return rc;
}

static void assert_refused(struct span file, int code, const char *words)
{
	struct index index = { 0 };
	struct vcs_error err;

	assert_int_equal(parse(&index, file, &err), code);
	assert_non_null(strstr(err.message, words));
	index_release(&index);
}

static void faults_are_named(void **state UNUSED)
{
	assert_refused(BYTES(TWO_ENTRIES ID), VCS_ECORRUPT, "checksum");
	assert_refused(BYTES(HEADER("\5", "\0") NO_CHECKSUM), VCS_EUNSUPPORTED, "version 5");
	assert_refused(BYTES(HEADER("\2", "\xff") NO_CHECKSUM), VCS_ECORRUPT, "too short");
	assert_refused(BYTES(TWO_ENTRIES "need" ZEROS_4 NO_CHECKSUM), VCS_EUNSUPPORTED, "'need'");
	assert_refused(BYTES(TWO_ENTRIES "REUC\0\0\0\1x" NO_CHECKSUM), VCS_ECORRUPT, "REUC");
	assert_refused(BYTES(HEADER("\2", "\2") ENTRY("y") ENTRY("x") NO_CHECKSUM), VCS_ECORRUPT,
		       "x is out of order");
	assert_refused(
		BYTES(HEADER("\3", "\1") BEFORE_FLAGS "\x40\1\0\1x\0\0\0" ZEROS_4 NO_CHECKSUM),
		VCS_EUNSUPPORTED, "flags 0x0001");
	assert_refused(BYTES(HEADER("\4", "\1") BEFORE_FLAGS "\0\1\1x\0" NO_CHECKSUM), VCS_ECORRUPT,
		       "entry 1");
}

static void what_is_optional_may_be_missing_or_broken(void **state UNUSED)
{
	struct index index = { 0 };

	assert_ok(parse(&index, BYTES(TWO_ENTRIES "WHAT\0\0\0\1?TREE\0\0\0\6\0-1 1\n" NO_CHECKSUM),
			NULL));
	assert_int_equal(index.count, 2);
	assert_int_equal(index.tree_count, 0);
	index_release(&index);
}

static void a_cut_file_is_refused(void **state UNUSED)
{
	const struct span body = BYTES(TWO_ENTRIES);

	for (size_t size = 0; size < body.size; size++) {
		struct buffer file = { 0 };

		buffer_append(&file, body.data, size);
		buffer_append_span(&file, BYTES(NO_CHECKSUM));
		assert_refused(buffer_span(&file), VCS_ECORRUPT, "");
		buffer_release(&file);
	}
}

/* A run of 64 ones, then a literal word with its third bit set. */
static void bitmaps_stay_in_bounds(void **state UNUSED)
{
	struct span in = BYTES("\0\0\0\x43\0\0\0\2"
			       "\0\0\0\2\0\0\0\3" ZEROS_4 "\0\0\0\4" ZEROS_4);
	bool bits[67] = { 0 };

	assert_false(cursor_take_ewah(bits, 63, &in));
	assert_false(cursor_take_ewah(bits, 66, &in));
	assert_true(cursor_take_ewah(bits, ARRAY_SIZE(bits), &in));
	assert_int_equal(in.size, 0);
	for (size_t i = 0; i < ARRAY_SIZE(bits); i++)
		assert_int_equal(bits[i], i < 64 || i == 66);
}

static struct index_entry staged(const char *path, uint8_t stage, uint32_t mode)
{
	return (struct index_entry){ span_of_string(path), .stage = stage, .mode = mode };
}

static void changes_displace_other_stages(void **state UNUSED)
{
	const struct index_entry before[] = { staged("a", 1, MODE_FILE), staged("a", 3, MODE_FILE),
					      staged("b", 0, MODE_FILE), staged("c", 0, MODE_FILE),
					      staged("d", 1, MODE_FILE) };
	const struct index_entry changes[] = { staged("a", 0, MODE_FILE), staged("b", 2, MODE_FILE),
					       staged("c", 0, 0), staged("d", 2, MODE_FILE) };
	const struct index_entry after[] = { changes[0], changes[1], before[4], changes[3] };
	struct index index = { 0 };

	assert_ok(index_apply(&index, before, ARRAY_SIZE(before), NULL));
	assert_ok(index_apply(&index, changes, ARRAY_SIZE(changes), NULL));
	assert_int_equal(index.count, ARRAY_SIZE(after));
	for (size_t i = 0; i < index.count; i++)
		assert_ok(index_entry_compare(&index.entries[i], &after[i]));
	index_release(&index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(faults_are_named),
		cmocka_unit_test(what_is_optional_may_be_missing_or_broken),
		cmocka_unit_test(a_cut_file_is_refused),
		cmocka_unit_test(bitmaps_stay_in_bounds),
		cmocka_unit_test(changes_displace_other_stages),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
