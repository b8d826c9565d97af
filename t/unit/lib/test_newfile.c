#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/newfile.h"
#include "t/unit/lib/harness.h"

static void assert_entry_count(size_t count)
{
	struct string_list names = { 0 };

	assert_ok(dir_list(&names, ".", NULL));
	assert_int_equal(names.count, count);
	string_list_release(&names);
}

static void small_and_large_writes_keep_their_order(UNUSED void **state)
{
	static const size_t sizes[] = { 0, 1, 300 * KIB, 7, 200 * KIB, 100 * KIB, 256 * KIB, 3 };
	static uint8_t data[MIB];
	struct newfile file = { 0 };
	size_t total = 0;

	for (size_t i = 0; i < sizeof(data); i++)
		data[i] = (uint8_t)(i % 251);
	assert_ok(newfile_create(&file, ".", "tmp_", 0444, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(sizes); total += sizes[i++])
		assert_ok(newfile_write(&file, data + total, sizes[i], NULL));
	assert_int_equal(file.size, total);
	assert_ok(newfile_commit(&file, "target", NULL));
	newfile_release(&file);
	assert_file_holds("target", data, total);
	assert_entry_count(1);
}

static void releasing_rolls_back(UNUSED void **state)
{
	struct newfile file = { 0 };

	newfile_release(&file);
	put_file("target", "old");
	assert_ok(newfile_lock(&file, "target", NULL));
	assert_ok(newfile_write(&file, "new", 3, NULL));
	assert_ok(newfile_close(&file, NULL));
	assert_file_holds("target.lock.lock", "new", 3);
	newfile_release(&file);
	assert_file_holds("target", "old", 3);
	assert_entry_count(1);
}

static void the_lock_of_another_process_is_left_alone(UNUSED void **state)
{
	struct vcs_error err;

	put_file("target.lock", "theirs");
	assert_int_equal(file_replace("target", span_of_string("ours"), &err), VCS_ELOCKED);
	assert_non_null(strstr(err.message, "target.lock"));
	assert_file_holds("target.lock", "theirs", 6);
	assert_entry_count(1);
}

static void replacing_keeps_the_permissions(UNUSED void **state)
{
	struct stat info;

	put_file("target", "old and longer");
	assert_ok(chmod("target", 0604));
	assert_ok(file_replace("target", span_of_string("new"), NULL));
	assert_file_holds("target", "new", 3);
	assert_ok(stat("target", &info));
	assert_int_equal(info.st_mode & 07777, 0604);
}

static void a_failed_write_leaves_the_old_file(UNUSED void **state)
{
	struct rlimit usual, tiny;
	int rc;

	put_file("target", "old");
	signal(SIGXFSZ, SIG_IGN);
	assert_ok(getrlimit(RLIMIT_FSIZE, &usual));
	tiny = (struct rlimit){ 4, usual.rlim_max };
	assert_ok(setrlimit(RLIMIT_FSIZE, &tiny));
	rc = file_replace("target", span_of_string("does not fit"), NULL);
	assert_ok(setrlimit(RLIMIT_FSIZE, &usual));
	assert_int_equal(rc, VCS_EIO);
	assert_file_holds("target", "old", 3);
	assert_entry_count(1);
}

static void die_with_a_file_and_a_lock(void)
{
	struct newfile file = { 0 }, lock = { 0 };
	pid_t child = fork();
	int status;

	if (!child)
		_exit(newfile_create(&file, ".", "tmp_", 0444, NULL) ||
		      newfile_lock(&lock, "target", NULL));
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static void only_the_files_of_the_dead_are_cleared(UNUSED void **state)
{
	struct newfile live = { 0 }, next = { 0 }, lock = { 0 }, rival = { 0 };

	put_file("tmp_of_git", "");
	assert_ok(newfile_create(&live, ".", "tmp_", 0444, NULL));
	assert_ok(newfile_close(&live, NULL));
	die_with_a_file_and_a_lock();
	assert_ok(newfile_create(&next, ".", "tmp_", 0444, NULL));
	newfile_release(&next);
	assert_ok(newfile_lock(&lock, "target", NULL));
	assert_ok(newfile_close(&lock, NULL));
	assert_int_equal(newfile_lock(&rival, "target", NULL), VCS_ELOCKED);
	newfile_release(&rival);
	assert_ok(newfile_commit(&lock, NULL, NULL));
	assert_ok(newfile_commit(&live, "kept", NULL));
	newfile_release(&lock);
	newfile_release(&live);
	assert_entry_count(3);
}

static void a_lock_taken_since_by_git_is_not_broken(UNUSED void **state)
{
	struct newfile lock = { 0 };

	die_with_a_file_and_a_lock();
	assert_ok(unlink("target.lock"));
	put_file("target.lock", "theirs");
	assert_int_equal(newfile_lock(&lock, "target", NULL), VCS_ELOCKED);
	newfile_release(&lock);
	assert_file_holds("target.lock", "theirs", 6);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(small_and_large_writes_keep_their_order),
		scratch_test(releasing_rolls_back),
		scratch_test(the_lock_of_another_process_is_left_alone),
		scratch_test(replacing_keeps_the_permissions),
		scratch_test(a_failed_write_leaves_the_old_file),
		scratch_test(only_the_files_of_the_dead_are_cleared),
		scratch_test(a_lock_taken_since_by_git_is_not_broken),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
