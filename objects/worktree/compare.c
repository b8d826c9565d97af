/* Whether files still are what the index says, by their stat data where that can tell. */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/parallel.h"
#include "objects/repo/hooks.h"
#include "objects/repo/intake/intake.h"
#include "objects/worktree/attributes.h"
#include "objects/worktree/worktree.h"

#define ENTRIES_PER_TASK 256

struct comparer {
	_Alignas(CACHE_LINE) struct buffer contents;
	struct buffer real_dir; /* the last directory found to have no link on its way */
	struct attributes *attributes;
	bool refreshed;
};

struct file_comparison {
	struct worktree *tree;
	const struct pathspec *pathspec;
	bool racy_only;
	struct vcs_oid empty_blob;
	uint8_t *states;
	struct intake *hasher;
	struct comparer *comparers;
};

/*
 * A file may have changed again within the tick in which the index was written. git may be built
 * to see only seconds, and shares the file, so a tick is a second.
 */
static bool is_racy(const struct index *index, const struct index_entry *entry)
{
	return entry->mode != MODE_GITLINK && !(entry->flags & INDEX_UP_TO_DATE) &&
	       index->mtime.tv_sec && (uint32_t)index->mtime.tv_sec <= entry->stat.mtime_seconds;
}

static bool stat_is_same(const struct worktree *tree, struct index_stat old, struct index_stat now)
{
	old.device = now.device;
	if (!tree->trusts_ctime) {
		old.ctime_seconds = now.ctime_seconds;
		old.ctime_nanoseconds = now.ctime_nanoseconds;
	}
	return !memcmp(&old, &now, sizeof(old));
}

static bool dirs_are_real(const struct worktree *tree, struct buffer *known, const char *path)
{
	size_t shared = 0;
	struct stat info;

	for (size_t i = 0; i < known->size && known->data[i] == (uint8_t)path[i]; i++)
		shared = path[i] == '/' ? i + 1 : shared;
	known->size = shared;
	for (const char *slash; !known->failed && (slash = strchr(path + known->size, '/'));) {
		shared = known->size;
		buffer_append(known, path + shared, (size_t)(slash - path) - shared);
		if (fstatat(tree->top_fd, buffer_string(known), &info, AT_SYMLINK_NOFOLLOW) ||
		    !S_ISDIR(info.st_mode)) {
			known->size = shared;
			return false;
		}
		buffer_append_byte(known, '/');
	}
	return true;
}

static int name_large_file(struct vcs_oid *id, const struct file_comparison *comparison,
			   unsigned worker, const char *path, uint64_t size, struct vcs_error *err)
{
	int fd = openat(comparison->tree->top_fd, path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	int rc;

	if (fd < 0)
		return error_from_errno(err, "cannot open %s", path);
	rc = intake_file(id, comparison->hasher, worker, fd, size, path, err);
	close(fd);
	return rc;
}

/* Bytes that differ may be a conversion of the same blob, and then vcs cannot tell. */
static int compare_contents(bool *same, const struct file_comparison *comparison, unsigned worker,
			    const struct index_entry *entry, const struct stat *info,
			    struct vcs_error *err)
{
	struct comparer *self = &comparison->comparers[worker];
	const char *path = (const char *)entry->path.data;
	bool is_large = (uint64_t)info->st_size > OBJECT_STREAM_SIZE;
	struct vcs_oid id = { { 0 } };
	struct span contents;
	int rc = is_large ? name_large_file(&id, comparison, worker, path, (uint64_t)info->st_size,
					    err) :
			    worktree_read(&self->contents, comparison->tree, path, info, err);

	contents = buffer_span(&self->contents);
	if (!rc && !is_large)
		id = object_id(comparison->tree->repo->hash, VCS_OBJECT_BLOB, contents);
	if (!rc)
		rc = object_check_collision(&id, comparison->tree->repo->hash, path, err);
	*same = oid_equal(&id, &entry->id);
	if (rc || *same || comparison->racy_only || S_ISLNK(info->st_mode))
		return rc;
	if (!self->attributes)
		rc = attributes_open(&self->attributes, comparison->tree->repo, NULL, NULL, err);
	return rc ? rc :
		    attributes_check(self->attributes, path, TO_REPOSITORY,
				     is_large ? NULL : &contents, err);
}

static int compare_gitlink(uint8_t *state, const struct worktree *tree,
			   const struct index_entry *entry, struct vcs_error *err)
{
	const char *path = (const char *)entry->path.data;
	struct vcs_oid head = entry->id;
	int rc = worktree_is_repository(tree, path) ?
			 worktree_submodule_head(&head, tree, path, err) :
			 0;

	*state = rc || oid_equal(&head, &entry->id) ? FILE_CLEAN : FILE_MODIFIED;
	if (entry->stage || entry->flags & INDEX_INTENT_TO_ADD)
		*state = FILE_MODIFIED;
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static bool has_commit_checked_out(const struct worktree *tree, const char *path)
{
	struct vcs_oid head;

	return worktree_is_repository(tree, path) &&
	       worktree_submodule_head(&head, tree, path, NULL) != VCS_ENOTFOUND;
}

static int compare_file(uint8_t *state, const struct file_comparison *comparison, unsigned worker,
			struct index_entry *entry, const struct stat *info, struct vcs_error *err)
{
	const struct worktree *tree = comparison->tree;
	uint32_t mode = worktree_mode(tree, info, entry);
	struct index_stat now = index_stat_from(info);
	bool stat_same = stat_is_same(tree, entry->stat, now), same;
	int rc;

	*state = (mode ^ entry->mode) & MODE_TYPE_MASK ? FILE_TYPE_CHANGED : FILE_MODIFIED;
	if (mode != entry->mode || entry->stage || entry->flags & INDEX_INTENT_TO_ADD ||
	    (entry->stat.size && entry->stat.size != now.size))
		return 0;
	/* A size of 0 may be git's mark on an entry that it could not vouch for. */
	if (stat_same && !is_racy(&tree->index, entry) &&
	    (now.size || oid_equal(&entry->id, &comparison->empty_blob))) {
		*state = FILE_CLEAN;
		return 0;
	}
	rc = compare_contents(&same, comparison, worker, entry, info, err);
	if (rc || !same)
		return rc;
	*state = FILE_CLEAN;
	entry->stat = now;
	entry->flags |= INDEX_UP_TO_DATE;
	comparison->comparers[worker].refreshed = true;
	return 0;
}

static int compare_entry(uint8_t *state, const struct file_comparison *comparison, unsigned worker,
			 struct index_entry *entry, struct vcs_error *err)
{
	const struct worktree *tree = comparison->tree;
	struct buffer *real_dir = &comparison->comparers[worker].real_dir;
	const char *path = (const char *)entry->path.data;
	struct stat info;

	*state = FILE_DELETED;
	if (!dirs_are_real(tree, real_dir, path) || real_dir->failed)
		return buffer_check(real_dir, err);
	if (fstatat(tree->top_fd, path, &info, AT_SYMLINK_NOFOLLOW))
		return errno == ENOENT || errno == ENOTDIR ?
			       0 :
			       error_from_errno(err, "cannot read %s", path);
	if (S_ISREG(info.st_mode) || S_ISLNK(info.st_mode))
		return compare_file(state, comparison, worker, entry, &info, err);
	if (S_ISDIR(info.st_mode) && entry->mode == MODE_GITLINK)
		return compare_gitlink(state, tree, entry, err);
	/* git takes a device or a pipe for a regular file that it cannot vouch for. */
	if (!S_ISDIR(info.st_mode))
		*state = S_ISREG(entry->mode) ? FILE_MODIFIED : FILE_TYPE_CHANGED;
	else if (has_commit_checked_out(tree, path))
		*state = FILE_TYPE_CHANGED;
	return 0;
}

static int compare_task(void *context, unsigned worker, size_t first, size_t end,
			struct vcs_error *err)
{
	const struct file_comparison *comparison = context;
	struct index *index = &comparison->tree->index;
	int rc = 0;

	for (size_t i = first; !rc && i < end; i++) {
		struct index_entry *entry = &index->entries[i];

		if (!(entry->flags & (INDEX_SKIP_WORKTREE | INDEX_ASSUME_VALID)) &&
		    (comparison->racy_only ? is_racy(index, entry) :
					     pathspec_matches(comparison->pathspec,
							      (const char *)entry->path.data)))
			rc = compare_entry(&comparison->states[i], comparison, worker, entry, err);
	}
	return rc;
}

static int compare(struct file_comparison *comparison, struct vcs_error *err)
{
	struct worktree *tree = comparison->tree;
	/* These ids are only compared, never stored. */
	const struct intake_options hashing = { tree->threads, .hash_only = true };
	int rc = intake_open(&comparison->hasher, NULL, tree->repo->hash, &hashing, err);

	comparison->empty_blob = object_id(tree->repo->hash, VCS_OBJECT_BLOB, span_of(NULL, 0));
	comparison->states = array_new(tree->index.count, sizeof(*comparison->states));
	comparison->comparers = parallel_state_new(tree->threads, sizeof(*comparison->comparers));
	if (!rc && (!comparison->states || !comparison->comparers))
		rc = error_no_memory(err);
	if (!rc)
		rc = parallel_ranges(tree->threads, tree->index.count, ENTRIES_PER_TASK,
				     compare_task, comparison, err);
	for (unsigned i = 0; comparison->comparers && i < tree->threads; i++) {
		tree->refreshed = tree->refreshed || comparison->comparers[i].refreshed;
		buffer_release(&comparison->comparers[i].contents);
		buffer_release(&comparison->comparers[i].real_dir);
		attributes_free(comparison->comparers[i].attributes);
	}
	free(comparison->comparers);
	intake_free(comparison->hasher);
	return rc;
}

int worktree_compare(uint8_t **states, struct worktree *tree, const struct pathspec *pathspec,
		     struct vcs_error *err)
{
	struct file_comparison comparison = { .tree = tree, .pathspec = pathspec };
	int rc = compare(&comparison, err);

	*states = comparison.states;
	return rc;
}

/* The new file's later time would vouch for racy entries, so those that changed get git's mark. */
int worktree_save_index(struct worktree *tree, struct vcs_error *err)
{
	struct file_comparison comparison = { .tree = tree, .racy_only = true };
	const struct hook hook = { "post-index-change",
				   .args = { tree->files_written ? "1" : "0", "0" } };
	int rc = compare(&comparison, err);

	for (size_t i = 0; !rc && i < tree->index.count; i++)
		if (comparison.states[i] != FILE_CLEAN)
			tree->index.entries[i].stat.size = 0;
	free(comparison.states);
	if (!rc)
		rc = index_write(&tree->lock, &tree->index, err);
	if (!rc)
		rc = newfile_commit(&tree->lock, NULL, err);
	if (!rc)
		rc = shelter_restore(&tree->shelter, tree->repo, err);
	if (!rc)
		hook_notify(tree->repo, &hook);
	return rc;
}
