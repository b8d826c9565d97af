#include "lib/temp_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/claim.h"
#include "lib/newfile.h"

/* Each further attempt means that another process took the new directory for abandoned. */
#define MAX_ATTEMPTS 16

/* VCS_ELOCKED if another process got to it first. */
static int create_claimed(struct temp_dir *dir, const char *path, mode_t mode,
			  struct vcs_error *err)
{
	int fd, rc = 0;

	if (mkdir(path, mode))
		return error_from_errno(err, "cannot create the directory %s", path);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0 && errno != ENOENT)
		rc = error_from_errno(err, "cannot open %s", path);
	else if (fd < 0 || !claim_take(fd, path))
		rc = error_set(err, VCS_ELOCKED, "another process removed %s; try again", path);
	else if (!(dir->path = strdup(path)))
		rc = error_no_memory(err);
	dir->claim = fd;
	if (rc && fd >= 0)
		close(fd);
	if (rc)
		rmdir(path);
	return rc;
}

int temp_dir_create(struct temp_dir *dir, const char *parent, const char *prefix, bool private,
		    struct vcs_error *err)
{
	struct path path;
	int rc = VCS_ELOCKED;

	claim_clear_dir(parent);
	for (int attempt = 0; rc == VCS_ELOCKED && attempt < MAX_ATTEMPTS; attempt++) {
		rc = path_format(&path, err, "%s/%s%s-%016" PRIx64, parent, prefix,
				 claim_mark().text, random_u64());
		if (!rc)
			rc = create_claimed(dir, path.text, private ? 0700 : 0777, err);
	}
	return rc;
}

int temp_dir_put(const struct temp_dir *dir, const char *name, struct buffer *text,
		 struct vcs_error *err)
{
	struct path path;
	int fd, rc = buffer_check(text, err);

	if (!rc)
		rc = path_join(&path, dir->path, name, err);
	if (rc)
		return rc;
	fd = open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (fd < 0)
		return error_from_errno(err, "cannot create %s", path.text);
	rc = fd_write(fd, text->data, text->size, path.text, err);
	if (close(fd) && !rc)
		rc = error_from_errno(err, "cannot write %s", path.text);
	buffer_clear(text);
	return rc;
}

void temp_dir_release(struct temp_dir *dir)
{
	if (dir->path) {
		path_remove_tree(dir->path, NULL);
		close(dir->claim);
	}
	free(dir->path);
	*dir = (struct temp_dir){ 0 };
}
