/* Writing batches, and looking pairs up across files. */

#include <sys/stat.h>
#include <unistd.h>

#include "t/unit/map/support.h"

#define MANY 20000

struct listing {
	enum map_side side;
	struct vcs_oid last;
	size_t count;
};

static int expect_rising(void *context, const struct map_pair *pair, struct vcs_error *err UNUSED)
{
	struct listing *listing = context;

	assert_true(oid_compare(&listing->last, map_pair_id(pair, listing->side)) < 0);
	listing->last = *map_pair_id(pair, listing->side);
	listing->count++;
	return 0;
}

static void assert_lists(const struct map_table *table, size_t count)
{
	for (int side = MAP_OWN; side <= MAP_OTHER; side++) {
		struct listing listing = { .side = side };

		assert_ok(map_table_each(table, side, expect_rising, &listing, NULL));
		assert_int_equal(listing.count, count);
	}
}

static void finds_each_pair_both_ways(void **state UNUSED)
{
	struct map_pair stranger = numbered_pair(MANY + 100, 0), found;
	const struct map_table *table;
	struct map_set *set;
	struct stat info;

	assert_ok(write_numbered(0, MANY));
	assert_ok(stat(first_file().text, &info));
	assert_in_range(info.st_size, 52 * MANY, 64 * MANY + 4096);
	assert_ok(write_numbered(MANY - 100, 200));
	table = open_table(&set);
	assert_ok(map_table_check(table, NULL));
	for (uint32_t i = 0; i < MANY + 100; i++)
		assert_table_has(table, numbered_pair(i, 0));
	assert_false(map_table_find(&found, table, MAP_OWN, &stranger.own));
	assert_false(map_table_find(&found, table, MAP_OTHER, &stranger.other));
	assert_lists(table, MANY + 100);
	map_set_free(set);
}

static size_t count_prefix(const struct map_table *table, enum map_side side, const char *digits,
			   size_t limit)
{
	struct map_pair found[8];
	struct oid_prefix prefix;

	assert_true(oid_prefix_parse(&prefix, span_of_string(digits)));
	return map_table_find_prefix(found, limit, table, side, &prefix);
}

static void finds_distinct_pairs_by_prefix(void **state UNUSED)
{
	const struct map_pair pairs[] = {
		{ { { 0xab, 0xcd, 0x10 } }, { { 0xff, 0xff, 0xff } }, 0 },
		{ { { 0xab, 0xcd, 0x1f } }, { { 0x12, 0x34 } }, 0 },
		{ { { 0xab, 0xcd, 0x20 } }, { { 0x12, 0x35 } }, 0 },
		{ { { 0xab, 0xcd, 0x20 } }, { { 0x12, 0x35 } }, MAP_ABSENT },
	};
	const struct map_table *table;
	struct map_set *set;

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		assert_ok(write_pair(pairs[i], NULL, NULL));
	table = open_table(&set);
	assert_int_equal(count_prefix(table, MAP_OWN, "abcd", 8), 3);
	assert_int_equal(count_prefix(table, MAP_OWN, "abcd", 2), 2);
	assert_int_equal(count_prefix(table, MAP_OWN, "abcd1", 8), 2);
	assert_int_equal(count_prefix(table, MAP_OWN, "abcd3", 8), 0);
	assert_int_equal(count_prefix(table, MAP_OTHER, "abcd", 8), 0);
	assert_int_equal(count_prefix(table, MAP_OTHER, "ffff", 8), 1);
	assert_int_equal(
		count_prefix(table, MAP_OTHER, "1234000000000000000000000000000000000000", 8), 1);
	assert_int_equal(
		count_prefix(table, MAP_OTHER, "12340000000000000000000000000000000000000", 8), 0);
	map_set_free(set);
}

static void computed_wins_over_absent(void **state UNUSED)
{
	assert_ok(write_pair(numbered_pair(0, MAP_ABSENT), "makes this the larger file", NULL));
	assert_ok(write_pair(numbered_pair(0, 0), NULL, NULL));
	assert_ok(write_pair(numbered_pair(1, MAP_ABSENT), NULL, NULL));
	assert_ok(write_pair(numbered_pair(1, MAP_ABSENT | MAP_PADDED), NULL, NULL));
	for (int round = 0; round < 2; round++) {
		struct map_set *set;
		const struct map_table *table = open_table(&set);

		assert_table_has(table, numbered_pair(0, 0));
		assert_table_has(table, numbered_pair(1, MAP_ABSENT | MAP_PADDED));
		assert_lists(table, 2);
		map_set_free(set);
		assert_ok(map_merge_all(".", NULL, hash_sha256(), NULL));
	}
}

static void stores_only_what_is_picked(void **state UNUSED)
{
	struct map_builder builder = new_builder();
	const struct span secret = span_of_string("secret");
	const struct map_table *table;
	struct map_batch batch;
	struct map_set *set;
	struct stat info;

	for (uint32_t i = 0; i < 4; i++) {
		struct map_pair pair = numbered_pair(i, i == 3 ? MAP_ABSENT : 0);

		assert_ok(map_builder_add(&builder, &pair, i ? NULL : &secret, NULL));
	}
	batch = builder.batch;
	batch.picks = (const uint32_t[]){ 3, 1 };
	batch.count = 2;
	assert_ok(map_write(".", NULL, &batch, 1, NULL));
	map_builder_release(&builder);
	table = open_table(&set);
	assert_table_has(table, numbered_pair(1, 0));
	assert_table_has(table, numbered_pair(3, MAP_ABSENT));
	assert_ok(stat(first_file().text, &info));
	assert_int_equal(info.st_size, 2148 + 2 * 57 + 32);
	map_set_free(set);
}

static void assert_conflict(int rc, const struct vcs_error *err, enum map_side split)
{
	assert_int_equal(rc, VCS_ECONFLICT);
	for (uint32_t i = 0; i < 2; i++) {
		struct map_pair pair = numbered_pair(i, 0);

		assert_mentions(err, oid_hex(map_pair_id(&pair, split),
					     split == MAP_OWN ? hash_sha256() : hash_sha1())
					     .text);
	}
}

static void refuses_contradictions(void **state UNUSED)
{
	struct map_pair first = numbered_pair(0, 0), second = numbered_pair(1, 0);
	const struct map_pair rivals[] = {
		[MAP_OWN] = { second.own, first.other, 0 },
		[MAP_OTHER] = { first.own, second.other, 0 },
	};
	struct vcs_error err;

	for (int split = MAP_OWN; split <= MAP_OTHER; split++) {
		struct map_builder builder = new_builder();

		assert_ok(map_builder_add(&builder, &first, NULL, NULL));
		assert_ok(map_builder_add(&builder, &rivals[split], NULL, NULL));
		assert_conflict(map_write(".", NULL, &builder.batch, 1, &err), &err, split);
		map_builder_release(&builder);
	}
	assert_int_equal(count_files(), 0);
	assert_ok(write_pair(first, NULL, NULL));
	for (int split = MAP_OWN; split <= MAP_OTHER; split++)
		assert_conflict(write_pair(rivals[split], NULL, &err), &err, split);
	assert_int_equal(count_files(), 1);
}

static void reports_files_that_contradict_each_other(void **state UNUSED)
{
	struct map_pair rival = { numbered_pair(1, 0).own, numbered_pair(0, 0).other, 0 };
	struct vcs_error err;
	struct map_set *set;

	assert_ok(write_pair(rival, NULL, NULL));
	assert_ok(file_rename(first_file().text, "aside", NULL));
	assert_ok(write_numbered(0, 1));
	assert_ok(file_rename("aside", TABLE_DIR "/rival.map", NULL));
	assert_conflict(map_table_check(open_table(&set), &err), &err, MAP_OWN);
	map_set_free(set);
	assert_conflict(map_merge_all(".", NULL, hash_sha256(), &err), &err, MAP_OWN);
	assert_int_equal(count_files(), 2);
}

static void tells_an_empty_table_from_none(void **state UNUSED)
{
	struct map_set *set;

	assert_ok(dir_create(TABLE_DIR, NULL));
	put_file(TABLE_DIR "/tmp-1", "half");
	put_file(TABLE_DIR "/._x.map", "litter");
	put_file("vcs/map/README", "litter");
	assert_ok(map_set_open(&set, ".", hash_sha256(), NULL));
	assert_null(map_set_at(set, 0));
	map_set_free(set);
	assert_ok(write_numbered(0, 0));
	assert_lists(open_table(&set), 0);
	assert_int_equal(count_prefix(map_set_at(set, 0), MAP_OTHER, "0000", 8), 0);
	map_set_free(set);
}

static void refuses_tables_that_it_cannot_use(void **state UNUSED)
{
	struct vcs_error err;
	struct map_set *set;

	assert_ok(write_numbered(0, 1));
	assert_int_equal(map_set_open(&set, ".", hash_by_name("blake2b"), &err), VCS_ECORRUPT);
	assert_mentions(&err, "not for this repository's hash");
	assert_ok(symlink("nowhere", TABLE_DIR "/link.map"));
	assert_int_equal(map_set_open(&set, ".", hash_sha256(), &err), VCS_ECORRUPT);
	assert_mentions(&err, "link.map");
	assert_ok(dir_create("vcs/map/future", NULL));
	assert_int_equal(map_set_open(&set, ".", hash_sha256(), &err), VCS_EUNSUPPORTED);
	assert_mentions(&err, "vcs/map/future");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(finds_each_pair_both_ways),
		scratch_test(finds_distinct_pairs_by_prefix),
		scratch_test(computed_wins_over_absent),
		scratch_test(stores_only_what_is_picked),
		scratch_test(refuses_contradictions),
		scratch_test(reports_files_that_contradict_each_other),
		scratch_test(tells_an_empty_table_from_none),
		scratch_test(refuses_tables_that_it_cannot_use),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
