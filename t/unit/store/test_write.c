#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "objects/store/odb_write.h"
#include "t/unit/store/support.h"

#define HELLO_ID "ce013625030ba8dba906f756967f9e9ca394464a"
#define HELLO_PATH "objects/ce/013625030ba8dba906f756967f9e9ca394464a"

static struct odb_writer open_writer(const char *hash)
{
	struct odb_writer writer = { 0 };

	assert_ok(odb_open(&writer.odb, "objects", hash_by_name(hash), ERR));
	return writer;
}

static void close_writer(struct odb_writer *writer)
{
	odb_writer_release(writer);
	odb_free(writer->odb);
}

static int write_from_file(struct odb_writer *writer, struct vcs_oid id, uint64_t size,
			   const char *text)
{
	int fd, rc;

	put_file("input", text);
	fd = open("input", O_RDONLY);
	rc = odb_write_fd(writer, &id, (struct object_info){ VCS_OBJECT_BLOB, size }, fd, "input",
			  ERR);
	close(fd);
	return rc;
}

static struct stat stat_of(const char *path)
{
	struct stat info;

	assert_ok(stat(path, &info));
	return info;
}

static void test_a_stored_object_is_only_touched(UNUSED void **state)
{
	struct crafted_entry entry = { .name = 1,
				       .kind = VCS_OBJECT_BLOB,
				       .data = BYTES("packed") };
	struct path stem = put_pack(&entry, 1), pack = with_extension(&stem, "pack");
	struct vcs_oid id = id_from_hex(HELLO_ID), packed = made_up_id(1);
	const struct timespec long_ago[2] = { { .tv_sec = 1 }, { .tv_sec = 1 } };
	struct odb_writer writer = open_writer("sha1");
	struct stat first;

	put_bytes(HELLO_PATH, BYTES(""));
	assert_ok(odb_write(&writer, &id, VCS_OBJECT_BLOB, BYTES("hello\n"), ERR));
	first = stat_of(HELLO_PATH);
	assert_true(first.st_size > 0);
	assert_int_equal(first.st_mode & 0333, 0);
	assert_ok(utimensat(AT_FDCWD, HELLO_PATH, long_ago, 0));
	assert_ok(odb_write(&writer, &id, VCS_OBJECT_BLOB, BYTES("hello\n"), ERR));
	assert_int_equal(stat_of(HELLO_PATH).st_ino, first.st_ino);
	assert_true(stat_of(HELLO_PATH).st_mtime > 1);

	assert_ok(utimensat(AT_FDCWD, pack.text, long_ago, 0));
	assert_ok(odb_write(&writer, &packed, VCS_OBJECT_BLOB, entry.data, ERR));
	assert_true(stat_of(pack.text).st_mtime > 1);
	assert_false(path_exists("objects/01"));
	close_writer(&writer);
}

static void test_a_stream_must_match_its_id(UNUSED void **state)
{
	struct odb_writer writer = open_writer("sha1");
	struct odb_reader reader = open_reader();
	struct vcs_oid id = id_from_hex(HELLO_ID);

	writer.sync = true;
	assert_fails(write_from_file(&writer, id, 6, "jello\n"), VCS_ECONFLICT, "input");
	assert_fails(write_from_file(&writer, id, 6, "hello\nmore"), VCS_ECONFLICT, "changed");
	assert_fails(write_from_file(&writer, id, 6, "hell"), VCS_ECONFLICT, "changed");
	assert_ok(rmdir("objects/ce"));
	assert_ok(write_from_file(&writer, id, 6, "hello\n"));
	assert_blob(&reader, id, BYTES("hello\n"));
	close_reader(&reader);
	close_writer(&writer);
}

static void test_a_steerable_hash_compares_bytes(UNUSED void **state)
{
	struct vcs_oid id =
		id_from_hex("bf07f87b9a693f9b7c2ee5c4b68c345aa3911f97df13f23973bf26800b4f918f");
	struct odb_writer writer = open_writer("highwayhash");

	assert_ok(odb_write(&writer, &id, VCS_OBJECT_BLOB, BYTES("hello\n"), ERR));
	assert_ok(odb_write(&writer, &id, VCS_OBJECT_BLOB, BYTES("hello\n"), ERR));
	assert_ok(write_from_file(&writer, id, 6, "hello\n"));
	assert_fails(odb_write(&writer, &id, VCS_OBJECT_BLOB, BYTES("jello\n"), ERR), VCS_ECONFLICT,
		     "different object");
	assert_fails(odb_write(&writer, &id, VCS_OBJECT_TAG, BYTES("hello\n"), ERR), VCS_ECONFLICT,
		     "different object");

	assert_ok(path_remove_tree("objects/bf", ERR));
	assert_ok(odb_write(&writer, &id, VCS_OBJECT_BLOB, BYTES("jello\n"), ERR));
	assert_fails(write_from_file(&writer, id, 6, "hello\n"), VCS_ECONFLICT, "different object");
	close_writer(&writer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(test_a_stored_object_is_only_touched),
		scratch_test(test_a_stream_must_match_its_id),
		scratch_test(test_a_steerable_hash_compares_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
