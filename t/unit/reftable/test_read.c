#include <stdio.h>
#include <stdlib.h>

#include "objects/repo/refs/reftable/reftable.h"
#include "t/unit/lib/harness.h"
#include "t/unit/reftable/tables.h"

#define FOOTER_SIZE 68
#define REF_COUNT 19
#define LOG_COUNT 2

/* For free(). Of the exact size, so that a sanitizer sees any read past the end. */
static uint8_t *decode(const char *hex, size_t size)
{
	uint8_t *bytes = array_new(size, 1);

	assert_true(bytes && hex_decode(bytes, hex, size));
	return bytes;
}

static void put_table(const char *path, const char *hex)
{
	uint8_t *bytes = decode(hex, strlen(hex) / 2);

	assert_ok(dir_create("reftable", NULL));
	assert_ok(file_replace(path, span_of(bytes, strlen(hex) / 2), NULL));
	free(bytes);
}

static void a_stack_reads_as_in_git(UNUSED void **state)
{
	const struct vcs_hash *hash = hash_sha1();
	struct ref_store store = { 0 };
	const struct reflog_entry *entry;
	const struct ref *tag;

	put_table("reftable/1.ref", indexed_table);
	put_table("reftable/2.ref", deleting_table);
	put_file("reftable/tables.list", "1.ref\n2.ref\n");
	assert_ok(reftable_read_store(&store, ".", hash, NULL));

	assert_int_equal(store.refs.count, REF_COUNT - 1);
	assert_true(ref_list_is_sorted(&store.refs));
	assert_null(ref_list_find(&store.refs, "refs/heads/b12"));
	assert_string_equal(ref_list_find(&store.refs, "HEAD")->target, "refs/heads/main");
	tag = ref_list_find(&store.refs, "refs/tags/v1");
	assert_string_equal(oid_hex(&tag->id, hash).text, TAG);
	assert_string_equal(oid_hex(&tag->peeled, hash).text, COMMIT);

	assert_int_equal(store.logs.count, LOG_COUNT);
	assert_string_equal(store.logs.logs[1].name, "refs/heads/main");
	assert_int_equal(store.logs.logs[1].count, 1);
	entry = store.logs.logs[1].entries;
	assert_true(oid_is_zero(&entry->old_id));
	assert_string_equal(oid_hex(&entry->new_id, hash).text, COMMIT);
	assert_string_equal(entry->who, "A <a@example.com> 1600000000 -0130");
	assert_string_equal(entry->message, "commit (initial): x");
	assert_int_equal(entry->update_index, 2);
	ref_store_release(&store);
}

static void assert_refused(const struct vcs_hash *hash, int code, const char *words)
{
	struct reftable_stack stack = { 0 };
	struct vcs_error err;

	assert_int_equal(reftable_stack_open(&stack, ".", hash, &err), code);
	assert_non_null(strstr(err.message, words));
	reftable_stack_release(&stack);
}

static void a_table_belongs_to_one_hash(UNUSED void **state)
{
	struct ref_store store = { 0 };

	put_table("reftable/1.ref", sha256_table);
	put_file("reftable/tables.list", "1.ref\n");
	assert_ok(reftable_read_store(&store, ".", hash_by_name("sha256"), NULL));
	assert_string_equal(store.refs.refs[0].target, "refs/heads/main");
	ref_store_release(&store);
	assert_refused(hash_sha1(), VCS_ECORRUPT, "not for sha1");
	assert_refused(hash_by_name("blake2b"), VCS_ECORRUPT, "not for blake2b");
}

static void a_broken_stack_is_not_taken_for_an_empty_one(UNUSED void **state)
{
	put_table("reftable/1.ref", indexed_table);
	assert_refused(hash_sha1(), VCS_ECORRUPT, "tables.list is missing");
	put_file("reftable/tables.list", "1.ref\n2.ref\n");
	assert_refused(hash_sha1(), VCS_ECORRUPT, "2.ref is in tables.list but missing");
	put_file("reftable/2.ref", "");
	assert_refused(hash_sha1(), VCS_ECORRUPT, "2.ref: damaged");
	put_file("reftable/2.ref", "REFT\3...");
	assert_refused(hash_sha1(), VCS_EUNSUPPORTED, "version 3");
	put_file("reftable/tables.list", "../reftable/1.ref\n");
	assert_refused(hash_sha1(), VCS_ECORRUPT, "no table's name");
}

static int count_from(size_t *count, const struct reftable *table, enum reftable_section section,
		      const char *key)
{
	struct reftable_merge merge = { .tables = table, .count = 1, .keep_deletions = true };
	int rc = reftable_merge_seek(&merge, section, span_of_string(key), NULL);

	for (*count = 0; !rc && merge.record; ++*count)
		rc = reftable_merge_next(&merge, NULL);
	reftable_merge_release(&merge);
	return rc;
}

static void a_seek_finds_the_next_key(UNUSED void **state)
{
	const size_t size = sizeof(indexed_table) / 2;
	uint8_t *bytes = decode(indexed_table, size);
	struct reftable table;
	size_t count;

	assert_ok(reftable_parse(&table, span_of(bytes, size), "t", hash_sha1(), NULL));
	assert_int_not_equal(table.ref_index, 0);
	for (unsigned n = 10; n <= 25; n++) {
		char name[32];

		snprintf(name, sizeof(name), "refs/heads/b%u", n);
		assert_ok(count_from(&count, &table, REFTABLE_REFS, name));
		assert_int_equal(count, 28 - n);
		snprintf(name, sizeof(name), "refs/heads/b%u/", n);
		assert_ok(count_from(&count, &table, REFTABLE_REFS, name));
		assert_int_equal(count, 27 - n);
	}
	assert_ok(count_from(&count, &table, REFTABLE_REFS, "refs/tags/v2"));
	assert_int_equal(count, 0);
	assert_ok(count_from(&count, &table, REFTABLE_LOGS, "refs/"));
	assert_int_equal(count, 1);
	free(bytes);
}

static void every_truncation_is_refused(UNUSED void **state)
{
	for (size_t size = 0; size < sizeof(indexed_table) / 2; size++) {
		uint8_t *bytes = decode(indexed_table, size);
		struct reftable table;

		assert_int_equal(
			reftable_parse(&table, span_of(bytes, size), "t", hash_sha1(), NULL),
			VCS_ECORRUPT);
		free(bytes);
	}
}

static void assert_all_or_refused(const struct reftable *table, enum reftable_section section,
				  size_t expected)
{
	size_t count;
	int rc = count_from(&count, table, section, "");

	assert_true(rc ? rc == VCS_ECORRUPT : count == expected);
	rc = count_from(&count, table, section, "refs/heads/b20");
	assert_true(!rc || rc == VCS_ECORRUPT);
}

/* Refs have no checksum, so a name or an id may change unnoticed; the layout may not. */
static void no_flipped_bit_drops_a_record_in_silence(UNUSED void **state)
{
	const size_t size = sizeof(indexed_table) / 2;
	uint8_t *bytes = decode(indexed_table, size);

	for (size_t bit = 0; bit < 8 * size; bit++) {
		bool in_frame = bit / 8 < 24 || bit / 8 >= size - FOOTER_SIZE;
		struct reftable table;
		int rc;

		bytes[bit / 8] ^= 1U << bit % 8;
		rc = reftable_parse(&table, span_of(bytes, size), "t", hash_sha1(), NULL);
		assert_int_equal(rc != 0, in_frame);
		if (!rc) {
			assert_all_or_refused(&table, REFTABLE_REFS, REF_COUNT);
			assert_all_or_refused(&table, REFTABLE_LOGS, LOG_COUNT);
		}
		bytes[bit / 8] ^= 1U << bit % 8;
	}
	free(bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(a_stack_reads_as_in_git),
		scratch_test(a_table_belongs_to_one_hash),
		scratch_test(a_broken_stack_is_not_taken_for_an_empty_one),
		cmocka_unit_test(a_seek_finds_the_next_key),
		cmocka_unit_test(every_truncation_is_refused),
		cmocka_unit_test(no_flipped_bit_drops_a_record_in_silence),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
