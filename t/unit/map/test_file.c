/* One file, byte by byte as docs/formats.md has it. */

#include <fcntl.h>
#include <unistd.h>

#include "t/unit/map/support.h"

/* From Python's hashlib, over a file put together with its struct module. */
#define SAMPLE_CHECKSUM "6257d31aee7f35a173a354df4b83dde27a16d58b6f596b1d2de7e53113d00e97"
#define SAMPLE_PATH TABLE_DIR "/" SAMPLE_CHECKSUM ".map"
#define SAMPLE_SIZE 2383
#define SAMPLE_PAIRS 3

enum {
	OWN_IDS = 2148,
	OTHER_IDS = 2244,
	POSITIONS = 2304,
	FLAGS = 2316,
	ORIGINALS = 2319
};

static const uint8_t own_bytes[] = { 0x11, 0x22, 0xff };
static const uint8_t other_bytes[] = { 0xcc, 0xaa, 0xbb };
static const uint8_t flag_bytes[] = { 0, 3, 1 };
static const char *const originals[] = { "first", NULL, "2nd" };

static struct map_pair sample_pair(size_t position)
{
	struct map_pair pair = { .flags = flag_bytes[position] };

	memset(pair.own.bytes, own_bytes[position], 32);
	memset(pair.other.bytes, other_bytes[position], 20);
	return pair;
}

static void lay_out_sample(uint8_t file[SAMPLE_SIZE])
{
	static const char tail[] = "\0\0\0\1\0\0\0\2\0\0\0\0"
				   "\0\3\1"
				   "\0\0\0\0\0\0\0\0\0\0\0\5"
				   "\0\0\0\2\0\0\0\0\0\0\0\10"
				   "first2nd";

	memset(file, 0, SAMPLE_SIZE);
	memcpy(file, "VCSMAP\r\n\0\0\0\1sha256", 19);
	file[47] = 32;
	memcpy(file + 48, "sha1", 5);
	file[83] = 20;
	file[87] = SAMPLE_PAIRS;
	file[91] = 2;
	file[99] = 8;
	for (size_t i = 0; i < SAMPLE_PAIRS; i++) {
		for (size_t byte = 0; byte < 256; byte++) {
			file[100 + 4 * byte + 3] += own_bytes[i] <= byte;
			file[1124 + 4 * byte + 3] += other_bytes[i] <= byte;
		}
		memset(file + OWN_IDS + 32 * i, own_bytes[i], 32);
		memset(file + OTHER_IDS + 20 * i, other_bytes[i], 20);
	}
	memcpy(file + POSITIONS, tail, sizeof(tail));
	assert_true(hex_decode(file + SAMPLE_SIZE - 32, SAMPLE_CHECKSUM, 32));
}

static void plant(const uint8_t *file, size_t size)
{
	assert_ok(dir_create(TABLE_DIR, NULL));
	overwrite(SAMPLE_PATH, span_of(file, size));
}

static int ignore(void *context UNUSED, const struct map_pair *pair UNUSED,
		  struct vcs_error *err UNUSED)
{
	return 0;
}

/* Whatever the damage, these must stay within the file. */
static void use_every_lookup(const struct map_table *table)
{
	for (size_t i = 0; i < SAMPLE_PAIRS; i++) {
		struct map_pair pair = sample_pair(i), found[SAMPLE_PAIRS];
		struct span bytes;

		if (map_table_original(&bytes, table, &pair.own))
			assert_in_range(bytes.size, 0, strlen("first2nd"));
		for (int side = MAP_OWN; side <= MAP_OTHER; side++) {
			struct oid_prefix prefix = { *map_pair_id(&pair, side), 40 };
			int rc = map_table_each(table, side, ignore, NULL, NULL);

			assert_true(!rc || rc == VCS_ECONFLICT);
			map_table_find_prefix(found, SAMPLE_PAIRS, table, side, &prefix);
		}
	}
}

static int open_and_check(struct vcs_error *err)
{
	struct map_set *set;
	int rc = map_set_open(&set, ".", hash_sha256(), err);

	if (!rc) {
		use_every_lookup(map_set_at(set, 0));
		rc = map_table_check(map_set_at(set, 0), err);
	}
	map_set_free(set);
	return rc;
}

static void writes_the_specified_bytes(void **state UNUSED)
{
	static const size_t shuffled_with_repeats[] = { 2, 0, 1, 0, 2 };
	struct map_builder builder = new_builder();
	uint8_t expected[SAMPLE_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(shuffled_with_repeats); i++) {
		const char *original = originals[shuffled_with_repeats[i]];
		struct map_pair pair = sample_pair(shuffled_with_repeats[i]);
		struct span bytes = span_of_string(original ? original : "");

		assert_ok(map_builder_add(&builder, &pair, original ? &bytes : NULL, NULL));
	}
	assert_ok(map_write(".", NULL, &builder.batch, 1, NULL));
	map_builder_release(&builder);
	lay_out_sample(expected);
	assert_file_holds(SAMPLE_PATH, expected, SAMPLE_SIZE);
	assert_int_equal(count_files(), 1);
}

static void merges_to_the_specified_bytes(void **state UNUSED)
{
	uint8_t expected[SAMPLE_SIZE];

	for (size_t i = 0; i < SAMPLE_PAIRS; i++)
		assert_ok(write_pair(sample_pair(i), originals[i], NULL));
	assert_ok(map_merge_all(".", NULL, hash_sha256(), NULL));
	lay_out_sample(expected);
	assert_file_holds(SAMPLE_PATH, expected, SAMPLE_SIZE);
	assert_int_equal(count_files(), 1);
}

static void reads_the_specified_bytes(void **state UNUSED)
{
	uint8_t file[SAMPLE_SIZE];
	const struct map_table *table;
	struct map_set *set;

	lay_out_sample(file);
	plant(file, SAMPLE_SIZE);
	table = open_table(&set);
	assert_ok(map_table_check(table, NULL));
	for (size_t i = 0; i < SAMPLE_PAIRS; i++) {
		struct map_pair pair = sample_pair(i);
		struct span bytes = { 0 };

		assert_table_has(table, pair);
		assert_int_equal(map_table_original(&bytes, table, &pair.own), !!originals[i]);
		assert_true(span_is(bytes, originals[i] ? originals[i] : ""));
	}
	map_set_free(set);
}

static void detects_every_flipped_bit(void **state UNUSED)
{
	uint8_t file[SAMPLE_SIZE];
	int fd;

	lay_out_sample(file);
	plant(file, SAMPLE_SIZE);
	fd = open(SAMPLE_PATH, O_WRONLY);
	for (off_t at = 0; at < SAMPLE_SIZE; at++) {
		for (int bit = 0; bit < 8; bit++) {
			uint8_t flipped = file[at] ^ (uint8_t)(1 << bit);
			struct vcs_error err;

			assert_int_equal(pwrite(fd, &flipped, 1, at), 1);
			assert_int_not_equal(open_and_check(&err), 0);
			assert_mentions(&err, SAMPLE_PATH);
		}
		assert_int_equal(pwrite(fd, &file[at], 1, at), 1);
	}
	close(fd);
	assert_ok(open_and_check(NULL));
}

static void refuses_every_other_length(void **state UNUSED)
{
	uint8_t file[SAMPLE_SIZE + 1] = { 0 };
	struct map_set *set;

	lay_out_sample(file);
	plant(file, sizeof(file));
	for (off_t size = SAMPLE_SIZE + 1; size >= 0; size--) {
		assert_ok(truncate(SAMPLE_PATH, size));
		assert_int_equal(map_set_open(&set, ".", hash_sha256(), NULL),
				 size == SAMPLE_SIZE ? 0 : VCS_ECORRUPT);
		map_set_free(set);
	}
}

static void detects_faults_under_a_good_checksum(void **state UNUSED)
{
	static const struct {
		size_t at;
		uint8_t value;
		const char *cause;
	} faults[] = {
		{ OWN_IDS, 0x33, "ids are out of order" },
		{ OTHER_IDS, 0x01, "ids are out of order" },
		{ POSITIONS + 3, 2, "ids are out of order" },
		{ POSITIONS + 7, 3, "out of range" },
		{ FLAGS, 2, "out of range" },
		{ FLAGS, 5, "out of range" },
		{ ORIGINALS + 3, 2, "original bytes" },
		{ ORIGINALS + 11, 9, "original bytes" },
		{ ORIGINALS + 15, 3, "original bytes" },
		{ ORIGINALS + 23, 7, "original bytes" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		uint8_t file[SAMPLE_SIZE];
		struct vcs_error err;

		lay_out_sample(file);
		file[faults[i].at] = faults[i].value;
		hash_buffer(file + SAMPLE_SIZE - 32, hash_sha256(), file, SAMPLE_SIZE - 32);
		plant(file, SAMPLE_SIZE);
		assert_int_equal(open_and_check(&err), VCS_ECORRUPT);
		assert_mentions(&err, faults[i].cause);
	}
}

static void refuses_a_newer_version_by_name(void **state UNUSED)
{
	struct vcs_error err;

	plant((const uint8_t *)"VCSMAP\r\n\0\0\0\2", 12);
	assert_int_equal(open_and_check(&err), VCS_EUNSUPPORTED);
	assert_mentions(&err, SAMPLE_PATH " has format version 2");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(writes_the_specified_bytes),
		scratch_test(merges_to_the_specified_bytes),
		scratch_test(reads_the_specified_bytes),
		scratch_test(detects_every_flipped_bit),
		scratch_test(refuses_every_other_length),
		scratch_test(detects_faults_under_a_good_checksum),
		scratch_test(refuses_a_newer_version_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
