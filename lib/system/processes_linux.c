#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/system/processes.h"

struct entry_path {
	char text[64];
};

static struct entry_path entry_path(uint64_t pid, const char *name)
{
	struct entry_path path;

	snprintf(path.text, sizeof(path.text), "/proc/%" PRIu64 "/%s", pid, name);
	return path;
}

static int read_entry(struct buffer *out, uint64_t pid, const char *name, struct vcs_error *err)
{
	int rc = file_read(out, entry_path(pid, name).text, NULL);

	if (rc)
		buffer_clear(out);
	return rc == VCS_ENOMEM ? error_no_memory(err) : 0;
}

/* This runs for every process of the system, so it allocates nothing. */
static int visit_entry(uint64_t pid, process_visitor *visit, void *context, struct vcs_error *err)
{
	int fd = open(entry_path(pid, "comm").text, O_RDONLY | O_CLOEXEC);
	char line[32];
	ssize_t size;

	if (fd < 0)
		return 0;
	size = read(fd, line, sizeof(line));
	close(fd);
	return size > 0 ? visit(context, pid, span_of(line, (size_t)size - 1), err) : 0;
}

int processes_each(process_visitor *visit, void *context, struct vcs_error *err)
{
	DIR *dir = opendir("/proc");
	const struct dirent *entry;
	int rc = 0;

	/* A chroot without /proc is like a container: it shows nothing of what runs outside. */
	if (!dir && (errno == ENOENT || errno == EACCES))
		return 0;
	if (!dir)
		return error_from_errno(err, "cannot list the running processes in /proc");
	while (!rc && (entry = readdir(dir))) {
		uint64_t pid = strtoull(entry->d_name, NULL, 10);

		if (pid)
			rc = visit_entry(pid, visit, context, err);
	}
	closedir(dir);
	return rc;
}

/* getpid() counts differently where /proc belongs to another namespace. */
uint64_t processes_self(void)
{
	char self[32] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 ? strtoull(self, NULL, 10) : 0;
}

int processes_parent(uint64_t *out, uint64_t pid, struct vcs_error *err)
{
	struct buffer status = { 0 };
	int rc = read_entry(&status, pid, "status", err);
	struct span rest = buffer_span(&status), line;

	for (*out = 0; !*out && cursor_take_line(&line, &rest);)
		if (cursor_skip_prefix(&line, "PPid:\t") && !cursor_take_decimal(out, &line))
			*out = 0;
	buffer_release(&status);
	return rc;
}

bool processes_current_dir(struct path *out, uint64_t pid)
{
	ssize_t size = readlink(entry_path(pid, "cwd").text, out->text, sizeof(out->text) - 1);

	out->text[MAX_OF(size, 0)] = '\0';
	return size > 0;
}

int processes_command(struct buffer *arguments, struct buffer *environment, uint64_t pid,
		      struct vcs_error *err)
{
	int rc = read_entry(arguments, pid, "cmdline", err);

	return rc ? rc : read_entry(environment, pid, "environ", err);
}
