#include "lib/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/system/system.h"

int path_format(struct path *out, struct vcs_error *err, const char *format, ...)
{
	va_list args;
	int length;

	va_start(args, format);
	length = vsnprintf(out->text, sizeof(out->text), format, args);
	va_end(args);
	if (length < 0 || (size_t)length >= sizeof(out->text))
		return error_set(err, VCS_ELIMIT, "%.200s...: the path is too long", out->text);
	return 0;
}

int path_join(struct path *out, const char *dir, const char *name, struct vcs_error *err)
{
	if (name[0] == '/')
		return path_format(out, err, "%s", name);
	return path_format(out, err, "%s%s%s", dir, string_ends_with(dir, "/") ? "" : "/", name);
}

int path_parent(struct path *out, const char *path, struct vcs_error *err)
{
	size_t end = strlen(path);

	while (end > 1 && path[end - 1] == '/')
		end--;
	while (end && path[end - 1] != '/')
		end--;
	while (end > 1 && path[end - 1] == '/')
		end--;
	return end ? path_format(out, err, "%.*s", (int)end, path) : path_format(out, err, ".");
}

int path_resolve(struct path *out, const char *path, struct vcs_error *err)
{
	return realpath(path, out->text) ? 0 : error_from_errno(err, "%s", path);
}

void path_append_relative(struct buffer *out, const char *path, const char *dir)
{
	size_t start = out->size;

	for (size_t size; *dir; dir += size + 1) {
		size = strcspn(dir, "/");
		if (out->size == start && !strncmp(path, dir, size) &&
		    (!path[size] || path[size] == '/'))
			path += size + (path[size] == '/');
		else
			buffer_append_string(out, "../");
	}
	buffer_append_string(out, *path || out->size > start ? path : "./");
}

bool path_exists(const char *path)
{
	struct stat info;

	return !lstat(path, &info);
}

bool path_is_directory(const char *path)
{
	struct stat info;

	return !stat(path, &info) && S_ISDIR(info.st_mode);
}

bool path_is_file(const char *path)
{
	struct stat info;

	return !stat(path, &info) && S_ISREG(info.st_mode);
}

int file_open(int *fd, uint64_t *size, const char *path, struct vcs_error *err)
{
	struct stat info;
	int rc;

	*size = 0;
	*fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (*fd < 0)
		return error_from_errno(err, "cannot open %s", path);
	if (fstat(*fd, &info)) {
		rc = error_from_errno(err, "cannot read %s", path);
	} else if (!S_ISREG(info.st_mode)) {
		rc = error_set(err, VCS_EIO, "cannot read %s: not a regular file", path);
	} else {
		*size = (uint64_t)info.st_size;
		return 0;
	}
	close(*fd);
	*fd = -1;
	return rc;
}

int fd_read(size_t *got, int fd, void *data, size_t size, const char *name, struct vcs_error *err)
{
	for (*got = 0; *got < size;) {
		ssize_t step =
			read(fd, (uint8_t *)data + *got, MIN_OF(size - *got, SYSTEM_MAX_TRANSFER));

		if (!step)
			break;
		if (step > 0)
			*got += (size_t)step;
		else if (errno != EINTR)
			return error_from_errno(err, "cannot read %s", name);
	}
	return 0;
}

int fd_read_all(struct buffer *out, int fd, const char *name, struct vcs_error *err)
{
	size_t room, got;
	int rc;

	do {
		if (!buffer_reserve(out, 1))
			return error_no_memory(err);
		room = out->capacity - out->size - 1;
		rc = fd_read(&got, fd, out->data + out->size, room, name, err);
		out->size += got;
	} while (!rc && got == room);
	return rc;
}

int fd_write(int fd, const void *data, size_t size, const char *name, struct vcs_error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t step = write(fd, (const uint8_t *)data + done,
				     MIN_OF(size - done, SYSTEM_MAX_TRANSFER));

		if (step >= 0)
			done += (size_t)step;
		else if (errno != EINTR)
			return error_from_errno(err, "cannot write %s", name);
	}
	return 0;
}

int file_read(struct buffer *out, const char *path, struct vcs_error *err)
{
	uint64_t size;
	int fd, rc = file_open(&fd, &size, path, err);

	buffer_clear(out);
	if (rc)
		return rc;
	/* One spare byte lets the first pass see the end of the file. */
	rc = buffer_reserve(out, size + 1) ? fd_read_all(out, fd, path, err) : error_no_memory(err);
	close(fd);
	return rc;
}

int file_read_input(struct buffer *out, const char *path, struct vcs_error *err)
{
	int fd, rc;

	buffer_clear(out);
	if (!strcmp(path, "-"))
		return fd_read_all(out, STDIN_FILENO, "standard input", err);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_from_errno(err, "cannot open %s", path);
	rc = fd_read_all(out, fd, path, err);
	close(fd);
	return rc;
}

int file_map(struct span *out, const char *path, struct vcs_error *err)
{
	uint64_t size;
	int fd, rc = file_open(&fd, &size, path, err);

	*out = span_of("", 0);
	if (rc)
		return rc;
	if (size) {
		void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

		if (data == MAP_FAILED)
			rc = error_from_errno(err, "cannot map %s", path);
		else
			*out = span_of(data, size);
	}
	close(fd);
	return rc;
}

void file_unmap(struct span *mapping)
{
	if (mapping->size)
		munmap((void *)mapping->data, mapping->size);
	*mapping = span_of(NULL, 0);
}

int file_rename(const char *from, const char *to, struct vcs_error *err)
{
	return rename(from, to) ? error_from_errno(err, "cannot rename %s to %s", from, to) : 0;
}

int dir_list(struct string_list *out, const char *path, struct vcs_error *err)
{
	DIR *dir;
	int rc = 0;

	string_list_release(out);
	dir = opendir(path);
	if (!dir)
		return error_from_errno(err, "cannot list %s", path);
	while (!rc) {
		const struct dirent *entry;

		errno = 0;
		entry = readdir(dir);
		if (!entry) {
			rc = errno ? error_from_errno(err, "cannot list %s", path) : 0;
			break;
		}
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			rc = string_list_add(out, entry->d_name, err);
	}
	closedir(dir);
	string_list_sort(out);
	return rc;
}

int dir_list_optional(struct string_list *out, const char *path, struct vcs_error *err)
{
	int rc = dir_list(out, path, err);

	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int create_one_directory(const char *path, const struct sharing *sharing, bool sync,
				struct vcs_error *err)
{
	int rc;

	if (path_is_directory(path))
		return 0;
	if (mkdir(path, 0777)) {
		if (errno != EEXIST)
			return error_from_errno(err, "cannot create the directory %s", path);
		if (path_is_directory(path))
			return 0;
		/* git removes empty directories at any time. */
		if (!path_exists(path))
			return error_set(err, VCS_ENOTFOUND, "%s was removed meanwhile", path);
		return error_set(err, sync ? VCS_EIO : VCS_EEXISTS,
				 "cannot create the directory %s: a file has that name", path);
	}
	rc = sharing_apply_path(sharing, path, err);
	return rc || !sync ? rc : dir_sync_parent(path, err);
}

static int create_directories(const char *path, const struct sharing *sharing, bool sync,
			      struct vcs_error *err)
{
	struct path prefix;
	int rc = path_format(&prefix, err, "%s", path);

	if (rc || path_is_directory(path))
		return rc;
	for (char *at = prefix.text; !rc && *at; at++) {
		if (*at != '/' || at == prefix.text)
			continue;
		*at = '\0';
		rc = create_one_directory(prefix.text, sharing, sync, err);
		*at = '/';
	}
	return rc ? rc : create_one_directory(path, sharing, sync, err);
}

int dir_create(const char *path, struct vcs_error *err)
{
	return create_directories(path, NULL, true, err);
}

int dir_create_shared(const char *path, const struct sharing *sharing, struct vcs_error *err)
{
	return create_directories(path, sharing, true, err);
}

int dir_create_unsynced(const char *path, const struct sharing *sharing, struct vcs_error *err)
{
	return create_directories(path, sharing, false, err);
}

int dir_create_parent(const char *path, struct vcs_error *err)
{
	struct path parent;
	int rc = path_parent(&parent, path, err);

	return rc ? rc : dir_create(parent.text, err);
}

int dir_sync(const char *path, struct vcs_error *err)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int rc = 0;

	/* Some file systems cannot sync a directory, and say so with EINVAL. */
	if (fd < 0 || (system_sync(fd) && errno != EINVAL))
		rc = error_from_errno(err, "cannot sync the directory %s", path);
	if (fd >= 0)
		close(fd);
	return rc;
}

int dir_sync_parent(const char *path, struct vcs_error *err)
{
	struct path parent;
	int rc = path_parent(&parent, path, err);

	return rc ? rc : dir_sync(parent.text, err);
}

const char *temporary_dir(void)
{
	const char *dir = getenv("TMPDIR");

	return dir && *dir ? dir : "/tmp";
}

static int add_children(struct string_list *paths, const char *dir, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list(&names, dir, err);

	for (size_t i = 0; !rc && i < names.count; i++)
		rc = string_list_adopt(paths, string_format("%s/%s", dir, names.items[i]), err);
	string_list_release(&names);
	return rc;
}

int path_tree_size(uint64_t *out, const char *path, struct vcs_error *err)
{
	struct string_list pending = { 0 };
	int rc = string_list_add(&pending, path, err);

	for (*out = 0; !rc && pending.count;) {
		char *next = pending.items[--pending.count];
		struct stat info;

		if (lstat(next, &info))
			rc = errno == ENOENT ? 0 : error_from_errno(err, "cannot read %s", next);
		else if (S_ISDIR(info.st_mode))
			rc = add_children(&pending, next, err);
		else
			*out += (uint64_t)info.st_size;
		free(next);
	}
	string_list_release(&pending);
	return rc;
}

/* A directory is tried again once, when what it held is gone. Its name then ends in a slash. */
static int remove_last(struct string_list *pending, struct vcs_error *err)
{
	char **last = &pending->items[pending->count - 1], *path = *last;
	int rc;

	if (!remove(path) || errno == ENOENT) {
		free(pending->items[--pending->count]);
		return 0;
	}
	if (errno != ENOTEMPTY && errno != EEXIST)
		return error_from_errno(err, "cannot remove %s", path);
	/* FUSE and NFS keep an open file under another name, and a writer may add more. */
	if (string_ends_with(path, "/"))
		return error_set(err, VCS_EIO, "cannot remove %s: it is in use", path);
	*last = string_format("%s/", path);
	rc = *last ? add_children(pending, path, err) : error_no_memory(err);
	free(path);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int path_remove_tree(const char *path, struct vcs_error *err)
{
	struct string_list pending = { 0 };
	size_t size = strlen(path);
	int rc;

	while (size > 1 && path[size - 1] == '/')
		size--;
	rc = string_list_adopt(&pending, strndup(path, size), err);
	while (!rc && pending.count)
		rc = remove_last(&pending, err);
	string_list_release(&pending);
	return rc;
}
