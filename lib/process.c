#include "lib/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/system/system.h"

#define STREAM_COUNT 3
#define READ_SIZE (16 * KIB)

/* The ends of the pipes, by the descriptor that each becomes in the child; -1 if not open. */
struct pipes {
	struct pollfd ours[STREAM_COUNT];
	int theirs[STREAM_COUNT];
};

static void close_end(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static struct buffer *capture_of(const struct process *process, int stream)
{
	return stream == STDOUT_FILENO ? process->output : process->errors;
}

/* The steps below return 0 or an errno value, as the posix_spawn() family does. */
static int open_pipes(struct pipes *pipes, const struct process *process, bool blocking)
{
	for (int stream = 0; stream < STREAM_COUNT; stream++) {
		bool we_write = stream == STDIN_FILENO;
		int ends[2];

		if (!we_write && !capture_of(process, stream))
			continue;
		if (system_pipe(ends))
			return errno;
		pipes->ours[stream].fd = ends[we_write];
		pipes->ours[stream].events = we_write ? POLLOUT : POLLIN;
		pipes->theirs[stream] = ends[!we_write];
		if (!blocking && fcntl(ends[we_write], F_SETFL, O_NONBLOCK))
			return errno;
	}
	return 0;
}

static size_t count_words(const char *const *words)
{
	size_t count = 0;

	while (words && words[count])
		count++;
	return count;
}

/* An array for free(), whose strings are borrowed. */
static const char **merge_environment(const char *const *extra)
{
	const char *const *ours = system_environment();
	size_t inherited = count_words(ours), added = count_words(extra);
	const char **merged = (const char **)array_new(inherited + added + 1, sizeof(*merged));
	size_t count = 0;

	if (!merged)
		return NULL;
	for (size_t i = 0; i < added; i++)
		if (strchr(extra[i], '='))
			merged[count++] = extra[i];
	for (size_t i = 0; i < inherited; i++) {
		size_t name_size = strcspn(ours[i], "=");
		bool overridden = false;

		for (size_t j = 0; j < added; j++)
			overridden |= strcspn(extra[j], "=") == name_size &&
				      !strncmp(ours[i], extra[j], name_size);
		if (!overridden)
			merged[count++] = ours[i];
	}
	return merged;
}

static int spawn(pid_t *pid, const struct process *process, const struct pipes *pipes)
{
	const char **env = merge_environment(process->env);
	int failure =
		env ? system_spawn(pid, process->argv, env, process->dir, pipes->theirs) : ENOMEM;

	free((void *)env);
	return failure;
}

int pipe_write_some(int fd, struct span *input)
{
	ssize_t written =
		system_write_quietly(fd, input->data, MIN_OF(input->size, SYSTEM_MAX_TRANSFER));

	if (written < 0)
		return errno;
	cursor_skip(input, (size_t)written);
	return 0;
}

static int feed(int *fd, struct span *input)
{
	int failure = input->size ? pipe_write_some(*fd, input) : 0;

	if (failure == EPIPE || !input->size)
		close_end(fd);
	return failure == EPIPE ? 0 : failure;
}

static int drain(struct buffer *out, int *fd)
{
	ssize_t got;

	if (!buffer_reserve(out, READ_SIZE))
		return ENOMEM;
	got = read(*fd, out->data + out->size, READ_SIZE);
	if (got < 0)
		return errno;
	if (!got)
		close_end(fd);
	out->size += (size_t)got;
	return 0;
}

/* Serves whichever pipe is ready, since the child may fill one before it touches another. */
static int exchange(struct pollfd *ends, const struct process *process)
{
	struct span input = process->input;

	while (ends[0].fd >= 0 || ends[1].fd >= 0 || ends[2].fd >= 0) {
		int failure = poll(ends, STREAM_COUNT, -1) < 0 ? errno : 0;

		if (!failure && ends[STDIN_FILENO].revents)
			failure = feed(&ends[STDIN_FILENO].fd, &input);
		for (int stream = STDOUT_FILENO; !failure && stream < STREAM_COUNT; stream++)
			if (ends[stream].revents)
				failure = drain(capture_of(process, stream), &ends[stream].fd);
		if (failure && failure != EINTR && failure != EAGAIN)
			return failure;
	}
	return 0;
}

static int reap(int *status, pid_t pid)
{
	int how;

	while (waitpid(pid, &how, 0) < 0)
		if (errno != EINTR)
			return errno;
	*status = WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
	return 0;
}

/* Leaves only our ends open, and none on failure. */
static int start(pid_t *pid, struct pipes *pipes, const struct process *process, bool blocking)
{
	int failure;

	*pipes = (struct pipes){ { { .fd = -1 }, { .fd = -1 }, { .fd = -1 } }, { -1, -1, -1 } };
	failure = open_pipes(pipes, process, blocking);
	if (!failure)
		failure = spawn(pid, process, pipes);
	for (int stream = 0; stream < STREAM_COUNT; stream++) {
		close_end(&pipes->theirs[stream]);
		if (failure)
			close_end(&pipes->ours[stream].fd);
	}
	return failure;
}

static int cannot_run(int failure, const struct process *process, struct vcs_error *err)
{
	errno = failure;
	return error_from_errno(err, "cannot run '%s'", process->argv[0]);
}

int process_run(int *status, const struct process *process, struct vcs_error *err)
{
	struct pipes pipes;
	pid_t pid = 0;
	int failure = start(&pid, &pipes, process, false), lost;

	if (failure)
		return cannot_run(failure, process, err);
	failure = exchange(pipes.ours, process);
	for (int stream = 0; stream < STREAM_COUNT; stream++)
		close_end(&pipes.ours[stream].fd);
	lost = reap(status, pid);
	return failure || lost ? cannot_run(failure ? failure : lost, process, err) : 0;
}

int child_start(struct child *child, const struct process *process, struct vcs_error *err)
{
	struct buffer unused;
	const struct process piped = { process->argv, process->env, process->dir,
				       .output = &unused };
	struct pipes pipes;
	pid_t pid = 0;
	int failure = start(&pid, &pipes, &piped, true);

	if (failure)
		return cannot_run(failure, process, err);
	*child = (struct child){ pid, pipes.ours[STDIN_FILENO].fd, pipes.ours[STDOUT_FILENO].fd };
	return 0;
}

void child_close_input(struct child *child)
{
	if (child->pid)
		close_end(&child->to);
}

int child_finish(struct child *child)
{
	int status = 0;

	if (!child->pid)
		return 0;
	close_end(&child->to);
	close_end(&child->from);
	if (reap(&status, child->pid))
		status = -1;
	child->pid = 0;
	return status;
}
