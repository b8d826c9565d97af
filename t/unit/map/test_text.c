/* Tables as text. */

#include "objects/map/text.h"
#include "t/unit/map/support.h"

/* The blob "hello\n". */
#define SHA1 "ce013625030ba8dba906f756967f9e9ca394464a"
#define SHA1_UPPER "CE013625030BA8DBA906F756967F9E9CA394464A"
#define SHA256 "2cf8d83d9ee29543b34a87727421fdecb7e3f3a183d337639025de576db9ebb4"
#define BLAKE "70db830982e4759d236ea53d04143bc41b88d118986086d2fbd189f5ef5b9b4d"
#define ZERO24 "000000000000000000000000"
#define ZERO40 ZERO24 "0000000000000000"
#define PADDED "ffffffffffffffffffffffffffffffffffffffff"

#define HEAD "# vcs-map 1 sha1 sha256"
#define BLAKE_HEAD "# vcs-map 1 blake2b sha256\n"
#define PAIR SHA1 " " SHA256

static int collect(void *builder, const struct map_pair *pair, struct vcs_error *err)
{
	return map_builder_add(builder, pair, NULL, err);
}

static int append(void *buffer, struct span chunk, struct vcs_error *err)
{
	buffer_append_span(buffer, chunk);
	return buffer_check(buffer, err);
}

static void assert_gives(struct span text, const char *other_name, const char *other_id)
{
	const struct vcs_hash *other = hash_by_name(other_name);
	struct map_builder builder = new_builder();
	struct vcs_error err;

	overwrite("ids", text);
	if (map_text_read("ids", hash_sha256(), other, collect, &builder, &err))
		fail_msg("%s in: %.*s", err.message, SPAN_ARG(text));
	assert_int_equal(builder.batch.count, 1);
	assert_string_equal(oid_hex(builder.batch.own, hash_sha256()).text, SHA256);
	assert_string_equal(oid_hex(builder.batch.other, other).text, other_id);
	assert_int_equal(builder.batch.flags[0], MAP_ABSENT);
	map_builder_release(&builder);
}

static void reads_files_as_people_save_them(void **state UNUSED)
{
	static const char *const texts[] = {
		HEAD "\n" PAIR "\n",
		PAIR,
		SHA256 " " SHA1,
		HEAD "\n" SHA256 " " SHA1,
		"# vcs-map 1 SHA-256 SHA-1\n" SHA256 " " SHA1,
		"\xef\xbb\xbf" HEAD "\r\n" PAIR "\r\n",
		HEAD "\r" PAIR "\r",
		"\n# vcs-map of the old server\n \t\n" PAIR " # hello\n\n#" PAIR,
		"  " SHA1_UPPER "\t" SHA256 "\t\n",
		"\"" HEAD "\",,\nold,new,pad\n\"" SHA1 "\",\"" SHA256 "\",\"\"\n,,\n",
		"Old ids\nSHA-1;SHA-256\n'" SHA1 "';'" SHA256 "'",
		"| old | new |\n|---|---|\n| " SHA1 " | " SHA256 " |\n",
		SHA1 "\xc2\xa0" SHA256,
		HEAD "\n\xef\xbb\xbf" HEAD "\n" PAIR,
		ZERO40 " " ZERO40 ZERO24 "\n" PAIR,
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_gives(span_of_string(texts[i]), "sha1", SHA1);
}

static void reads_utf16(void **state UNUSED)
{
	for (int form = 0; form < 4; form++) {
		bool big_endian = form & 1, marked = form & 2;
		struct buffer text = { 0 };

		if (marked)
			buffer_append_string(&text, big_endian ? "\xfe\xff" : "\xff\xfe");
		for (const char *at = HEAD "\r\n" PAIR "\r\n"; *at; at++) {
			buffer_append_byte(&text, big_endian ? 0 : *at);
			buffer_append_byte(&text, big_endian ? *at : 0);
		}
		assert_gives(buffer_span(&text), "sha1", SHA1);
		buffer_release(&text);
	}
}

static void tells_equal_widths_apart(void **state UNUSED)
{
	static const char *const texts[] = {
		BLAKE_HEAD BLAKE " " SHA256,
		"# vcs-map 1 sha256 blake2b\n" SHA256 " " BLAKE,
		BLAKE_HEAD "old_id,new_id\n" BLAKE "," SHA256,
		BLAKE_HEAD "New id,Old id\n" SHA256 "," BLAKE,
		"sha256,blake2b\n" SHA256 "," BLAKE,
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_gives(span_of_string(texts[i]), "blake2b", BLAKE);
}

static void names_the_line_that_it_refuses(void **state UNUSED)
{
	static const struct {
		const char *other, *text, *message;
	} cases[] = {
		{ "sha1", PAIR "\r\n\r\n" SHA1, "line 3: expected a sha1 id of 40" },
		{ "sha1", "ce01362 2cf8d83\n" PAIR, "line 1: expected a sha1 id" },
		{ "sha1", "x" PAIR, "line 1: expected a sha1 id" },
		{ "sha1", SHA1 " " SHA1, "line 1: expected a sha1 id" },
		{ "sha1", PAIR "\nand so on", "line 2: expected a sha1 id" },
		{ "sha1", PAIR " " SHA1, "line 1: only \"pad\"" },
		{ "sha1", PAIR " pad pad", "line 1: only \"pad\"" },
		{ "sha1", ZERO40 " " SHA256, "line 1: the all-zero id" },
		{ "sha1", "\n<html>\nNot found\n", " holds no pairs" },
		{ "sha1", "", " holds no pairs" },
		{ "sha1", "one two three four five six " SHA256 "\n" PAIR, "line 1: expected" },
		{ "sha1", "# vcs-map 2 anything", "line 1: this is vcs-map version 2" },
		{ "sha1", "# vcs-map 1 sha1", "line 1: expected \"# vcs-map 1 OLDALG" },
		{ "sha1", "# vcs-map 1 sha1 crc", "line 1: the second algorithm" },
		{ "sha1", PAIR "\n" BLAKE_HEAD, "line 2: this map pairs blake2b with sha256" },
		{ "sha1", "sha1,blake2b\n" SHA1 "," BLAKE, "line 1: this map pairs sha1 with" },
		{ "blake2b", "old new\n" BLAKE " " SHA256, "line 2: blake2b and sha256 ids look" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct map_builder builder = new_builder();
		struct vcs_error err;

		put_file("ids", cases[i].text);
		assert_int_not_equal(map_text_read("./ids", hash_sha256(),
						   hash_by_name(cases[i].other), collect, &builder,
						   &err),
				     0);
		assert_mentions(&err, "./ids");
		assert_mentions(&err, cases[i].message);
		map_builder_release(&builder);
	}
}

static void tells_which_hashes_a_file_names(void **state UNUSED)
{
	struct map_text text = { 0 };

	put_file("ids", "\n# from the server\n" BLAKE_HEAD);
	assert_ok(map_text_load(&text, "ids", NULL));
	assert_ptr_equal(text.old_hash, hash_by_name("blake2b"));
	assert_ptr_equal(text.new_hash, hash_sha256());
	put_file("ids", PAIR);
	assert_ok(map_text_load(&text, "ids", NULL));
	assert_null(text.old_hash);
	map_text_release(&text);
}

static void import(const char *path)
{
	struct map_builder builder = new_builder();

	assert_ok(map_text_read(path, hash_sha256(), hash_sha1(), collect, &builder, NULL));
	assert_ok(map_write(".", NULL, &builder.batch, 1, NULL));
	map_builder_release(&builder);
}

static void export(struct buffer *out)
{
	struct map_set *set;

	assert_ok(map_text_write(open_table(&set), append, out, NULL));
	map_set_free(set);
}

static void writes_sorted_by_old_id(void **state UNUSED)
{
	struct buffer text = { 0 };

	put_file("ids", PADDED ZERO24 "," PADDED ",PAD\n" PAIR "\n" PAIR);
	import("ids");
	export(&text);
	assert_string_equal(buffer_string(&text),
			    HEAD "\n" PAIR "\n" PADDED " " PADDED ZERO24 " pad\n");
	buffer_release(&text);
}

static void reads_back_a_long_export(void **state UNUSED)
{
	const uint32_t count = 2000;
	const struct map_table *table;
	struct buffer text = { 0 };
	struct map_set *set;

	assert_ok(write_numbered(0, count));
	export(&text);
	assert_int_equal(text.size, strlen(HEAD "\n") + count * strlen(PAIR "\n"));
	overwrite("ids", buffer_span(&text));
	assert_ok(path_remove_tree("vcs", NULL));
	import("ids");
	table = open_table(&set);
	for (uint32_t i = 0; i < count; i++)
		assert_table_has(table, numbered_pair(i, MAP_ABSENT));
	map_set_free(set);
	buffer_release(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(reads_files_as_people_save_them),
		scratch_test(reads_utf16),
		scratch_test(tells_equal_widths_apart),
		scratch_test(names_the_line_that_it_refuses),
		scratch_test(tells_which_hashes_a_file_names),
		scratch_test(writes_sorted_by_old_id),
		scratch_test(reads_back_a_long_export),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
