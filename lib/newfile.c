#include "lib/newfile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define QUEUE_SIZE (256 * KIB)
#define WRITEBACK_STEP (8 * MIB)

uint64_t random_u64(void)
{
	struct timespec now;
	uint64_t value;

	if (!getentropy(&value, sizeof(value)))
		return value;
	clock_gettime(CLOCK_REALTIME, &now);
	return ((uint64_t)now.tv_nsec << 32 | (uint64_t)getpid()) ^ (uintptr_t)&now;
}

/* Takes @path over. */
static int create_exclusively(struct newfile *file, char *path, mode_t mode, struct vcs_error *err)
{
	int rc;

	if (!path)
		return error_no_memory(err);
	file->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (file->fd >= 0) {
		file->path = path;
		return 0;
	}
	if (errno == EEXIST)
		rc = error_set(
			err, VCS_ELOCKED,
			"%s exists: another process is at work here; if none is, remove the file",
			path);
	else
		rc = error_from_errno(err, "cannot create %s", path);
	free(path);
	return rc;
}

int newfile_create(struct newfile *file, const char *dir, const char *prefix, mode_t mode,
		   struct vcs_error *err)
{
	char *path = string_format("%s/%s%016" PRIx64, dir, prefix, random_u64());

	return create_exclusively(file, path, mode, err);
}

int newfile_lock(struct newfile *file, const char *target, struct vcs_error *err)
{
	struct stat old;
	int rc;

	file->target = strdup(target);
	if (!file->target)
		return error_no_memory(err);
	rc = create_exclusively(file, string_format("%s.lock", target), 0666, err);
	if (!rc && !stat(target, &old) && S_ISREG(old.st_mode) &&
	    fchmod(file->fd, old.st_mode & 07777))
		rc = error_from_errno(err, "cannot set the permissions of %s", file->path);
	return rc;
}

/* Lets the disk work while we do, so that the final sync of a large file has little left. */
static void start_writeback(struct newfile *file)
{
	if (file->size - file->sent_size < WRITEBACK_STEP || file->skip_sync)
		return;
#ifdef SYNC_FILE_RANGE_WRITE
	sync_file_range(file->fd, (off_t)file->sent_size, 0, SYNC_FILE_RANGE_WRITE);
#endif
	file->sent_size = file->size;
}

int newfile_flush(struct newfile *file, struct vcs_error *err)
{
	int rc = buffer_check(&file->queued, err);

	if (!rc)
		rc = fd_write(file->fd, file->queued.data, file->queued.size, file->path, err);
	file->queued.size = 0;
	start_writeback(file);
	return rc;
}

int newfile_write(struct newfile *file, const void *data, size_t size, struct vcs_error *err)
{
	int rc = file->queued.size + size > QUEUE_SIZE ? newfile_flush(file, err) : 0;

	if (rc)
		return rc;
	file->size += size;
	if (size > QUEUE_SIZE)
		return fd_write(file->fd, data, size, file->path, err);
	buffer_append(&file->queued, data, size);
	return buffer_check(&file->queued, err);
}

int newfile_close(struct newfile *file, struct vcs_error *err)
{
	int rc;

	if (file->fd < 0)
		return 0;
	rc = newfile_flush(file, err);
	if (!rc && !file->skip_sync && fsync(file->fd))
		rc = error_from_errno(err, "cannot sync %s", file->path);
	if (close(file->fd) && !rc)
		rc = error_from_errno(err, "cannot write %s", file->path);
	file->fd = -1;
	buffer_release(&file->queued);
	return rc;
}

int newfile_commit(struct newfile *file, const char *target, struct vcs_error *err)
{
	int rc = newfile_close(file, err);

	if (!target)
		target = file->target;
	if (!rc)
		rc = file_rename(file->path, target, err);
	if (rc)
		return rc;
	free(file->path);
	file->path = NULL;
	return file->skip_sync ? 0 : dir_sync_parent(target, err);
}

void newfile_release(struct newfile *file)
{
	if (file->path) {
		if (file->fd >= 0)
			close(file->fd);
		unlink(file->path);
	}
	free(file->path);
	free(file->target);
	buffer_release(&file->queued);
	*file = (struct newfile){ 0 };
}

int file_replace(const char *path, struct span contents, struct vcs_error *err)
{
	struct newfile file = { 0 };
	int rc = newfile_lock(&file, path, err);

	if (!rc)
		rc = newfile_write(&file, contents.data, contents.size, err);
	if (!rc)
		rc = newfile_commit(&file, NULL, err);
	newfile_release(&file);
	return rc;
}
