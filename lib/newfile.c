#include "lib/newfile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lib/claim.h"
#include "lib/system/system.h"

#define QUEUE_SIZE (256 * KIB)
#define WRITEBACK_STEP (8 * MIB)
#define CLAIM_ATTEMPTS 8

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
	rc = error_from_errno(err, "cannot create %s", path);
	free(path);
	return rc;
}

/* Leaves the name alone, which may be another's by now. */
static void disown(struct newfile *file)
{
	close(file->fd);
	free(file->path);
	file->path = NULL;
}

static int create_claimed(struct newfile *file, char *path, mode_t mode, struct vcs_error *err)
{
	int rc = create_exclusively(file, path, mode, err);

	if (rc)
		return rc;
	if (!claim_take(file->fd, file->path)) {
		rc = error_set(err, VCS_ELOCKED, "%s was removed by another process", file->path);
		disown(file);
		return rc;
	}
	file->claim_fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 1);
	if (file->claim_fd < 0)
		return error_from_errno(err, "cannot create %s", file->path);
	return sharing_apply(file->sharing, file->fd, file->path, err);
}

int newfile_create(struct newfile *file, const char *dir, const char *prefix, mode_t mode,
		   struct vcs_error *err)
{
	int rc = VCS_ELOCKED;

	/* Beside a sync, a listing costs little. */
	if (!file->skip_sync && string_starts_with(prefix, "tmp"))
		claim_clear_dir(dir);
	for (unsigned attempt = 0; rc == VCS_ELOCKED && attempt < CLAIM_ATTEMPTS; attempt++) {
		char *path = string_format("%s/%s%s-%016" PRIx64, dir, prefix, claim_mark().text,
					   random_u64());

		rc = create_claimed(file, path, mode, err);
	}
	return rc;
}

int newfile_draft(struct newfile *file, const char *target, struct vcs_error *err)
{
	struct path draft;
	struct stat old;
	int rc = lock_draft_path(&draft, target, err);

	if (rc)
		return rc;
	file->target = strdup(target);
	if (!file->target)
		return error_no_memory(err);
	/* Only a killed holder of the lock can have left one. */
	if (path_exists(draft.text))
		unlink(draft.text);
	rc = create_exclusively(file, strdup(draft.text), 0666, err);
	if (!rc && !stat(target, &old) && S_ISREG(old.st_mode) &&
	    fchmod(file->fd, old.st_mode & 0777))
		rc = error_from_errno(err, "cannot set the permissions of %s", file->path);
	return rc ? rc : sharing_apply(file->sharing, file->fd, file->path, err);
}

int newfile_lock(struct newfile *file, const char *target, struct vcs_error *err)
{
	int rc;

	file->lock.sharing = file->sharing;
	rc = locks_take(&file->lock, target, err);
	return rc ? rc : newfile_draft(file, target, err);
}

static void drop_claim(struct newfile *file)
{
	locks_release(&file->lock);
	if (file->claim_fd > 0)
		close(file->claim_fd);
	file->claim_fd = 0;
}

/* Lets the disk work while we do, so that the final sync of a large file has little left. */
static void start_writeback(struct newfile *file)
{
	if (file->size - file->sent_size < WRITEBACK_STEP || file->skip_sync)
		return;
	system_start_writeback(file->fd, file->sent_size);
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
	if (!rc && !file->skip_sync && system_sync(file->fd))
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
		rc = sharing_check(file->sharing, err);
	if (!rc)
		rc = file_rename(file->path, target, err);
	if (rc)
		return rc;
	free(file->path);
	file->path = NULL;
	drop_claim(file);
	return file->skip_sync ? 0 : dir_sync_parent(target, err);
}

int newfile_commit_removal(struct newfile *file, struct vcs_error *err)
{
	int rc = sharing_check(file->sharing, err);

	if (rc)
		return rc;
	if (!unlink(file->target))
		return dir_sync_parent(file->target, err);
	return errno == ENOENT ? 0 : error_from_errno(err, "cannot remove %s", file->target);
}

void newfile_release(struct newfile *file)
{
	if (file->path) {
		if (file->fd >= 0)
			close(file->fd);
		unlink(file->path);
	}
	drop_claim(file);
	free(file->path);
	free(file->target);
	buffer_release(&file->queued);
	*file = (struct newfile){ 0 };
}

/* @rc tells how starting @file went. */
static int fill_and_commit(int rc, struct newfile *file, struct span contents,
			   struct vcs_error *err)
{
	if (!rc)
		rc = newfile_write(file, contents.data, contents.size, err);
	if (!rc)
		rc = newfile_commit(file, NULL, err);
	newfile_release(file);
	return rc;
}

int file_replace(const char *path, struct span contents, struct vcs_error *err)
{
	return file_replace_shared(path, contents, NULL, err);
}

int file_replace_shared(const char *path, struct span contents, const struct sharing *sharing,
			struct vcs_error *err)
{
	struct newfile file = { .sharing = sharing };

	return fill_and_commit(newfile_lock(&file, path, err), &file, contents, err);
}

int file_replace_locked(const char *path, struct span contents, const struct sharing *sharing,
			struct vcs_error *err)
{
	struct newfile file = { .sharing = sharing };

	return fill_and_commit(newfile_draft(&file, path, err), &file, contents, err);
}
