#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include "lib/file.h"
#include "lib/system/system.h"
#include "lib/system/variant.h"

#ifdef __APPLE__
#include <crt_externs.h>
#elif defined(__FreeBSD__)
/* The program defines it, not libc, so a shared library links only if it is weak. */
extern char **environ __attribute__((weak));
#endif

const char *const *system_environment(void)
{
#ifdef __APPLE__
	return (const char *const *)*_NSGetEnviron();
#else
	return (const char *const *)environ;
#endif
}

#if USE_LINUX_CALLS || defined(__FreeBSD__)

int system_pipe(int ends[2])
{
	return pipe2(ends, O_CLOEXEC);
}

static int launch(pid_t *pid, const posix_spawn_file_actions_t *actions, char *const *argv,
		  char *const *env, UNUSED const char *dir)
{
	return posix_spawnp(pid, argv[0], actions, NULL, argv, env);
}

#else

/* A child that another thread starts between pipe() and fcntl() would keep the pipe from ending. */
static pthread_mutex_t inheritance = PTHREAD_MUTEX_INITIALIZER;

int system_pipe(int ends[2])
{
	int rc;

	pthread_mutex_lock(&inheritance);
	rc = pipe(ends);
	for (int i = 0; !rc && i < 2; i++)
		fcntl(ends[i], F_SETFD, FD_CLOEXEC);
	pthread_mutex_unlock(&inheritance);
	return rc;
}

static int launch(pid_t *pid, const posix_spawn_file_actions_t *actions, char *const *argv,
		  char *const *env, const char *dir)
{
	const char *program = argv[0];
	struct path base, absolute;
	int failure;

	/* macOS may look for a relative path from our directory as well as from the child's. */
	if (dir && strchr(program, '/') && !path_resolve(&base, dir, NULL) &&
	    !path_join(&absolute, base.text, program, NULL))
		program = absolute.text;
	pthread_mutex_lock(&inheritance);
	failure = posix_spawnp(pid, program, actions, NULL, argv, env);
	pthread_mutex_unlock(&inheritance);
	return failure;
}

#endif

static int add_chdir(posix_spawn_file_actions_t *actions, const char *dir)
{
#if defined(__APPLE__) && __MAC_OS_X_VERSION_MIN_REQUIRED >= 260000
	return posix_spawn_file_actions_addchdir(actions, dir);
#else
	return posix_spawn_file_actions_addchdir_np(actions, dir);
#endif
}

int system_spawn(pid_t *pid, const char *const *argv, const char *const *env, const char *dir,
		 const int streams[3])
{
	posix_spawn_file_actions_t actions;
	int failure = posix_spawn_file_actions_init(&actions);

	if (failure)
		return failure;
	for (int stream = 0; !failure && stream <= STDERR_FILENO; stream++)
		if (streams[stream] >= 0)
			failure =
				posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
	if (!failure && dir)
		failure = add_chdir(&actions, dir);
	if (!failure)
		failure = launch(pid, &actions, (char *const *)argv, (char *const *)env, dir);
	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

#ifdef __APPLE__

/* There the signal goes to any thread, so blocking it in this one is not enough. */
ssize_t system_write_quietly(int fd, const void *data, size_t size)
{
	/* Other processes may share the setting. */
	bool changed = !fcntl(fd, F_GETNOSIGPIPE) && !fcntl(fd, F_SETNOSIGPIPE, 1);
	ssize_t written = write(fd, data, size);
	int failure = errno;

	if (changed)
		fcntl(fd, F_SETNOSIGPIPE, 0);
	errno = failure;
	return written;
}

#else

static bool pipe_signal_is_pending(void)
{
	sigset_t pending;

	return !sigpending(&pending) && sigismember(&pending, SIGPIPE);
}

static void discard(const sigset_t *pipe_signal)
{
#if USE_LINUX_CALLS || defined(__FreeBSD__)
	sigtimedwait(pipe_signal, NULL, &(struct timespec){ 0 });
#else
	int number;

	if (pipe_signal_is_pending())
		sigwait(pipe_signal, &number);
#endif
}

ssize_t system_write_quietly(int fd, const void *data, size_t size)
{
	sigset_t pipe_signal, before;
	bool was_pending;
	ssize_t written;
	int failure;

	sigemptyset(&pipe_signal);
	sigaddset(&pipe_signal, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &pipe_signal, &before);
	was_pending = pipe_signal_is_pending();
	written = write(fd, data, size);
	failure = errno;
	if (!was_pending)
		discard(&pipe_signal);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = failure;
	return written;
}

#endif
