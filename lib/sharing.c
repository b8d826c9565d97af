#include "lib/sharing.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/file.h"
#include "lib/system/system.h"

static bool changes_nothing(const struct sharing *sharing)
{
	return !sharing || (!sharing->mode && !sharing->give_away);
}

static mode_t shared_mode(const struct sharing *sharing, mode_t old)
{
	mode_t bits = old & S_IWUSR ? sharing->mode : sharing->mode & 0444, mode;

	if (old & S_IXUSR)
		bits |= (bits & 0444) >> 2;
	mode = (old & (sharing->exact ? 07000 : 07777)) | bits;
	/* So that what is made in it later stays with the group. */
	return S_ISDIR(old) && mode & 060 ? mode | S_ISGID : mode;
}

/*
 * The owner of the directory could replace the file anyway, so no link that someone plants in the
 * tree wins them a file elsewhere.
 */
static int give_away(int fd, const struct stat *file, const char *path, struct vcs_error *err)
{
	const char *slash = strrchr(path, '/');
	struct stat dir, named;
	struct path parent;
	int dir_fd, rc = path_parent(&parent, path, err);

	if (rc)
		return rc;
	dir_fd = open(parent.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (dir_fd < 0)
		return error_from_errno(err, "cannot open %s", parent.text);
	if (fstat(dir_fd, &dir) ||
	    fstatat(dir_fd, slash ? slash + 1 : path, &named, AT_SYMLINK_NOFOLLOW))
		rc = error_from_errno(err, "cannot read %s", path);
	/* Root may lack the right, as on NFS, and a container may not know the owner. */
	else if (is_same_file(file, &named) &&
		 (file->st_uid != dir.st_uid || file->st_gid != dir.st_gid) &&
		 fchown(fd, dir.st_uid, dir.st_gid) && errno != EPERM && errno != EINVAL)
		rc = error_from_errno(err, "cannot set the owner of %s", path);
	close(dir_fd);
	return rc;
}

int sharing_apply(const struct sharing *sharing, int fd, const char *path, struct vcs_error *err)
{
	struct stat info;
	mode_t mode;

	if (changes_nothing(sharing))
		return 0;
	if (fstat(fd, &info))
		return error_from_errno(err, "cannot read %s", path);
	mode = shared_mode(sharing, info.st_mode);
	if (sharing->mode && mode != (info.st_mode & 07777) && fchmod(fd, mode))
		return error_from_errno(err, "cannot set the permissions of %s", path);
	return sharing->give_away ? give_away(fd, &info, path, err) : 0;
}

int sharing_apply_path(const struct sharing *sharing, const char *path, struct vcs_error *err)
{
	int fd, rc;

	if (changes_nothing(sharing))
		return 0;
	fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return system_refused_link(errno) ? 0 :
						    error_from_errno(err, "cannot open %s", path);
	rc = sharing_apply(sharing, fd, path, err);
	close(fd);
	return rc;
}
