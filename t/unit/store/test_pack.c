#include <unistd.h>

#include "objects/pack/pack_index.h"
#include "objects/pack/pack_writer.h"
#include "objects/pack/varint.h"
#include "t/unit/store/support.h"

/* The blobs `seq 20`, `seq 40` and `seq 30` as git 2.39 packs them, with each kind of delta. */
static const char offset_pack[] =
	"5041434b0000000200000003bf06789c0dccc101c0300803b1ff4d836d42c2fe8bb51a40c284e6305c1e8b0a"
	"091905353a68d0450f2d2e2c6c1cdcf8e0c1173fbca488c85f86343964c8258f2c5d7c63ca0fd56447789ccb"
	"379e600c0003ac01666455789ccb0f9c100800042401a25f4fadb92b31d541b203e91783a76d22eaf83582";
static const char ref_pack[] =
	"5041434b0000000200000003bf06789c0dccc101c0300803b1ff4d836d42c2fe8bb51a40c284e6305c1e8b0a"
	"091905353a68d0450f2d2e2c6c1cdcf8e0c1173fbca488c85f86343964c8258f2c5d7c63ca0fd5741c99002b"
	"20b3c0e11a95c8423601a38fff9b3675789ccb379e600c0003ac0166741c99002b20b3c0e11a95c8423601a3"
	"8fff9b3675789ccb0f9c100800042401a25d839fa10209cd2e3e246ac5763059fbcc572fb8";
/* Git's indexes, from the fan-out on. `--index-version=2,12` gave 64-bit offsets. */
static const char offset_index_v2[] =
	"0ff3bbb9c8bba2291654cd64067fa417ff54c5081c99002b20b3c0e11a95c8423601a38fff9b3675e8823e17"
	"66638e70fd9e260913a383f8fe68a2370613f649d40901a69c85667a800000000000000c8000000100000000"
	"0000005300000000000000615f4fadb92b31d541b203e91783a76d22eaf8358287473582c3b7e4600a633052"
	"cb04c4f7a4cb0583";
static const char ref_index_v1[] =
	"000000530ff3bbb9c8bba2291654cd64067fa417ff54c5080000000c1c99002b20b3c0e11a95c8423601a38f"
	"ff9b367500000074e8823e1766638e70fd9e260913a383f8fe68a2375d839fa10209cd2e3e246ac5763059fb"
	"cc572fb8a3818f70423f09fc8ab0390d10b1bb196db1a9a5";
static const char offset_index_plain[] =
	"0ff3bbb9c8bba2291654cd64067fa417ff54c5081c99002b20b3c0e11a95c8423601a38fff9b3675e8823e17"
	"66638e70fd9e260913a383f8fe68a2370613f649d40901a69c85667a000000530000000c000000615f4fadb9"
	"2b31d541b203e91783a76d22eaf835820540cc84e1ba7862660a870b1a7275e73084eb89";

static const struct {
	const char *id;
	unsigned last;
} blobs[] = {
	{ "1c99002b20b3c0e11a95c8423601a38fff9b3675", 40 },
	{ "0ff3bbb9c8bba2291654cd64067fa417ff54c508", 20 },
	{ "e8823e1766638e70fd9e260913a383f8fe68a237", 30 },
};

#define PACK "objects/pack/p.pack"
#define INDEX "objects/pack/p.idx"

struct pair {
	struct buffer pack;
	struct buffer index;
};

static struct pair put_pair(const char *pack, int version, const char *index)
{
	struct pair pair = { 0 };

	append_hex(&pair.pack, pack);
	if (version == 2)
		append_hex(&pair.index, "ff744f6300000002");
	for (unsigned byte = 0; byte < 256; byte++)
		store_be32(buffer_extend(&pair.index, 4),
			   (byte >= 0x0f) + (byte >= 0x1c) + (byte >= 0xe8));
	append_hex(&pair.index, index);
	put_bytes(PACK, buffer_span(&pair.pack));
	put_bytes(INDEX, buffer_span(&pair.index));
	return pair;
}

static void pair_release(struct pair *pair)
{
	buffer_release(&pair->pack);
	buffer_release(&pair->index);
}

static int verify(void)
{
	struct pack pack;
	int rc = pack_open(&pack, INDEX, hash_sha1(), ERR);

	if (!rc)
		rc = pack_verify_index(&pack, ERR);
	if (!rc)
		rc = pack_verify_data(&pack, ERR);
	pack_release(&pack);
	return rc;
}

static void assert_reads(struct pair pair)
{
	struct odb_reader reader = open_reader();
	struct buffer body = { 0 };

	assert_ok(verify());
	for (size_t i = ARRAY_SIZE(blobs); i--; buffer_release(&body)) {
		append_seq(&body, blobs[i].last);
		assert_blob(&reader, id_from_hex(blobs[i].id), buffer_span(&body));
	}
	close_reader(&reader);
	pair_release(&pair);
}

static void test_reads_packs_that_git_wrote(UNUSED void **state)
{
	assert_reads(put_pair(offset_pack, 2, offset_index_v2));
	assert_reads(put_pair(ref_pack, 1, ref_index_v1));
}

/* Reading may fail or not, but it must stay within the files, and verifying must fail. */
static void assert_damage_is_seen(const char *path, struct span contents)
{
	struct odb_reader reader = open_reader();

	put_bytes(path, contents);
	assert_int_not_equal(verify(), 0);
	assert_error_says("objects/pack/p.");
	for (size_t i = 0; i < ARRAY_SIZE(blobs); i++)
		if (try_read(&reader, id_from_hex(blobs[i].id)))
			assert_error_says(blobs[i].id);
	close_reader(&reader);
}

static void damage_throughout(const char *path, struct buffer *file)
{
	for (size_t at = 0; at<file->size; at += at> 200 && at < 1000 ? 37 : 1) {
		assert_damage_is_seen(path, span_of(file->data, at));
		file->data[at] ^= 1 << at % 8;
		assert_damage_is_seen(path, buffer_span(file));
		file->data[at] ^= 1 << at % 8;
	}
	put_bytes(path, buffer_span(file));
}

static void test_cut_or_flipped_files_are_noticed(UNUSED void **state)
{
	for (int version = 1; version <= 2; version++) {
		struct pair pair = version == 1 ? put_pair(ref_pack, 1, ref_index_v1) :
						  put_pair(offset_pack, 2, offset_index_v2);

		damage_throughout(PACK, &pair.pack);
		damage_throughout(INDEX, &pair.index);
		pair_release(&pair);
	}
}

static void assert_writes_like_git(uint32_t stated_count)
{
	struct pair git = put_pair(offset_pack, 2, offset_index_plain);
	struct vcs_oid ids[3], checksum;
	struct pack_writer writer = { 0 };
	struct path stem;

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		ids[i] = id_from_hex(blobs[i].id);
	assert_ok(pack_writer_open(&writer, "out", hash_sha1(), stated_count, ERR));
	assert_ok(pack_writer_begin_object(&writer, VCS_OBJECT_BLOB, 111, ERR));
	assert_ok(pack_writer_append(&writer, span_of(git.pack.data + 14, 30), ERR));
	assert_ok(pack_writer_append(&writer, span_of(git.pack.data + 44, 39), ERR));
	for (size_t offset = 85; offset <= 99; offset += 14) {
		assert_ok(pack_writer_begin_delta(&writer, 0, 4, ERR));
		assert_ok(pack_writer_append(&writer, span_of(git.pack.data + offset, 12), ERR));
	}
	assert_ok(
		pack_writer_finish(&checksum, &writer, &(struct oid_view){ ids, NULL, 3 }, 1, ERR));
	pack_writer_release(&writer);
	assert_ok(path_format(&stem, ERR, "out/pack-%s", oid_hex(&checksum, hash_sha1()).text));
	assert_file_holds(with_extension(&stem, "pack").text, git.pack.data, git.pack.size);
	assert_file_holds(with_extension(&stem, "idx").text, git.index.data, git.index.size);
	assert_ok(path_remove_tree("out", ERR));
	pair_release(&git);
}

static void test_writes_the_bytes_that_git_does(UNUSED void **state)
{
	assert_writes_like_git(3);
	assert_writes_like_git(4);
	assert_writes_like_git(PACK_COUNT_UNKNOWN);
}

static void test_an_unfinished_pack_leaves_nothing(UNUSED void **state)
{
	struct pack_writer writer = { 0 };

	assert_ok(pack_writer_open(&writer, "out", hash_sha1(), 1, ERR));
	assert_int_equal(pack_writer_begin_delta(&writer, 0, 4, ERR), VCS_EINVALID);
	assert_int_equal(
		pack_writer_finish(NULL, &writer, &(struct oid_view){ .count = 1 }, 1, ERR),
		VCS_EINVALID);
	pack_writer_release(&writer);
	assert_ok(rmdir("out"));
}

static void test_offsets_past_two_gibibytes_take_64_bits(UNUSED void **state)
{
	const struct vcs_oid ids[] = { made_up_id(3), made_up_id(2), made_up_id(1) };
	const uint64_t offsets[] = { 0x123456789a, 0x7fffffff, 0x80000000 };
	struct pack_contents contents = {
		.hash = hash_sha1(),
		.ids = &(struct oid_view){ ids, NULL, 3 },
		.offsets = offsets,
		.crcs = (const uint32_t[3]){ 0 },
	};
	struct buffer index = { 0 }, expected = { 0 };
	size_t start = 8 + 1024 + 3 * (20 + 4);
	struct newfile file = { 0 };

	assert_ok(newfile_create(&file, ".", "tmp", 0444, ERR));
	assert_ok(pack_index_write(&file, &contents, 1, ERR));
	assert_ok(newfile_commit(&file, "p.idx", ERR));
	assert_ok(file_read(&index, "p.idx", ERR));
	append_hex(&expected, "800000007fffffff80000001"
			      "0000000080000000000000123456789a");
	assert_same(span_of(index.data + start, index.size - start - 40), buffer_span(&expected));
	newfile_release(&file);
	buffer_release(&index);
	buffer_release(&expected);
}

static void test_distances_have_the_documented_bytes(UNUSED void **state)
{
	const struct {
		uint64_t value;
		struct span bytes;
	} cases[] = {
		{ 127, BYTES("\x7f") },
		{ 128, BYTES("\x80\x00") },
		{ 16511, BYTES("\xff\x7f") },
		{ 16512, BYTES("\x80\x80\x00") },
	};
	struct span in = BYTES("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x7f");
	uint8_t bytes[VARINT_MAX_SIZE];
	uint64_t value = 0;

	assert_false(cursor_take_offset_varint(&value, &in));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		in = span_of(bytes, put_offset_varint(bytes, cases[i].value));
		assert_same(in, cases[i].bytes);
		assert_true(cursor_take_offset_varint(&value, &in));
		assert_int_equal(value, cases[i].value);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(test_reads_packs_that_git_wrote),
		scratch_test(test_cut_or_flipped_files_are_noticed),
		scratch_test(test_writes_the_bytes_that_git_does),
		scratch_test(test_an_unfinished_pack_leaves_nothing),
		scratch_test(test_offsets_past_two_gibibytes_take_64_bits),
		scratch_test(test_distances_have_the_documented_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
