#include "t/unit/map/support.h"

#include <stdio.h>
#include <unistd.h>

struct map_builder new_builder(void)
{
	return (struct map_builder){ .batch = { .own_hash = hash_sha256(),
						.other_hash = hash_sha1() } };
}

struct map_pair numbered_pair(uint32_t number, uint8_t flags)
{
	struct map_pair pair = { .flags = flags };
	uint8_t seed[sizeof(number)];

	store_be32(seed, number);
	hash_buffer(pair.own.bytes, hash_sha256(), seed, sizeof(seed));
	hash_buffer(pair.other.bytes, hash_sha1(), seed, sizeof(seed));
	return pair;
}

int write_pair(struct map_pair pair, const char *original, struct vcs_error *err)
{
	struct map_builder builder = new_builder();
	struct span bytes = span_of_string(original ? original : "");
	int rc = map_builder_add(&builder, &pair, original ? &bytes : NULL, err);

	if (!rc)
		rc = map_write(".", NULL, &builder.batch, 1, err);
	map_builder_release(&builder);
	return rc;
}

int write_numbered(uint32_t first, uint32_t count)
{
	struct map_builder builder = new_builder();
	int rc = 0;

	for (uint32_t i = 0; !rc && i < count; i++) {
		struct map_pair pair = numbered_pair(first + i, 0);

		rc = map_builder_add(&builder, &pair, NULL, NULL);
	}
	if (!rc)
		rc = map_write(".", NULL, &builder.batch, 2, NULL);
	map_builder_release(&builder);
	return rc;
}

const struct map_table *open_table(struct map_set **set)
{
	assert_ok(map_set_open(set, ".", hash_sha256(), NULL));
	assert_non_null(map_set_find(*set, hash_sha1()));
	return map_set_find(*set, hash_sha1());
}

size_t count_files(void)
{
	struct string_list names = { 0 };
	size_t count;

	assert_ok(dir_list_optional(&names, TABLE_DIR, NULL));
	count = names.count;
	string_list_release(&names);
	return count;
}

struct path first_file(void)
{
	struct string_list names = { 0 };
	struct path path;

	assert_ok(dir_list(&names, TABLE_DIR, NULL));
	assert_ok(path_join(&path, TABLE_DIR, names.items[0], NULL));
	string_list_release(&names);
	return path;
}

void overwrite(const char *path, struct span contents)
{
	FILE *file;

	unlink(path);
	file = fopen(path, "w");
	assert_non_null(file);
	assert_int_equal(fwrite(contents.data, 1, contents.size, file), contents.size);
	assert_ok(fclose(file));
}

void assert_pair(const struct map_pair *actual, struct map_pair expected)
{
	assert_memory_equal(actual, &expected, sizeof(expected));
}

void assert_table_has(const struct map_table *table, struct map_pair expected)
{
	struct map_pair found;

	assert_true(map_table_find(&found, table, MAP_OWN, &expected.own));
	assert_pair(&found, expected);
	assert_true(map_table_find(&found, table, MAP_OTHER, &expected.other));
	assert_pair(&found, expected);
}

void assert_mentions(const struct vcs_error *err, const char *words)
{
	if (!strstr(err->message, words))
		fail_msg("\"%s\" lacks \"%s\"", err->message, words);
}
