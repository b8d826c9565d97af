#include "objects/worktree/add/blobs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "objects/format/syntax/reserved.h"
#include "objects/repo/intake/intake.h"
#include "objects/worktree/attributes.h"

#define FILES_PER_TASK 64
#define TASKS_PER_THREAD 4
/* A batch this small is still in the cache when it is hashed and compressed. */
#define BATCH_BYTES (512 * KIB)

struct file_reader {
	_Alignas(CACHE_LINE) struct buffer file;
	struct buffer batch; /* the bodies of @jobs, end to end */
	struct object_job jobs[FILES_PER_TASK];
	size_t job_count;
	struct attributes *attributes;
};

struct recording {
	const struct worktree *tree;
	struct index_entry *entries;
	struct intake *intake;
	struct file_reader *readers;
	struct meter meter;
};

int record_check_path(const struct index_entry *entry, struct vcs_error *err)
{
	unsigned forbidden = RESERVED_GIT | (entry->mode == MODE_SYMLINK ? RESERVED_GITMODULES : 0);
	struct span rest = entry->path, name;

	for (bool more = true; more;) {
		more = cursor_take_until(&name, &rest, '/');
		if (!more)
			name = rest;
		if (!name.size || span_is(name, ".") || span_is(name, "..") ||
		    reserved_names(name) & forbidden)
			return error_set(
				err, VCS_EINVALID,
				"invalid path '%.*s': git does not allow the name '%.*s' there; rename or ignore it",
				SPAN_ARG(entry->path), SPAN_ARG(name));
	}
	return 0;
}

static int store_batch(struct recording *recording, unsigned worker, struct vcs_error *err)
{
	struct file_reader *self = &recording->readers[worker];
	struct span bodies = buffer_span(&self->batch);
	size_t count = self->job_count;
	int rc = buffer_check(&self->batch, err);

	for (size_t i = 0; !rc && i < count; i++)
		cursor_take(&self->jobs[i].body, &bodies, self->jobs[i].body.size);
	self->job_count = 0;
	buffer_clear(&self->batch);
	return rc ? rc : intake_objects(recording->intake, worker, self->jobs, count, err);
}

static int check_attributes(struct recording *recording, unsigned worker, const char *path,
			    const struct span *contents, struct vcs_error *err)
{
	struct attributes **attributes = &recording->readers[worker].attributes;
	int rc = *attributes ? 0 :
			       attributes_open(attributes, recording->tree->repo, NULL, NULL, err);

	return rc ? rc : attributes_check(*attributes, path, TO_REPOSITORY, contents, err);
}

static int queue_file(struct recording *recording, unsigned worker, struct index_entry *entry,
		      const struct stat *info, struct vcs_error *err)
{
	struct file_reader *self = &recording->readers[worker];
	const char *path = (const char *)entry->path.data;
	int rc = worktree_read(&self->file, recording->tree, path, info, err);
	struct span contents = buffer_span(&self->file);

	if (!rc && S_ISREG(info->st_mode))
		rc = check_attributes(recording, worker, path, &contents, err);
	if (rc)
		return rc;
	buffer_append_span(&self->batch, contents);
	self->jobs[self->job_count++] =
		(struct object_job){ VCS_OBJECT_BLOB, span_of(NULL, contents.size), &entry->id };
	return self->batch.size < BATCH_BYTES ? 0 : store_batch(recording, worker, err);
}

static int stream_file(struct recording *recording, unsigned worker, struct index_entry *entry,
		       uint64_t size, struct vcs_error *err)
{
	const char *path = (const char *)entry->path.data;
	int fd, rc = check_attributes(recording, worker, path, NULL, err);

	if (rc)
		return rc;
	fd = openat(recording->tree->top_fd, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return error_from_errno(err, "cannot open %s", path);
	rc = intake_file(&entry->id, recording->intake, worker, fd, size, path, err);
	close(fd);
	return rc;
}

static int read_gitlink(struct index_entry *entry, const struct worktree *tree,
			struct vcs_error *err)
{
	const char *path = (const char *)entry->path.data;
	int rc = worktree_submodule_head(&entry->id, tree, path, err);

	if (rc == VCS_ENOTFOUND)
		return error_set(
			err, rc,
			"'%s/' does not have a commit checked out; commit there, or ignore it",
			path);
	return rc;
}

/* The stat data is taken first, so that a change while the file is read shows later. */
static int record_entry(struct recording *recording, unsigned worker, struct index_entry *entry,
			struct vcs_error *err)
{
	const struct worktree *tree = recording->tree;
	const char *path = (const char *)entry->path.data;
	struct stat info;
	int rc;

	if (fstatat(tree->top_fd, path, &info, AT_SYMLINK_NOFOLLOW))
		return error_from_errno(err, "cannot read %s", path);
	if (!S_ISREG(info.st_mode) && !S_ISLNK(info.st_mode) && !S_ISDIR(info.st_mode))
		return error_set(err, VCS_EUNSUPPORTED,
				 "%s: only files, symbolic links and repositories can be added",
				 path);
	entry->stat = index_stat_from(&info);
	entry->flags = INDEX_UP_TO_DATE;
	entry->mode = S_ISDIR(info.st_mode) ?
			      MODE_GITLINK :
			      worktree_mode(tree, &info, index_find(&tree->index, entry->path));
	rc = record_check_path(entry, err);
	if (rc)
		return rc;
	if (entry->mode == MODE_GITLINK)
		return read_gitlink(entry, tree, err);
	if ((uint64_t)info.st_size > OBJECT_STREAM_SIZE)
		return stream_file(recording, worker, entry, (uint64_t)info.st_size, err);
	return queue_file(recording, worker, entry, &info, err);
}

static int record_task(void *context, unsigned worker, size_t first, size_t end,
		       struct vcs_error *err)
{
	struct recording *recording = context;
	int rc = 0;

	for (size_t i = first; !rc && i < end; i++)
		rc = record_entry(recording, worker, &recording->entries[i], err);
	if (!rc)
		rc = store_batch(recording, worker, err);
	return rc ? rc : meter_advance(&recording->meter, worker, end - first, err);
}

int record_blobs(struct index_entry *entries, size_t count, struct worktree *tree, bool dry_run,
		 const struct progress *progress, struct vcs_error *err)
{
	const struct intake_options options = { tree->threads, .hash_only = dry_run,
						.pack = count >= RECORD_PACK_THRESHOLD,
						.shelter = &tree->shelter };
	size_t share = count / tree->threads / TASKS_PER_THREAD + 1;
	struct recording recording = { tree, entries,
				       .meter = { progress, "Adding files", count, 0 } };
	int rc;

	if (!count)
		return 0;
	rc = intake_open(&recording.intake, tree->repo, tree->repo->hash, &options, err);
	recording.readers = parallel_state_new(tree->threads, sizeof(*recording.readers));
	if (!rc && !recording.readers)
		rc = error_no_memory(err);
	if (!rc)
		rc = parallel_ranges(tree->threads, count, MIN_OF(share, FILES_PER_TASK),
				     record_task, &recording, err);
	if (!rc && !dry_run)
		rc = intake_flush(NULL, recording.intake, err);
	for (unsigned i = 0; recording.readers && i < tree->threads; i++) {
		buffer_release(&recording.readers[i].file);
		buffer_release(&recording.readers[i].batch);
		attributes_free(recording.readers[i].attributes);
	}
	free(recording.readers);
	intake_free(recording.intake);
	return rc;
}
