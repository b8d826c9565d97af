#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "lib/process.h"
#include "lib/running.h"
#include "lib/system/system.h"
#include "t/unit/lib/harness.h"

static void growing_keeps_the_contents(UNUSED void **state)
{
	const size_t added = MIB + 1;
	int fd = open("scratch", O_RDWR | O_CREAT, 0600);
	char start[4];
	struct stat info;

	assert_int_equal(write(fd, "abc", 3), 3);
	assert_ok(system_grow_file(fd, 3, added));
	assert_ok(system_sync(fd));
	assert_ok(fstat(fd, &info));
	assert_int_equal(info.st_size, 3 + added);
	assert_int_equal(pread(fd, start, sizeof(start), 0), sizeof(start));
	assert_memory_equal(start, "abc", sizeof(start));
	close(fd);
	assert_int_equal(system_grow_file(fd, 0, 1), -1);
	assert_int_equal(errno, EBADF);
}

static void pipes_are_private_and_quiet(UNUSED void **state)
{
	sigset_t blocked;
	int ends[2];

	signal(SIGPIPE, SIG_DFL);
	assert_ok(system_pipe(ends));
	assert_true(fcntl(ends[0], F_GETFD) & fcntl(ends[1], F_GETFD) & FD_CLOEXEC);
	assert_int_equal(system_write_quietly(ends[1], "x", 1), 1);
	close(ends[0]);
	assert_int_equal(system_write_quietly(ends[1], "x", 1), -1);
	assert_int_equal(errno, EPIPE);
	assert_ok(sigprocmask(SIG_BLOCK, NULL, &blocked));
	assert_false(sigismember(&blocked, SIGPIPE));
	close(ends[1]);
}

static int check_child(void *unseen, const struct running_process *process,
		       UNUSED struct vcs_error *err)
{
	static const char arguments[] = "cat\0-u", setting[] = "MARK=1";
	uint64_t *pid = unseen;

	if (process->pid != *pid)
		return 0;
	assert_string_equal(process->current_dir.text, "/");
	assert_int_equal(process->arguments.size, sizeof(arguments));
	assert_memory_equal(process->arguments.data, arguments, sizeof(arguments));
	assert_memory_equal(process->environment.data, setting, sizeof(setting));
	*pid = 0;
	return 0;
}

static void a_running_program_is_seen(UNUSED void **state)
{
	const char *const argv[] = { "cat", "-u", NULL }, *const env[] = { "MARK=1", NULL };
	const struct process cat = { .argv = argv, .env = env, .dir = "/" };
	struct child child;
	uint64_t unseen;
	char echo;

	assert_ok(child_start(&child, &cat, NULL));
	assert_int_equal(write(child.to, "x", 1), 1);
	assert_int_equal(read(child.from, &echo, 1), 1);
	unseen = (uint64_t)child.pid;
	assert_ok(running_each("ca", check_child, &unseen, NULL));
	assert_int_equal(unseen, child.pid);
	assert_ok(running_each("cat", check_child, &unseen, NULL));
	assert_int_equal(unseen, 0);
	assert_ok(child_finish(&child));
}

static void resizing_refuses_overflow(UNUSED void **state)
{
	assert_null(memory_resize(NULL, SIZE_MAX / 2 + 2, 2));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(growing_keeps_the_contents),
		cmocka_unit_test(pipes_are_private_and_quiet),
		cmocka_unit_test(a_running_program_is_seen),
		cmocka_unit_test(resizing_refuses_overflow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
