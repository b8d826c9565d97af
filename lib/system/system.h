#ifndef LIB_SYSTEM_SYSTEM_H
#define LIB_SYSTEM_SYSTEM_H

/*
 * The calls that differ between Linux, macOS and FreeBSD; docs/systems.md has a table. Unless said
 * otherwise, one that returns an int fails as a system call does: with -1 and errno.
 */

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>

/* macOS fails a read() or write() of 2 GiB, where others do a part of it. */
#define SYSTEM_MAX_TRANSFER ((size_t)1 << 30)

static inline struct timespec stat_mtime(const struct stat *info)
{
#ifdef __APPLE__
	return info->st_mtimespec;
#else
	return info->st_mtim;
#endif
}

static inline struct timespec stat_ctime(const struct stat *info)
{
#ifdef __APPLE__
	return info->st_ctimespec;
#else
	return info->st_ctim;
#endif
}

static inline bool stat_same_mtime(const struct stat *a, const struct stat *b)
{
	return stat_mtime(a).tv_sec == stat_mtime(b).tv_sec &&
	       stat_mtime(a).tv_nsec == stat_mtime(b).tv_nsec;
}

/* Returns once the data would survive a loss of power. */
int system_sync(int fd);
/* A hint to start writing what lies beyond @offset. */
void system_start_writeback(int fd, uint64_t offset);
/* Takes disk space for @size more bytes of a file that ends at @end. */
int system_grow_file(int fd, uint64_t end, size_t size);
/* Opens a file in @dir that never has a name, if the system can. */
int system_open_unnamed(const char *dir);
/* Whether open() with O_NOFOLLOW gave the errno value @failure because it met a symbolic link. */
bool system_refused_link(int failure);
/* Whether a file system is mounted at @path, even one with the device number of its parent. */
bool system_is_mount_root(const char *path);
/* False if a rename from one directory to the other would cross mounts. */
bool system_same_mount(const char *dir, const char *other);

/* A pipe that no program which system_spawn() starts inherits by accident. */
int system_pipe(int ends[2]);
/* A write() to a pipe or socket that raises no SIGPIPE. */
ssize_t system_write_quietly(int fd, const void *data, size_t size);
const char *const *system_environment(void);
/*
 * Starts @argv in @dir, which may be NULL. Each of @streams that is not -1 becomes its standard
 * input, output or error. Returns 0 or an errno value.
 */
int system_spawn(pid_t *pid, const char *const *argv, const char *const *env, const char *dir,
		 const int streams[3]);

/* Zeroes memory even if it is never read again. */
void memory_wipe(void *data, size_t size);
/* realloc(), which also fails if the size overflows. */
void *memory_resize(void *items, size_t count, size_t item_size);
/* A hint, for the whole huge pages within the range. */
void system_use_huge_pages(void *data, size_t size);
/*
 * By default glibc hands freed blocks back to the kernel early, and each page then costs a fault
 * and clearing when it is next needed. The setting is the process's, so only commands call this.
 */
void system_keep_freed_pages(void);
/* The resident bytes of this process, less mapped files where the system tells those apart. */
uint64_t system_private_memory(void);

/* The CPUs that this process may use; less than 1 if unknown. */
long system_cpu_count(void);
/* Leaves @out alone where the kernel names no model, as Linux on most AArch64 machines. */
void system_cpu_model(char *out, size_t size);
/* A descriptor from which to read this thread's cycles in user mode, or -1. */
int system_open_cycle_counter(void);
/* dlopen() for the library that Linux calls @soname. */
void *system_open_library(const char *soname);

#endif
