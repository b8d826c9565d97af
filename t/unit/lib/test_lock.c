#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/lock.h"
#include "t/unit/lib/harness.h"

#define MANY 300

static int take_many(struct locks *locks)
{
	int rc = 0;

	for (unsigned i = 0; !rc && i < MANY; i++) {
		struct path name;

		rc = path_format(&name, NULL, "ref%u", i);
		if (!rc)
			rc = locks_take(locks, name.text, NULL);
	}
	return rc;
}

static size_t entry_count(void)
{
	struct string_list names = { 0 };
	size_t count;

	assert_ok(dir_list(&names, ".", NULL));
	count = names.count;
	string_list_release(&names);
	return count;
}

static void many_locks_need_few_descriptors(UNUSED void **state)
{
	struct locks locks = { 0 }, rival = { 0 };
	struct rlimit usual;
	int rc;

	assert_ok(getrlimit(RLIMIT_NOFILE, &usual));
	assert_ok(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MANY / 10, usual.rlim_max }));
	rc = take_many(&locks);
	assert_ok(setrlimit(RLIMIT_NOFILE, &usual));
	assert_ok(rc);
	lock_clear_abandoned_in(".", LOCK_SUFFIX);
	assert_int_equal(entry_count(), MANY);
	assert_int_equal(locks_take(&rival, "ref299", NULL), VCS_ELOCKED);
	locks_release(&rival);
	locks_release(&locks);
	assert_int_equal(entry_count(), 0);
}

static void the_locks_of_the_dead_give_way(UNUSED void **state)
{
	struct locks locks = { 0 };
	pid_t child = fork();
	int status;

	if (!child)
		_exit(take_many(&locks));
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(entry_count(), MANY);
	assert_ok(locks_take(&locks, "ref7", NULL));
	lock_clear_abandoned_in(".", LOCK_SUFFIX);
	assert_int_equal(entry_count(), 1);
	locks_release(&locks);
}

static void the_locks_of_others_stay(UNUSED void **state)
{
	static const char *const targets[] = { "git", "far", "old" };
	struct locks locks = { 0 };

	put_file("git.lock", "");
	put_file("far.lock", "vcs-00000000");
	assert_ok(symlink("locked by vcs on somewhere", "old.lock"));
	lock_clear_abandoned_in(".", LOCK_SUFFIX);
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		assert_int_equal(locks_take(&locks, targets[i], NULL), VCS_ELOCKED);
	locks_release(&locks);
	assert_int_equal(entry_count(), ARRAY_SIZE(targets));
}

static void a_directory_has_one_holder(UNUSED void **state)
{
	struct dir_lock first = { 0 }, second = { 0 };

	assert_ok(dir_lock_take(&first, ".", "a rival", NULL));
	assert_int_equal(dir_lock_take(&second, ".", "a rival", NULL), VCS_ELOCKED);
	dir_lock_release(&first);
	assert_ok(dir_lock_take(&second, ".", "a rival", NULL));
	dir_lock_release(&second);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(many_locks_need_few_descriptors),
		scratch_test(the_locks_of_the_dead_give_way),
		scratch_test(the_locks_of_others_stay),
		scratch_test(a_directory_has_one_holder),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
