#include "objects/worktree/worktree.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/parallel.h"
#include "lib/system/system.h"
#include "objects/repo/advice.h"
#include "objects/repo/locate.h"
#include "objects/repo/refs/refs.h"

static int read_config(struct worktree *tree, struct vcs_error *err)
{
	const struct config *config = tree->repo->config;
	int rc;

	tree->trusts_modes = tree->has_symlinks = tree->trusts_ctime = true;
	rc = config_get_bool(&tree->trusts_modes, config, "core.fileMode", err);
	if (!rc)
		rc = config_get_bool(&tree->has_symlinks, config, "core.symlinks", err);
	if (!rc)
		rc = config_get_bool(&tree->ignores_case, config, "core.ignoreCase", err);
	return rc ? rc : config_get_bool(&tree->trusts_ctime, config, "core.trustCtime", err);
}

static int open_with(struct worktree *tree, struct vcs_repo *repo, const char *index_file,
		     bool lock, unsigned threads, struct vcs_error *err)
{
	struct path path;
	int rc;

	if (!repo->work_tree)
		return error_set(err, VCS_EINVALID, "%s: this command needs a work tree",
				 repo->git_dir);
	tree->top_fd = open(repo->work_tree, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (tree->top_fd < 0)
		return error_from_errno(err, "cannot open %s", repo->work_tree);
	tree->repo = repo;
	tree->threads = parallel_thread_count(threads);
	rc = read_config(tree, err);
	if (!rc)
		rc = index_file && *index_file ?
			     path_join(&path, repo->work_tree, index_file, err) :
			     path_join(&path, repo->git_dir, "index", err);
	tree->lock.sharing = tree->shelter.keep.sharing = &repo->sharing;
	if (!rc && lock)
		rc = newfile_lock(&tree->lock, path.text, err);
	if (rc)
		return rc;
	rc = index_read(&tree->index, path.text, repo->hash, err);
	if (!rc && tree->index.sparse)
		return error_set(
			err, VCS_EUNSUPPORTED,
			"%s is a sparse index; %s`git sparse-checkout reapply --no-sparse-index` makes it a full one",
			path.text, advice_before_git(repo->hash));
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int worktree_open(struct worktree *tree, struct vcs_repo *repo, bool lock, unsigned threads,
		  struct vcs_error *err)
{
	return open_with(tree, repo, getenv("GIT_INDEX_FILE"), lock, threads, err);
}

int worktree_open_nested(struct worktree *tree, struct vcs_repo *repo, struct vcs_error *err)
{
	return open_with(tree, repo, NULL, false, 0, err);
}

void worktree_release(struct worktree *tree)
{
	if (tree->repo)
		close(tree->top_fd);
	index_release(&tree->index);
	newfile_release(&tree->lock);
	shelter_release(&tree->shelter);
	*tree = (struct worktree){ 0 };
}

int worktree_caseless_paths(struct caseless_set *out, const struct worktree *tree,
			    struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && tree->ignores_case && i < tree->index.count; i++)
		rc = caseless_add(out, tree->index.entries[i].path, err);
	caseless_sort(out);
	return rc;
}

int worktree_check_clash(const struct caseless_set *paths, struct span path, struct vcs_error *err)
{
	const struct span *other = caseless_find_clash(paths, path);

	if (!other)
		return 0;
	return error_set(
		err, VCS_ECONFLICT,
		"'%.*s' and '%.*s' cannot both exist where case is ignored (core.ignoreCase); rename one, or work on a file system that tells them apart",
		SPAN_ARG(path), SPAN_ARG(*other));
}

struct index_stat index_stat_from(const struct stat *info)
{
	return (struct index_stat){
		.ctime_seconds = (uint32_t)stat_ctime(info).tv_sec,
		.ctime_nanoseconds = (uint32_t)stat_ctime(info).tv_nsec,
		.mtime_seconds = (uint32_t)stat_mtime(info).tv_sec,
		.mtime_nanoseconds = (uint32_t)stat_mtime(info).tv_nsec,
		.device = (uint32_t)info->st_dev,
		.inode = (uint32_t)info->st_ino,
		.uid = info->st_uid,
		.gid = info->st_gid,
		.size = (uint32_t)info->st_size,
	};
}

uint32_t worktree_mode(const struct worktree *tree, const struct stat *info,
		       const struct index_entry *entry)
{
	if (S_ISLNK(info->st_mode) || (!tree->has_symlinks && entry && entry->mode == MODE_SYMLINK))
		return MODE_SYMLINK;
	if (!tree->trusts_modes)
		return entry && entry->mode == MODE_EXECUTABLE ? MODE_EXECUTABLE : MODE_FILE;
	return info->st_mode & S_IXUSR ? MODE_EXECUTABLE : MODE_FILE;
}

int worktree_read(struct buffer *out, const struct worktree *tree, const char *path,
		  const struct stat *info, struct vcs_error *err)
{
	ssize_t size;
	int fd, rc;

	buffer_clear(out);
	if (!buffer_reserve(out, S_ISLNK(info->st_mode) ? PATH_MAX : (size_t)info->st_size + 1))
		return error_no_memory(err);
	if (S_ISLNK(info->st_mode)) {
		size = readlinkat(tree->top_fd, path, (char *)out->data, PATH_MAX);
		out->size = (size_t)MAX_OF(size, 0);
		return size < 0 ? error_from_errno(err, "cannot read the link %s", path) : 0;
	}
	fd = openat(tree->top_fd, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return error_from_errno(err, "cannot open %s", path);
	rc = fd_read_all(out, fd, path, err);
	close(fd);
	return rc;
}

bool worktree_is_repository(const struct worktree *tree, const char *path)
{
	struct repo_location location;
	struct path dot_git;

	return !path_format(&dot_git, NULL, "%s/%s/.git", tree->repo->work_tree, path) &&
	       path_exists(dot_git.text) && !repo_locate_at(&location, dot_git.text, NULL);
}

int worktree_submodule_head(struct vcs_oid *out, const struct worktree *tree, const char *path,
			    struct vcs_error *err)
{
	struct vcs_repo *module = NULL;
	struct path dot_git;
	int rc = path_format(&dot_git, err, "%s/%s/.git", tree->repo->work_tree, path);

	if (!rc)
		rc = repo_open(&module, dot_git.text, err);
	if (!rc && module->hash != tree->repo->hash)
		rc = error_set(err, VCS_EUNSUPPORTED,
			       "%s uses %s, so it cannot be a submodule under %s", path,
			       module->hash->name, tree->repo->hash->name);
	if (!rc)
		rc = refs_resolve(out, module, "HEAD", err);
	repo_free(module);
	return rc;
}
