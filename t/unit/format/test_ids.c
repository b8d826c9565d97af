#include <stdlib.h>

#include "objects/format/oid_set.h"
#include "t/unit/format/support.h"

#define MANY 5000

static void hex_is_read_in_either_case_and_only_whole(UNUSED void **state)
{
	struct vcs_oid id = id_of("CE013625030BA8DBA906F756967F9E9CA394464a", hash_sha1());

	assert_string_equal(oid_hex(&id, hash_sha1()).text, BLOB_1);
	assert_false(oid_parse(&id, BYTES(BLOB_256), hash_sha1()));
	assert_false(oid_parse(&id, BYTES(BLOB_1), hash_sha256()));
	assert_false(
		oid_parse(&id, BYTES("ce013625030ba8dba906f756967f9e9ca394464g"), hash_sha1()));
}

static void prefixes_match_by_digit(UNUSED void **state)
{
	struct vcs_oid id = id_of(BLOB_1, hash_sha1());
	struct oid_prefix prefix;

	for (size_t digits = OID_MIN_ABBREV; digits <= strlen(BLOB_1); digits++) {
		char text[] = BLOB_1;

		assert_true(oid_prefix_parse(&prefix, span_of(text, digits)));
		assert_true(oid_prefix_matches(&prefix, id.bytes, hash_sha1()));
		text[digits - 1] = text[digits - 1] == '0' ? '1' : '0';
		assert_true(oid_prefix_parse(&prefix, span_of(text, digits)));
		assert_false(oid_prefix_matches(&prefix, id.bytes, hash_sha1()));
	}
	assert_true(oid_prefix_parse(&prefix, BYTES(BLOB_1 "0")));
	assert_false(oid_prefix_matches(&prefix, id.bytes, hash_sha1()));
	assert_false(oid_prefix_parse(&prefix, BYTES("ce0")));
	assert_false(oid_prefix_parse(&prefix, BYTES(BLOB_256 "0")));
}

/* Ids that agree for whole words, and many that are equal. */
static struct vcs_oid *similar_ids(void)
{
	struct vcs_oid *ids = calloc(MANY, sizeof(*ids));
	uint64_t seed = 1;

	assert_non_null(ids);
	for (size_t i = 0; i < MANY; i++)
		for (size_t at = 7; at < VCS_OID_MAX_SIZE; at += 8)
			ids[i].bytes[at] = (uint8_t)(next_random(&seed) % 3 * 127);
	return ids;
}

static void sorting_is_stable_and_reads_whole_ids(UNUSED void **state)
{
	static const size_t counts[] = { 0, 1, 32, 33, MANY };
	struct vcs_oid *ids = similar_ids();
	uint32_t *order;

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		assert_ok(oid_sort(&order, &(struct oid_view){ ids, NULL, counts[i] }, 2, NULL));
		for (size_t at = 1; at < counts[i]; at++) {
			int sign = oid_compare(&ids[order[at - 1]], &ids[order[at]]);

			assert_true(sign < 0 || (!sign && order[at - 1] < order[at]));
		}
		free(order);
	}
	free(ids);
}

static void a_set_numbers_each_id_once(UNUSED void **state)
{
	struct vcs_oid *ids = similar_ids(), other = id_of(BLOB_1, hash_sha1());
	struct oid_set set = { 0 };

	for (size_t i = 0; i < MANY; i++) {
		uint32_t before = oid_set_find(&set, &ids[i]), number;
		bool added;

		assert_ok(oid_set_add(&number, &added, &set, &ids[i], NULL));
		assert_int_equal(added, before == OID_SET_ABSENT);
		assert_int_equal(number, added ? set.list.count - 1 : before);
		assert_true(oid_equal(&set.list.ids[number], &ids[i]));
	}
	assert_int_equal(set.list.count, 3 * 3 * 3 * 3);
	assert_false(oid_set_contains(&set, &other));
	oid_set_release(&set);
	free(ids);
}

static void headers_have_one_spelling(UNUSED void **state)
{
	const struct span bad[] = {
		BYTES("blob 06\0"), BYTES("blob \0"),	 BYTES("blob 6"),
		BYTES("blob 6 \0"), BYTES("object 6\0"), BYTES("blob 18446744073709551616\0"),
	};
	struct object_header header = object_header(VCS_OBJECT_COMMIT, UINT64_MAX);
	struct span in = span_of(header.bytes, header.size);
	enum vcs_object_type type;
	uint64_t size;

	assert_span(in, BYTES("commit 18446744073709551615\0"));
	assert_true(cursor_take_object_header(&type, &size, &in));
	assert_true(type == VCS_OBJECT_COMMIT && size == UINT64_MAX && !in.size);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		in = bad[i];
		assert_false(cursor_take_object_header(&type, &size, &in));
	}
}

static void objects_get_gits_names(UNUSED void **state)
{
	struct vcs_oid ids[130], expected = id_of(BLOB_1, hash_sha1());
	struct vcs_oid empty = empty_tree_id(hash_sha1());
	struct object_job jobs[ARRAY_SIZE(ids)];

	memset(ids, 0xff, sizeof(ids));
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		jobs[i] = (struct object_job){ VCS_OBJECT_BLOB, BYTES("hello\n"), &ids[i] };
	assert_int_equal(object_ids(hash_sha1(), jobs, ARRAY_SIZE(jobs), NULL), 0);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		assert_true(oid_equal(&ids[i], &expected));
	assert_string_equal(oid_hex(&empty, hash_sha1()).text,
			    "4b825dc642cb6eb9a060e54bf8d69288fbee4904");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hex_is_read_in_either_case_and_only_whole),
		cmocka_unit_test(prefixes_match_by_digit),
		cmocka_unit_test(sorting_is_stable_and_reads_whole_ids),
		cmocka_unit_test(a_set_numbers_each_id_once),
		cmocka_unit_test(headers_have_one_spelling),
		cmocka_unit_test(objects_get_gits_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
