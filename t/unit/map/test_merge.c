/* Merging, alone and beside other writers and readers. */

#include <utime.h>

#include "lib/parallel.h"
#include "t/unit/map/support.h"

#define WRITERS 4
#define READERS 2
#define ROUNDS 20
#define BATCH 30

static void assert_holds_first(uint32_t count)
{
	struct map_set *set;
	const struct map_table *table = open_table(&set);

	assert_ok(map_table_check(table, NULL));
	for (uint32_t i = 0; i < count; i++)
		assert_table_has(table, numbered_pair(i, 0));
	map_set_free(set);
}

static void merges_small_files_and_spares_large_ones(void **state UNUSED)
{
	const uint32_t bulk = 5000;
	struct path large;

	assert_ok(write_numbered(0, bulk));
	large = first_file();
	for (uint32_t i = 0; i < 40; i++) {
		assert_ok(write_numbered(bulk + 10 * i, 10));
		assert_in_range(count_files(), 2, 5);
	}
	assert_true(path_exists(large.text));
	assert_holds_first(bulk + 400);
	assert_ok(map_merge_all(".", NULL, hash_sha256(), NULL));
	assert_int_equal(count_files(), 1);
	assert_holds_first(bulk + 400);
}

static void keeps_an_input_that_is_the_result(void **state UNUSED)
{
	struct path whole;

	assert_ok(write_numbered(0, 10));
	whole = first_file();
	assert_ok(write_numbered(0, 0));
	assert_ok(write_numbered(3, 2));
	assert_ok(map_merge_all(".", NULL, hash_sha256(), NULL));
	assert_int_equal(count_files(), 1);
	assert_true(path_exists(whole.text));
}

static void never_merges_damage(void **state UNUSED)
{
	struct buffer bytes = { 0 };
	struct vcs_error err;
	struct path path;

	assert_ok(write_numbered(0, 1));
	path = first_file();
	assert_ok(file_read(&bytes, path.text, NULL));
	bytes.data[2148 + 5] ^= 1;
	overwrite(path.text, buffer_span(&bytes));
	for (uint32_t i = 1; i < 6; i++)
		assert_ok(write_numbered(i, 1));
	assert_int_equal(map_merge_all(".", NULL, hash_sha256(), &err), VCS_ECORRUPT);
	assert_mentions(&err, path.text);
	assert_file_holds(path.text, bytes.data, bytes.size);
	buffer_release(&bytes);
}

static void clears_only_old_leftovers(void **state UNUSED)
{
	const struct utimbuf long_ago = { 1000, 1000 };

	assert_ok(write_numbered(0, 1));
	assert_ok(utime(first_file().text, &long_ago));
	put_file(TABLE_DIR "/tmp-old", "half");
	put_file(TABLE_DIR "/tmp-new", "half");
	assert_ok(utime(TABLE_DIR "/tmp-old", &long_ago));
	assert_ok(write_numbered(1, 1));
	assert_false(path_exists(TABLE_DIR "/tmp-old"));
	assert_true(path_exists(TABLE_DIR "/tmp-new"));
	assert_holds_first(2);
}

struct race {
	atomic_uint rounds_done[WRITERS];
	atomic_uint writers_done;
};

static uint32_t first_of(size_t writer, uint32_t round)
{
	return ((uint32_t)writer * ROUNDS + round) * BATCH;
}

static int keep_writing(struct race *race, size_t writer, struct vcs_error *err)
{
	int rc = 0;

	for (uint32_t round = 0; !rc && round < ROUNDS; round++) {
		rc = write_numbered(first_of(writer, round), BATCH);
		race->rounds_done[writer] += !rc;
		if (!rc && !writer)
			rc = map_merge_all(".", NULL, hash_sha256(), err);
	}
	race->writers_done++;
	return rc;
}

/* What was written before a reader started must be there, whatever has been merged since. */
static int read_once(struct race *race, struct vcs_error *err)
{
	uint32_t done[WRITERS];
	struct map_set *set;
	int rc;

	for (size_t writer = 0; writer < WRITERS; writer++)
		done[writer] = race->rounds_done[writer];
	rc = map_set_open(&set, ".", hash_sha256(), err);
	for (size_t writer = 0; writer < WRITERS; writer++) {
		for (uint32_t round = 0; !rc && round < done[writer]; round++) {
			struct map_pair pair = numbered_pair(first_of(writer, round), 0);

			if (!map_set_at(set, 0) ||
			    !map_table_find(&pair, map_set_at(set, 0), MAP_OTHER, &pair.other))
				rc = error_set(err, VCS_ENOTFOUND, "a reader missed a pair");
		}
	}
	map_set_free(set);
	return rc;
}

static int take_part(void *context, unsigned worker UNUSED, size_t index, struct vcs_error *err)
{
	struct race *race = context;
	int rc = 0;

	if (index < WRITERS)
		return keep_writing(race, index, err);
	while (!rc && race->writers_done < WRITERS)
		rc = read_once(race, err);
	return rc;
}

static void loses_nothing_among_writers_and_readers(void **state UNUSED)
{
	struct vcs_error err = { 0 };
	struct race race = { 0 };

	if (parallel_for(WRITERS + READERS, WRITERS + READERS, take_part, &race, &err))
		fail_msg("%s", err.message);
	assert_holds_first(WRITERS * ROUNDS * BATCH);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(merges_small_files_and_spares_large_ones),
		scratch_test(keeps_an_input_that_is_the_result),
		scratch_test(never_merges_damage),
		scratch_test(clears_only_old_leftovers),
		scratch_test(loses_nothing_among_writers_and_readers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
