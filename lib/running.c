#include "lib/running.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Ids are reused, so a chain of parents that is read over time could form a ring. */
#define MAX_ANCESTORS 1024

/* Leaves @out empty if the process has ended or is not ours to look at. */
static int read_entry(struct buffer *out, uint64_t pid, const char *name, struct vcs_error *err)
{
	char path[64];
	int rc;

	snprintf(path, sizeof(path), "/proc/%" PRIu64 "/%s", pid, name);
	rc = file_read(out, path, NULL);
	if (rc)
		buffer_clear(out);
	return rc == VCS_ENOMEM ? error_no_memory(err) : 0;
}

static int is_ancestor(bool *out, uint64_t pid, struct vcs_error *err)
{
	struct buffer status = { 0 };
	char self[32] = "";
	/* getpid() counts differently where /proc belongs to another namespace. */
	uint64_t at =
		readlink("/proc/self", self, sizeof(self) - 1) > 0 ? strtoull(self, NULL, 10) : 0;
	int rc = 0;

	for (unsigned depth = 0; !rc && at && at != pid && depth < MAX_ANCESTORS; depth++) {
		struct span rest, line;

		rc = read_entry(&status, at, "status", err);
		at = 0;
		for (rest = buffer_span(&status); !at && cursor_take_line(&line, &rest);)
			if (cursor_skip_prefix(&line, "PPid:\t") &&
			    !cursor_take_decimal(&at, &line))
				at = 0;
	}
	*out = at == pid;
	buffer_release(&status);
	return rc;
}

static int visit_process(uint64_t pid, running_visitor *visit, void *context, struct vcs_error *err)
{
	struct buffer arguments = { 0 }, environment = { 0 };
	struct running_process process = { .pid = pid };
	bool started_us;
	char link[64];
	int rc = is_ancestor(&started_us, pid, err);

	snprintf(link, sizeof(link), "/proc/%" PRIu64 "/cwd", pid);
	if (rc || started_us ||
	    readlink(link, process.current_dir.text, sizeof(process.current_dir.text) - 1) <= 0)
		return rc;
	rc = read_entry(&arguments, pid, "cmdline", err);
	if (!rc)
		rc = read_entry(&environment, pid, "environ", err);
	process.arguments = buffer_span(&arguments);
	process.environment = buffer_span(&environment);
	if (!rc)
		rc = visit(context, &process, err);
	buffer_release(&arguments);
	buffer_release(&environment);
	return rc;
}

/* This runs for every process of the system, so it allocates nothing. */
static bool is_called(uint64_t pid, const char *program)
{
	char path[64], text[32];
	struct span name;
	ssize_t size;
	int fd;

	snprintf(path, sizeof(path), "/proc/%" PRIu64 "/comm", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	size = read(fd, text, sizeof(text));
	close(fd);
	name = span_of(text, size > 0 ? (size_t)size : 0);
	return cursor_skip_prefix(&name, program) &&
	       (span_is(name, "\n") || span_starts_with(name, "-"));
}

int running_each(const char *program, running_visitor *visit, void *context, struct vcs_error *err)
{
	DIR *dir = opendir("/proc");
	const struct dirent *entry;
	int rc = 0;

	if (!dir)
		return errno == ENOMEM ? error_no_memory(err) : 0;
	while (!rc && (entry = readdir(dir))) {
		uint64_t pid = strtoull(entry->d_name, NULL, 10);

		if (pid && is_called(pid, program))
			rc = visit_process(pid, visit, context, err);
	}
	closedir(dir);
	return rc;
}
