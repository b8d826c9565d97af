#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/file.h"
#include "lib/system/system.h"
#include "lib/system/variant.h"

#if IS_BSD
#include <sys/mount.h>
#include <sys/param.h>
#endif

int system_sync(int fd)
{
#ifdef __APPLE__
	/* There fsync() leaves the data in the drive's cache. Some file systems have only that. */
	if (!fcntl(fd, F_FULLFSYNC))
		return 0;
	if (errno != ENOTSUP && errno != EOPNOTSUPP && errno != ENOTTY && errno != EINVAL)
		return -1;
#endif
	return fsync(fd);
}

void system_start_writeback(UNUSED int fd, UNUSED uint64_t offset)
{
#if USE_LINUX_CALLS
	sync_file_range(fd, (off_t)offset, 0, SYNC_FILE_RANGE_WRITE);
#endif
}

int system_grow_file(int fd, uint64_t end, size_t size)
{
#if USE_LINUX_CALLS
	errno = posix_fallocate(fd, (off_t)end, (off_t)size);
	return errno ? -1 : 0;
#else
	/* macOS has no posix_fallocate(), and FreeBSD refuses it on ZFS. */
	static const uint8_t zeros[64 * KIB];

	for (size_t done = 0; done < size;) {
		ssize_t step =
			pwrite(fd, zeros, MIN_OF(sizeof(zeros), size - done), (off_t)(end + done));

		if (step >= 0)
			done += (size_t)step;
		else if (errno != EINTR)
			return -1;
	}
	return 0;
#endif
}

int system_open_unnamed(UNUSED const char *dir)
{
#if USE_LINUX_CALLS
	return open(dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
#else
	errno = ENOTSUP;
	return -1;
#endif
}

bool system_refused_link(int failure)
{
#ifdef __FreeBSD__
	if (failure == EMLINK)
		return true;
#endif
	return failure == ELOOP;
}

#if IS_BSD

bool system_is_mount_root(const char *path)
{
	struct stat self, root;
	struct statfs mount;

	return !statfs(path, &mount) && !stat(mount.f_mntonname, &root) && !stat(path, &self) &&
	       is_same_file(&self, &root);
}

/* These systems look for the source of a rename first, so Linux's test would always pass. */
bool system_same_mount(const char *dir, const char *other)
{
	struct statfs first, second;

	return statfs(dir, &first) || statfs(other, &second) ||
	       !strcmp(first.f_mntonname, second.f_mntonname);
}

#else

bool system_is_mount_root(UNUSED const char *path)
{
#ifdef STATX_ATTR_MOUNT_ROOT
	struct statx info;

	return !statx(AT_FDCWD, path, 0, 0, &info) && info.stx_attributes & STATX_ATTR_MOUNT_ROOT;
#else
	return false;
#endif
}

/* A rename between mounts fails as such even if its source is missing, bind mounts included. */
bool system_same_mount(const char *dir, const char *other)
{
	struct path from, to;

	return path_join(&from, dir, ".vcs-no-such-file", NULL) ||
	       path_join(&to, other, ".vcs-no-such-file", NULL) || !rename(from.text, to.text) ||
	       errno != EXDEV;
}

#endif
