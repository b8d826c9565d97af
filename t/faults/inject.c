/*
 * Preloaded into vcs, this makes one call of one kind go wrong. It can also pause vcs or git.
 *
 *   FAULT="KIND N fail"   the Nth call fails
 *   FAULT="KIND N stay"   it and all later ones of its kind fail
 *   FAULT="KIND N kill"   the process is killed instead of making it
 *   FAULT_COUNTS=FILE     gets a line "KIND CALLS" for each kind at exit
 *   FAULT_PROGRAM=NAME    leave programs of any other name alone
 *   PAUSE="N DIR"         the Nth change on disk, by any process, writes to the FIFO DIR/paused
 *                         and waits for DIR/resume. DIR/changes grows by a byte for each
 *
 * A change is what others can see: a name that comes or goes, or an append.
 * Nothing is really synced: no test here cuts the power, and the sweep is faster for it.
 */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum kind {
	WRITE,
	FSYNC,
	RENAME,
	MKDIR,
	REMOVE,
	LINK,
	ALLOCATE,
	KINDS
};

static struct {
	const char *name;
	int error;
	atomic_ulong calls;
} kinds[KINDS] = {
	[WRITE] = { "write", ENOSPC, 0 },
	[FSYNC] = { "fsync", EIO, 0 },
	[RENAME] = { "rename", EIO, 0 },
	[MKDIR] = { "mkdir", ENOSPC, 0 },
	[LINK] = { "link", EIO, 0 },
	[REMOVE] = { "remove", EIO, 0 },
	[ALLOCATE] = { "allocate", ENOMEM, 0 },
};

static bool started;
static enum kind chosen = KINDS;
static unsigned long chosen_call;
static const char *action;

__attribute__((constructor)) static void start(void)
{
	const char *fault = getenv("FAULT"), *program = getenv("FAULT_PROGRAM");

	if (program && strcmp(program, program_invocation_short_name) != 0)
		return;
	for (enum kind kind = 0; fault && kind < KINDS; kind++) {
		size_t size = strlen(kinds[kind].name);
		char *rest;

		if (strncmp(fault, kinds[kind].name, size) != 0)
			continue;
		chosen = kind;
		chosen_call = strtoul(fault + size, &rest, 10);
		action = rest + 1;
	}
	started = true;
}

__attribute__((destructor)) static void finish(void)
{
	const char *path = started ? getenv("FAULT_COUNTS") : NULL;
	FILE *file;

	started = false;
	file = path ? fopen(path, "a") : NULL;
	if (!file)
		return;
	for (enum kind kind = 0; kind < KINDS; kind++)
		fprintf(file, "%s %lu\n", kinds[kind].name, atomic_load(&kinds[kind].calls));
	fclose(file);
}

static bool strikes(enum kind kind)
{
	unsigned long call = started ? ++kinds[kind].calls : 0;

	if (!call || kind != chosen || call < chosen_call ||
	    (call > chosen_call && strcmp(action, "stay") != 0))
		return false;
	if (!strcmp(action, "kill"))
		raise(SIGKILL);
	errno = kinds[kind].error;
	return true;
}

/* These go straight to the kernel, so as not to count themselves. */
static int open_in(const char *dir, const char *name, int flags)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC);
}

static off_t append_byte(const char *dir, const char *name)
{
	int fd = open_in(dir, name, O_WRONLY | O_APPEND);
	off_t size = syscall(SYS_write, fd, "", 1) == 1 ? lseek(fd, 0, SEEK_CUR) : -1;

	close(fd);
	return size;
}

static void before_change(void)
{
	const char *pause = started ? getenv("PAUSE") : NULL;
	int saved = errno;
	char *dir;

	if (pause) {
		long number = strtol(pause, &dir, 10);

		if (append_byte(++dir, "changes") == number) {
			append_byte(dir, "paused");
			close(open_in(dir, "resume", O_RDONLY));
		}
	}
	errno = saved;
}

static bool exists(const char *path)
{
	struct stat info;

	return !lstat(path, &info);
}

static bool appends(int fd)
{
	return getenv("PAUSE") && fd > STDERR_FILENO && fcntl(fd, F_GETFL) & O_APPEND;
}

#define WRAP(kind, changes, failure, type, name, parameters, ...)   \
	type name parameters                                        \
	{                                                           \
		static __typeof__(name) *real;                      \
                                                                    \
		if (!real)                                          \
			*(void **)&real = dlsym(RTLD_NEXT, #name);  \
		if (changes)                                        \
			before_change();                            \
		return strikes(kind) ? failure : real(__VA_ARGS__); \
	}

/* clang-format off */
WRAP(WRITE, appends(fd), -1, ssize_t, write, (int fd, const void *buf, size_t n), fd, buf, n)
WRAP(WRITE, false, -1, ssize_t, pwrite64, (int fd, const void *buf, size_t n, off64_t offset), fd, buf, n, offset)
WRAP(RENAME, true, -1, int, rename, (const char *old, const char *new), old, new)
WRAP(MKDIR, !exists(path), -1, int, mkdir, (const char *path, mode_t mode), path, mode)
WRAP(LINK, true, -1, int, link, (const char *from, const char *to), from, to)
WRAP(LINK, true, -1, int, symlink, (const char *from, const char *to), from, to)
WRAP(LINK, exists(name), -1, int, unlink, (const char *name), name)
WRAP(LINK, exists(path), -1, int, rmdir, (const char *path), path)
WRAP(REMOVE, exists(filename), -1, int, remove, (const char *filename), filename)
WRAP(ALLOCATE, false, NULL, void *, malloc, (size_t size), size)
WRAP(ALLOCATE, false, NULL, void *, calloc, (size_t nmemb, size_t size), nmemb, size)
WRAP(ALLOCATE, false, NULL, void *, realloc, (void *ptr, size_t size), ptr, size)
WRAP(ALLOCATE, false, NULL, void *, aligned_alloc, (size_t alignment, size_t size), alignment, size)
/* clang-format on */

int fsync(int fd)
{
	(void)fd;
	return strikes(FSYNC) ? -1 : 0;
}

int open64(const char *file, int oflag, ...)
{
	mode_t mode = 0;
	va_list args;

	va_start(args, oflag);
	if (oflag & O_CREAT || (oflag & O_TMPFILE) == O_TMPFILE)
		mode = va_arg(args, mode_t);
	va_end(args);
	if (oflag & O_CREAT && !exists(file))
		before_change();
	return (int)syscall(SYS_openat, AT_FDCWD, file, oflag, mode);
}
