#include "objects/worktree/checkout/walker.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/system/system.h"
#include "objects/format/syntax/reserved.h"

int fence_init(struct fence *out, const struct worktree *tree, struct vcs_error *err)
{
	const struct vcs_repo *repo = tree->repo;
	const char *dirs[] = { repo->git_dir, repo->common_dir, odb_store_path(repo->odb, 0) };

	out->top_fd = tree->top_fd;
	for (size_t i = 0; i < ARRAY_SIZE(dirs); i++)
		if (stat(dirs[i], &out->forbidden[i]))
			return error_from_errno(err, "cannot read %s", dirs[i]);
	return 0;
}

static int fence_check(const struct fence *fence, int dir_fd, const char *path,
		       struct vcs_error *err)
{
	struct stat info;

	if (fstat(dir_fd, &info))
		return error_from_errno(err, "cannot reach %s", path);
	for (size_t i = 0; i < ARRAY_SIZE(fence->forbidden); i++)
		if (info.st_dev == fence->forbidden[i].st_dev &&
		    info.st_ino == fence->forbidden[i].st_ino)
			return error_set(err, VCS_EINVALID,
					 "refusing to touch '%s': it is in the git directory",
					 path);
	return 0;
}

static const char *name_fault(struct span name, bool is_link)
{
	unsigned reserved = reserved_names(name);

	if (!name.size || span_is(name, ".") || span_is(name, ".."))
		return "it has an empty, '.' or '..' component";
	if (reserved & RESERVED_GIT)
		return "a file system could take part of it for '.git'";
	if (is_link && reserved & RESERVED_GITMODULES)
		return "'.gitmodules' must not be a symbolic link";
	return name.size > NAME_MAX ? "a name in it is too long" : NULL;
}

int path_check_safe(struct span path, uint32_t mode, struct vcs_error *err)
{
	const char *fault = path.size >= PATH_MAX ? "it is too long" : NULL;
	struct span rest = path, name;

	if (memchr(path.data, '\0', path.size))
		fault = "it holds a NUL";
	while (!fault && cursor_take_until(&name, &rest, '/'))
		fault = name_fault(name, false);
	if (!fault)
		fault = name_fault(rest, mode == MODE_SYMLINK);
	if (!fault)
		return 0;
	path.size = MIN_OF(path.size, KIB);
	return error_set(err, VCS_ECORRUPT, "invalid path '%.*s': %s", SPAN_ARG(path), fault);
}

static int current_fd(const struct walker *walker)
{
	return walker->dir.size ? walker->fd : walker->fence->top_fd;
}

static void return_to_top(struct walker *walker)
{
	if (walker->dir.size)
		close(walker->fd);
	buffer_clear(&walker->dir);
}

static int open_directory(int parent, const char *name, bool create)
{
	const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	int fd = openat(parent, name, flags);

	if (fd >= 0 || errno != ENOENT || !create)
		return fd;
	/* Another thread may make it first. */
	return mkdirat(parent, name, 0777) && errno != EEXIST ? -1 : openat(parent, name, flags);
}

/* Goes one level down, to the first @size bytes of @path, or sets @out->dir_fd to -1. */
static int descend(struct place *out, struct walker *walker, const char *path, size_t size,
		   bool create, struct vcs_error *err)
{
	struct span name = span_of(path + walker->dir.size, size - walker->dir.size);
	struct path text;
	int fd, rc = path_format(&text, err, "%.*s", SPAN_ARG(name));

	if (rc)
		return rc;
	if (!buffer_reserve(&walker->dir, name.size + 1))
		return error_no_memory(err);
	fd = open_directory(current_fd(walker), text.text, create);
	out->dir_fd = fd;
	if (fd < 0) {
		if (create || (errno != ENOENT && errno != ENOTDIR && !system_refused_link(errno)))
			return error_from_errno(err, "cannot enter %.*s", (int)size, path);
		out->blocker = span_of(path, errno == ENOENT ? 0 : size);
		return 0;
	}
	rc = fence_check(walker->fence, fd, path, err);
	if (rc) {
		close(fd);
		return rc;
	}
	if (walker->dir.size)
		close(walker->fd);
	walker->fd = fd;
	buffer_append(&walker->dir, name.data, name.size + 1);
	return 0;
}

int walker_find(struct place *out, struct walker *walker, const char *path, bool create,
		struct vcs_error *err)
{
	const char *slash = strrchr(path, '/');
	int rc = 0;

	if (walker->dir.size &&
	    strncmp(path, (const char *)walker->dir.data, walker->dir.size) != 0)
		return_to_top(walker);
	*out = (struct place){ current_fd(walker), .name = slash ? slash + 1 : path };
	while (!rc && out->dir_fd >= 0 && (slash = strchr(path + walker->dir.size, '/')))
		rc = descend(out, walker, path, (size_t)(slash - path), create, err);
	return rc;
}

int walker_stat(struct stat *info, struct place *out, struct walker *walker, const char *path,
		struct vcs_error *err)
{
	int rc = walker_find(out, walker, path, false, err);

	*info = (struct stat){ 0 };
	if (!rc && out->dir_fd >= 0 && fstatat(out->dir_fd, out->name, info, AT_SYMLINK_NOFOLLOW) &&
	    errno != ENOENT)
		return error_from_errno(err, "cannot read %s", path);
	return rc;
}

void walker_release(struct walker *walker)
{
	return_to_top(walker);
	buffer_release(&walker->dir);
}
