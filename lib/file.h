#ifndef LIB_FILE_H
#define LIB_FILE_H

/* Files and directories. A path that is not there gives VCS_ENOTFOUND. */

#include <limits.h>
#include <sys/stat.h>

#include "lib/sharing.h"
#include "lib/text.h"

struct path {
	char text[PATH_MAX];
};

MUST_CHECK int path_format(struct path *out, struct vcs_error *err, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* "@dir/@name", or @name alone if it is absolute. */
MUST_CHECK int path_join(struct path *out, const char *dir, const char *name,
			 struct vcs_error *err);
/* The directory that holds @path; "." if it names none. */
MUST_CHECK int path_parent(struct path *out, const char *path, struct vcs_error *err);
/* Absolute, without symbolic links. @path must exist. */
MUST_CHECK int path_resolve(struct path *out, const char *path, struct vcs_error *err);

/* Appends @path as seen from @dir, which is "" or ends in a slash. Both start from one place. */
void path_append_relative(struct buffer *out, const char *path, const char *dir);

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* True for a dangling symbolic link too. */
bool path_exists(const char *path);
bool path_is_directory(const char *path);
bool path_is_file(const char *path);

/* Opens a regular file for reading; never blocks on a FIFO left in a repository. */
MUST_CHECK int file_open(int *fd, uint64_t *size, const char *path, struct vcs_error *err);
/* Replaces @out's contents with those of a regular file. */
MUST_CHECK int file_read(struct buffer *out, const char *path, struct vcs_error *err);
/* The same for a file that the user named, which may be a pipe; "-" is standard input. */
MUST_CHECK int file_read_input(struct buffer *out, const char *path, struct vcs_error *err);

/* In the calls on descriptors, @name is for messages. *@got falls short only at the end. */
MUST_CHECK int fd_read(size_t *got, int fd, void *data, size_t size, const char *name,
		       struct vcs_error *err);
/* Appends everything up to the end. */
MUST_CHECK int fd_read_all(struct buffer *out, int fd, const char *name, struct vcs_error *err);
MUST_CHECK int fd_write(int fd, const void *data, size_t size, const char *name,
			struct vcs_error *err);

/* Maps a whole file read-only. It holds no descriptor, so any number may be open. */
MUST_CHECK int file_map(struct span *out, const char *path, struct vcs_error *err);
void file_unmap(struct span *mapping);

MUST_CHECK int file_rename(const char *from, const char *to, struct vcs_error *err);

/* Replaces @out with the sorted names in @path, without "." and "..". */
MUST_CHECK int dir_list(struct string_list *out, const char *path, struct vcs_error *err);
/* The same, but a directory that is not there counts as empty. */
MUST_CHECK int dir_list_optional(struct string_list *out, const char *path, struct vcs_error *err);
/* Like `mkdir -p`; the parent of each directory that it makes is synced. */
MUST_CHECK int dir_create(const char *path, struct vcs_error *err);
MUST_CHECK int dir_create_shared(const char *path, const struct sharing *sharing,
				 struct vcs_error *err);
/* The same, unsynced. VCS_EEXISTS if a file is in the way. */
MUST_CHECK int dir_create_unsynced(const char *path, const struct sharing *sharing,
				   struct vcs_error *err);
/* As dir_create(), for the directory that is to hold @path. */
MUST_CHECK int dir_create_parent(const char *path, struct vcs_error *err);
MUST_CHECK int dir_sync(const char *path, struct vcs_error *err);
/* Syncs the directory that holds @path, which makes a rename to @path last. */
MUST_CHECK int dir_sync_parent(const char *path, struct vcs_error *err);
/* TMPDIR, or the system's default. */
const char *temporary_dir(void);
/* The sizes of all files at or below @path; 0 if it is not there. Follows no symbolic link. */
MUST_CHECK int path_tree_size(uint64_t *out, const char *path, struct vcs_error *err);
/* Like `rm -rf`: follows no symbolic link, and succeeds if @path is not there. */
int path_remove_tree(const char *path, struct vcs_error *err);

#endif
