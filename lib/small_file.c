#include "lib/small_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "lib/owner.h"
#include "lib/system/system.h"

int file_put(const char *dir, const char *name, struct span contents, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, dir, name, err);

	if (!rc)
		rc = dir_create_parent(path.text, err);
	return rc ? rc : file_replace(path.text, contents, err);
}

int file_put_buffer(const char *dir, const char *name, const struct buffer *contents,
		    struct vcs_error *err)
{
	int rc = buffer_check(contents, err);

	return rc ? rc : file_put(dir, name, buffer_span(contents), err);
}

static int read_entry(struct buffer *out, bool *is_link, const char *path, struct vcs_error *err)
{
	struct path target = { "" };

	*is_link = readlink(path, target.text, sizeof(target.text) - 1) > 0;
	if (!*is_link)
		return file_read(out, path, err);
	buffer_append_string(out, target.text);
	return buffer_check(out, err);
}

static int make_entry(const char *path, bool is_link, struct buffer *contents,
		      struct vcs_error *err)
{
	int fd, rc = path_remove_tree(path, err);

	if (rc || (is_link && !symlink(buffer_string(contents), path)))
		return rc;
	fd = is_link ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0)
		return error_from_errno(err, "cannot create %s", path);
	rc = fd_write(fd, contents->data, contents->size, path, err);
	(void)system_sync(fd);
	close(fd);
	return rc;
}

int copy_over(const char *from, const char *to, const char *scratch_dir, struct vcs_error *err)
{
	struct buffer wanted = { 0 }, present = { 0 };
	bool is_link, was_link;
	struct path copy;
	int rc = read_entry(&wanted, &is_link, from, err);

	if (!rc && (read_entry(&present, &was_link, to, NULL) || was_link != is_link ||
		    strcmp(buffer_string(&wanted), buffer_string(&present)) != 0)) {
		rc = path_join(&copy, scratch_dir, "copy", err);
		if (!rc)
			rc = make_entry(copy.text, is_link, &wanted, err);
		if (!rc)
			rc = owner_imitate(copy.text, from, err);
		if (!rc)
			rc = file_rename(copy.text, to, err);
	}
	buffer_release(&wanted);
	buffer_release(&present);
	return rc;
}

int commit_with_mtime(struct newfile *file, struct timespec mtime, struct vcs_error *err)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, mtime };
	int rc = newfile_flush(file, err);

	if (!rc && futimens(file->fd, times))
		rc = error_from_errno(err, "cannot set the time of %s", file->path);
	return rc ? rc : newfile_commit(file, NULL, err);
}
