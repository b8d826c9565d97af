#include <stdio.h>
#include <stdlib.h>

#include "objects/repo/refs/reftable/reftable.h"
#include "t/unit/lib/harness.h"
#include "t/unit/reftable/tables.h"

#define WHO "A <a@example.com> 1600000000 -0130"

static struct vcs_oid numbered_id(size_t number)
{
	struct vcs_oid id = { { 1 } };

	store_be64(id.bytes + 1, number);
	return id;
}

static int add_head(UNUSED void *context, struct reftable_writer *writer, struct vcs_error *err)
{
	char target[] = "refs/heads/main";

	return reftable_add_ref(writer, "HEAD", &(struct ref){ .target = target }, err);
}

static void bytes_match_those_of_git(UNUSED void **state)
{
	struct reftable_source source = { hash_by_name("sha256"), 1, 1, add_head, NULL };
	uint8_t expected[sizeof(sha256_table) / 2];
	struct buffer table = { 0 };

	assert_true(hex_decode(expected, sha256_table, sizeof(expected)));
	assert_ok(reftable_build(&table, &source, NULL));
	assert_int_equal(table.size, sizeof(expected));
	assert_memory_equal(table.data, expected, sizeof(expected));

	/* From Python: zlib.crc32(b"blake2b") | 1 << 31. */
	source.hash = hash_by_name("blake2b");
	assert_ok(reftable_build(&table, &source, NULL));
	assert_int_equal(load_be32(table.data + 24), 0xb6d63ea2);
	buffer_release(&table);
}

/* The ref number n has n % 3 log entries. */
static void fill_store(struct ref_store *store, size_t count, int width)
{
	for (size_t n = 0; n < count; n++) {
		struct ref ref = { string_format("refs/%05zu/%0*d", n, width, 0),
				   .id = numbered_id(n) };
		struct reflog *log;

		assert_ok(reflog_list_add(&log, &store->logs, ref.name, NULL));
		assert_ok(ref_list_adopt(&store->refs, &ref, NULL));
		for (size_t i = 0; i < n % 3; i++) {
			const struct reflog_entry entry = { .new_id = numbered_id(i),
							    .who = strdup(WHO),
							    .update_index = i ? 0 : n };

			assert_ok(reflog_adopt(log, entry, NULL));
		}
	}
}

static void assert_log_kept(const struct reflog *log, size_t n)
{
	assert_int_equal(log->count, n % 3);
	for (size_t i = 0; i < log->count; i++) {
		const struct vcs_oid id = numbered_id(i);

		assert_true(oid_equal(&log->entries[i].new_id, &id));
		assert_string_equal(log->entries[i].who, WHO);
		assert_null(log->entries[i].message);
		assert_int_equal(log->entries[i].update_index, n + i);
	}
}

static void assert_round_trip(const char *dir, size_t count, int width)
{
	const struct vcs_hash *hash = hash_by_name("blake3");
	struct ref_store store = { 0 }, back = { 0 };
	struct reftable_stack stack = { 0 };

	fill_store(&store, count, width);
	assert_ok(reftable_write_store(dir, true, &store, hash, NULL));
	assert_ok(reftable_read_store(&back, dir, hash, NULL));
	assert_int_equal(back.refs.count, count);
	assert_int_equal(back.logs.count, count);
	assert_ok(reftable_stack_open(&stack, dir, hash, NULL));
	for (size_t n = 0; n < count; n++) {
		const char *name = store.refs.refs[n].name;
		struct ref ref = { 0 };

		assert_ok(reftable_merge_find_ref(&ref, &stack.merged, name, NULL));
		assert_true(oid_equal(&ref.id, &store.refs.refs[n].id));
		assert_ok(reftable_merge_seek(&stack.merged, REFTABLE_LOGS, span_of_string(name),
					      NULL));
		assert_true(reftable_merge_is_in_log(&stack.merged, name));
		assert_log_kept(&back.logs.logs[n], n);
	}
	reftable_stack_release(&stack);
	ref_store_release(&store);
	ref_store_release(&back);
}

static void stores_of_any_shape_read_back(UNUSED void **state)
{
	assert_round_trip("empty", 0, 1);
	assert_round_trip("wide", 1000, 1);
	assert_round_trip("deep-index", 100, 1000);
	assert_round_trip("one-name-per-block", 9, 3000);
	assert_round_trip("names-above-block-size", 9, 9000);
}

static void logs_need_no_refs(UNUSED void **state)
{
	struct ref_store store = { 0 }, back = { 0 };

	fill_store(&store, 300, 1);
	ref_list_release(&store.refs);
	assert_ok(reftable_write_store(".", true, &store, hash_sha1(), NULL));
	assert_ok(reftable_read_store(&back, ".", hash_sha1(), NULL));
	assert_int_equal(back.refs.count, 0);
	assert_int_equal(back.logs.count, 300);
	assert_log_kept(&back.logs.logs[299], 299);
	ref_store_release(&store);
	ref_store_release(&back);
}

static void a_refused_store_leaves_no_file(UNUSED void **state)
{
	struct string_list left = { 0 };
	struct ref_store store = { 0 };

	fill_store(&store, 2, 1);
	store.logs.logs[1].entries[0].who[2] = ' ';
	assert_int_equal(reftable_write_store(".", true, &store, hash_sha1(), NULL), VCS_EINVALID);
	ref_store_release(&store);
	fill_store(&store, 1, REFTABLE_MAX_KEY_SIZE);
	assert_int_equal(reftable_write_store(".", true, &store, hash_sha1(), NULL), VCS_ELIMIT);
	assert_ok(dir_list(&left, "reftable", NULL));
	assert_int_equal(left.count, 0);
	string_list_release(&left);
	ref_store_release(&store);
}

static int set_ref(void *ref, struct reftable_writer *writer, struct vcs_error *err)
{
	return reftable_add_ref(writer, ((struct ref *)ref)->name, ref, err);
}

/* Adds a table and compacts; yields the height of the stack that it found. */
static size_t push(struct ref *ref)
{
	struct reftable_source source = { hash_sha1(), .fill = set_ref, .context = ref };
	struct reftable_stack stack = { 0 };
	size_t height;

	assert_ok(reftable_stack_lock(&stack, ".", hash_sha1(), NULL));
	assert_ok(reftable_stack_next_index(&source.min_update_index, &stack, NULL));
	source.max_update_index = source.min_update_index;
	height = stack.count;
	assert_ok(reftable_stack_stage(&stack, height, &source, NULL));
	assert_ok(reftable_stack_commit(&stack, NULL));
	reftable_stack_release(&stack);
	assert_ok(reftable_compact(".", NULL, hash_sha1(), NULL));
	return height;
}

static void compaction_keeps_the_stack_short_and_deletions_in_force(UNUSED void **state)
{
	struct ref_store store = { 0 }, back = { 0 };
	struct string_list names = { 0 };

	fill_store(&store, 200, 1);
	assert_ok(reftable_write_store(".", true, &store, hash_sha1(), NULL));
	for (size_t n = 0; n < 40; n++)
		assert_in_range(push(&(struct ref){ .name = store.refs.refs[n].name }), 1, 5);
	assert_ok(reftable_read_store(&back, ".", hash_sha1(), NULL));
	assert_int_equal(back.refs.count, 160);
	assert_string_equal(back.refs.refs[0].name, store.refs.refs[40].name);
	assert_ok(dir_list(&names, "reftable", NULL));
	assert_in_range(names.count, 3, 6);
	string_list_release(&names);
	ref_store_release(&store);
	ref_store_release(&back);
}

static void compaction_spares_a_table_that_git_has_locked(UNUSED void **state)
{
	char name[] = "refs/heads/a";
	struct ref ref = { name, .id = numbered_id(1) };
	struct string_list names = { 0 };
	struct path path;

	push(&ref);
	assert_ok(dir_list(&names, "reftable", NULL));
	assert_ok(path_format(&path, NULL, "reftable/%s.lock", names.items[0]));
	put_file(path.text, "");
	push(&ref);
	assert_int_equal(push(&ref), 2);
	assert_ok(remove(path.text));
	assert_int_equal(push(&ref), 2);
	assert_int_equal(push(&ref), 1);
	string_list_release(&names);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bytes_match_those_of_git),
		scratch_test(stores_of_any_shape_read_back),
		scratch_test(logs_need_no_refs),
		scratch_test(a_refused_store_leaves_no_file),
		scratch_test(compaction_keeps_the_stack_short_and_deletions_in_force),
		scratch_test(compaction_spares_a_table_that_git_has_locked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
