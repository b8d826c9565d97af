#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/parallel.h"
#include "objects/pack/delta.h"
#include "t/unit/store/support.h"

static struct crafted_entry blob(uint32_t name, const char *text)
{
	return (struct crafted_entry){ .name = name,
				       .kind = VCS_OBJECT_BLOB,
				       .data = span_of_string(text) };
}

/* Drops the first of its base's five bytes and adds an exclamation mark. */
static struct crafted_entry delta(uint32_t name, uint32_t base)
{
	return (struct crafted_entry){
		.name = name, .kind = PACK_REF_DELTA, .data = BYTES("\5\5\x91\1\4\1!"), .base = base
	};
}

static struct path put_single(uint32_t name, const char *text)
{
	struct crafted_entry entry = blob(name, text);

	return put_pack(&entry, 1);
}

static void test_an_empty_store_has_only_the_empty_tree(UNUSED void **state)
{
	struct vcs_oid tree = id_from_hex("4b825dc642cb6eb9a060e54bf8d69288fbee4904");
	struct odb_reader reader = open_reader();
	struct vcs_oid other = made_up_id(1);
	struct object_info info;

	assert_ok(odb_exists(reader.odb, &tree, ERR));
	assert_ok(odb_read_info(&info, &reader, &tree, ERR));
	assert_int_equal(info.type, VCS_OBJECT_TREE);
	assert_int_equal(info.size, 0);
	assert_fails(odb_exists(reader.odb, &other, ERR), VCS_ENOTFOUND, "01000000");
	close_reader(&reader);
}

static void test_bad_entries_are_refused(UNUSED void **state)
{
	struct crafted_entry entries[] = {
		delta(1, 2), delta(2, 3), delta(3, 4),	  delta(4, 2),
		delta(5, 5), delta(6, 9), blob(7, "lie"), blob(8, "odd"),
	};
	struct odb_reader reader = open_reader();

	entries[6].stated_size = 1000 * MIB;
	entries[7].kind = 5;
	put_pack(entries, ARRAY_SIZE(entries));
	assert_fails(try_read(&reader, made_up_id(1)), VCS_ECORRUPT, "cycle");
	assert_fails(try_read(&reader, made_up_id(5)), VCS_ECORRUPT, "cycle");
	assert_fails(try_read(&reader, made_up_id(6)), VCS_ECORRUPT, "base 09000000");
	assert_fails(try_read(&reader, made_up_id(7)), VCS_ECORRUPT, "stated size");
	assert_fails(try_read(&reader, made_up_id(8)), VCS_ECORRUPT, "type");
	close_reader(&reader);
}

static void test_chains_are_followed_up_to_the_limit(UNUSED void **state)
{
	struct crafted_entry *entries = array_new(DELTA_MAX_DEPTH + 2, sizeof(*entries));
	struct odb_reader reader = open_reader();

	entries[0] = blob(0, "hello");
	for (uint32_t i = 1; i < DELTA_MAX_DEPTH + 2; i++)
		entries[i] = delta(i, i - 1);
	put_pack(entries, DELTA_MAX_DEPTH + 2);
	assert_fails(try_read(&reader, made_up_id(DELTA_MAX_DEPTH + 1)), VCS_ELIMIT, "deep");
	assert_blob(&reader, made_up_id(DELTA_MAX_DEPTH), BYTES("!!!!!"));
	assert_blob(&reader, made_up_id(2), BYTES("llo!!"));
	close_reader(&reader);
	free(entries);
}

static void test_another_copy_replaces_a_damaged_one(UNUSED void **state)
{
	struct crafted_entry entries[] = { blob(1, "hello"), delta(2, 1), delta(3, 2) };
	struct odb_reader reader = open_reader();

	entries[0].kind = 0;
	put_pack(entries, ARRAY_SIZE(entries));
	assert_fails(try_read(&reader, made_up_id(3)), VCS_ECORRUPT, "offset 12");
	put_loose_blob("objects", made_up_id(1), "hello");
	assert_blob(&reader, made_up_id(3), BYTES("llo!!"));
	assert_blob(&reader, made_up_id(1), BYTES("hello"));

	put_loose_file("objects", made_up_id(4), BYTES(""));
	assert_fails(try_read(&reader, made_up_id(4)), VCS_ECORRUPT, "empty");
	put_single(4, "packed");
	assert_blob(&reader, made_up_id(4), BYTES("packed"));
	close_reader(&reader);
}

static int count_damage(void *count, UNUSED const struct vcs_error *damage,
			UNUSED struct vcs_error *err)
{
	++*(int *)count;
	return 0;
}

static void test_a_damaged_pack_is_no_clean_miss(UNUSED void **state)
{
	struct path stem = put_single(1, "lost");
	struct oid_prefix prefix = { made_up_id(1), 4 };
	struct odb_reader reader = open_reader();
	struct oid_list matches = { 0 };
	struct odb_pack *packs;
	int damaged = 0;
	size_t count;

	put_single(2, "kept");
	assert_ok(truncate(with_extension(&stem, "pack").text, 40));
	assert_blob(&reader, made_up_id(2), BYTES("kept"));
	assert_fails(try_read(&reader, prefix.id), VCS_ECORRUPT, stem.text);
	assert_fails(odb_exists(reader.odb, &prefix.id, ERR), VCS_ECORRUPT, stem.text);
	assert_fails(odb_find_prefix(&matches, reader.odb, &prefix, 2, ERR), VCS_ECORRUPT,
		     stem.text);
	assert_fails(odb_list_packs(&packs, &count, reader.odb, NULL, NULL, ERR), VCS_ECORRUPT,
		     stem.text);
	assert_ok(odb_list_packs(&packs, &count, reader.odb, count_damage, &damaged, ERR));
	assert_int_equal(count, 1);
	assert_int_equal(damaged, 1);
	free(packs);

	assert_ok(unlink(with_extension(&stem, "pack").text));
	assert_ok(symlink("nowhere", with_extension(&stem, "pack").text));
	assert_fails(try_read(&reader, prefix.id), VCS_EIO, stem.text);
	close_reader(&reader);
}

static void test_halves_of_packs_are_passed_over(UNUSED void **state)
{
	struct path no_pack = put_single(1, "a"), no_index = put_single(2, "b");
	struct path promised = put_single(3, "c");
	struct odb_reader reader = open_reader();
	struct string_list unindexed = { 0 };
	struct odb_pack *packs;
	size_t count;

	assert_ok(unlink(with_extension(&no_pack, "pack").text));
	assert_ok(unlink(with_extension(&no_index, "idx").text));
	put_file(with_extension(&promised, "promisor").text, "");
	assert_int_equal(try_read(&reader, made_up_id(1)), VCS_ENOTFOUND);
	assert_ok(odb_list_packs(&packs, &count, reader.odb, NULL, NULL, ERR));
	assert_int_equal(count, 1);
	assert_true(packs[0].promisor);
	assert_ok(odb_list_unindexed_packs(&unindexed, reader.odb, 0, ERR));
	assert_int_equal(unindexed.count, 1);
	assert_string_equal(unindexed.items[0], with_extension(&no_index, "pack").text);
	free(packs);
	string_list_release(&unindexed);
	close_reader(&reader);
}

static void test_a_prefix_finds_each_id_once(UNUSED void **state)
{
	struct crafted_entry entries[] = { blob(0x010201, "a"), blob(0x020201, "b"),
					   blob(0x0301, "c") };
	struct oid_prefix prefix = { made_up_id(0x0201), 4 };
	struct odb_reader reader = open_reader();
	struct oid_list matches = { 0 };

	put_pack(entries, ARRAY_SIZE(entries));
	put_loose_blob("objects", made_up_id(0x010201), "a");
	put_loose_blob("objects", made_up_id(0x030201), "d");
	assert_ok(odb_find_prefix(&matches, reader.odb, &prefix, 10, ERR));
	assert_int_equal(matches.count, 3);
	assert_ok(odb_find_prefix(&matches, reader.odb, &prefix, 2, ERR));
	assert_int_equal(matches.count, 3 + 2);
	free(matches.ids);
	close_reader(&reader);
}

static void test_many_packs_need_few_descriptors(UNUSED void **state)
{
	struct odb_reader reader = open_reader();
	struct rlimit usual;
	struct path text;

	assert_ok(getrlimit(RLIMIT_NOFILE, &usual));
	assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 16, usual.rlim_max }));
	for (uint32_t i = 0; i < 2000; i++) {
		assert_ok(path_format(&text, ERR, "%u", i));
		put_single(i, text.text);
	}
	for (uint32_t i = 0; i < 2000; i += 50) {
		assert_ok(path_format(&text, ERR, "%u", i));
		assert_blob(&reader, made_up_id(i), span_of_string(text.text));
	}
	assert_ok(setrlimit(RLIMIT_NOFILE, &usual));
	close_reader(&reader);
}

struct repacking {
	struct odb *odb;
	struct path stem;
};

/* The first task keeps moving object 0 to a new pack; the others keep reading it. */
static int repack_or_read(void *context, UNUSED unsigned worker, size_t task, struct vcs_error *err)
{
	struct repacking *repacking = context;
	struct vcs_oid id = made_up_id(0), absent = made_up_id(2);
	int rc = 0;

	for (uint32_t round = 0; !rc && round < 100; round++) {
		struct crafted_entry entries[] = { blob(0, "kept"), blob(1, "") };
		struct path old;

		if (task) {
			rc = odb_exists(repacking->odb, &absent, err);
			rc = rc == VCS_ENOTFOUND ? odb_exists(repacking->odb, &id, err) :
						   VCS_EEXISTS;
			continue;
		}
		old = repacking->stem;
		entries[1].data = span_of(&round, sizeof(round));
		repacking->stem = put_pack(entries, 2);
		rc = unlink(with_extension(&old, "pack").text) |
		     unlink(with_extension(&old, "idx").text);
	}
	return rc;
}

static void test_threads_read_while_packs_are_replaced(UNUSED void **state)
{
	struct odb_reader reader = open_reader();
	struct repacking repacking = { reader.odb, put_single(0, "kept") };
	struct vcs_error err;

	assert_ok(parallel_for(3, 3, repack_or_read, &repacking, &err));
	assert_blob(&reader, made_up_id(0), BYTES("kept"));
	close_reader(&reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(test_an_empty_store_has_only_the_empty_tree),
		scratch_test(test_bad_entries_are_refused),
		scratch_test(test_chains_are_followed_up_to_the_limit),
		scratch_test(test_another_copy_replaces_a_damaged_one),
		scratch_test(test_a_damaged_pack_is_no_clean_miss),
		scratch_test(test_halves_of_packs_are_passed_over),
		scratch_test(test_a_prefix_finds_each_id_once),
		scratch_test(test_many_packs_need_few_descriptors),
		scratch_test(test_threads_read_while_packs_are_replaced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
