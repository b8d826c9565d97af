#include "objects/bridge/server/receive/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#define READ_SIZE (16 * KIB)
#define TICK_MS 1000

int program_start(struct program *program, const struct process *process, struct vcs_error *err)
{
	int rc = child_start(&program->child, process, err);

	if (!rc && fcntl(program->child.to, F_SETFL, O_NONBLOCK))
		rc = error_from_errno(err, "cannot set up the input of '%s'", process->argv[0]);
	return rc;
}

/* These two return 0 or an errno value. */
static int gather(struct program *program)
{
	struct buffer *early = &program->early;
	ssize_t got;

	if (!buffer_reserve(early, READ_SIZE))
		return ENOMEM;
	got = read(program->child.from, early->data + early->size, READ_SIZE);
	if (got < 0)
		return errno;
	early->size += (size_t)got;
	program->ended = !got;
	return 0;
}

/* Waits a while for either pipe, and serves those that are ready. */
static int exchange(struct program *program, struct span *input)
{
	struct pollfd ends[] = { { program->ended ? -1 : program->child.from, POLLIN, 0 },
				 { input ? program->child.to : -1, POLLOUT, 0 } };
	int failure = poll(ends, ARRAY_SIZE(ends), TICK_MS) < 0 ? errno : 0;

	if (!failure && ends[0].revents)
		failure = gather(program);
	if (!failure && input && ends[1].revents)
		failure = pipe_write_some(program->child.to, input);
	if (failure == EPIPE)
		child_close_input(&program->child);
	return failure == EPIPE || failure == EINTR || failure == EAGAIN ? 0 : failure;
}

int program_write(void *context, struct span chunk, struct vcs_error *err)
{
	struct program *program = context;

	while (chunk.size && program->child.to >= 0)
		if ((errno = exchange(program, &chunk)))
			return error_from_errno(err, "cannot write to git or a hook");
	return 0;
}

int program_read(size_t *got, void *context, void *data, size_t size, struct vcs_error *err)
{
	struct program *program = context;
	struct buffer *early = &program->early;

	*got = 0;
	if (program->taken == early->size)
		program->taken = early->size = 0;
	while (!early->size && !program->ended) {
		if ((errno = exchange(program, NULL)))
			return error_from_errno(err, "cannot read from git or a hook");
		client_keep_alive(program->reception);
	}
	*got = MIN_OF(size, early->size - program->taken);
	if (*got)
		memcpy(data, early->data + program->taken, *got);
	program->taken += *got;
	return 0;
}

int program_finish(struct program *program)
{
	buffer_release(&program->early);
	return child_finish(&program->child);
}
