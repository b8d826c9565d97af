#include "lib/small_file.h"

#include <sys/stat.h>

int commit_with_mtime(struct newfile *file, struct timespec mtime, struct vcs_error *err)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT }, mtime };
	int rc = newfile_flush(file, err);

	if (!rc && futimens(file->fd, times))
		rc = error_from_errno(err, "cannot set the time of %s", file->path);
	return rc ? rc : newfile_commit(file, NULL, err);
}
