/* Carries a checked plan out: removals, then new files on all threads, then the index. */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/parallel.h"
#include "objects/store/checked.h"
#include "objects/worktree/checkout/plan.h"

#define CHANGES_PER_TASK 128

struct writer {
	_Alignas(CACHE_LINE) struct walker walker;
	struct odb_reader reader;
	struct buffer contents;
};

struct writing {
	struct plan *plan;
	struct writer *writers;
};

struct file_sink {
	int fd;
	const char *path;
};

/* A directory is left alone: what it holds is not the tracked file. */
static int remove_file(struct walker *walker, const char *path, struct vcs_error *err)
{
	struct place place;
	struct stat info;
	int rc = walker_stat(&info, &place, walker, path, err);

	if (!rc && info.st_mode && !S_ISDIR(info.st_mode) && unlinkat(place.dir_fd, place.name, 0))
		return error_from_errno(err, "cannot remove %s", path);
	return rc;
}

static bool remove_if_empty(const struct plan *plan, struct walker *walker, const char *dir)
{
	struct place place;

	return !holds_current_dir(plan->tree.repo, dir) &&
	       !walker_find(&place, walker, dir, false, NULL) && place.dir_fd >= 0 &&
	       (!unlinkat(place.dir_fd, place.name, AT_REMOVEDIR) || errno == ENOENT);
}

static int remove_tracked(const struct plan *plan, struct walker *walker,
			  const struct change *change, struct vcs_error *err)
{
	struct path path;
	char *slash;
	int rc = path_format(&path, err, "%s", entry_path(&change->entry));

	if (!rc)
		rc = remove_file(walker, path.text, err);
	if (rc || (change->old_mode == MODE_GITLINK && !remove_if_empty(plan, walker, path.text)))
		return rc;
	while ((slash = strrchr(path.text, '/'))) {
		*slash = '\0';
		if (!remove_if_empty(plan, walker, path.text))
			break;
	}
	return 0;
}

static int clear_the_way(struct plan *plan, struct vcs_error *err)
{
	struct walker walker = { .fence = &plan->fence };
	int rc = 0;

	for (size_t i = 0; !rc && i < plan->count; i++) {
		struct change *change = &plan->changes[i];

		if (change_writes(change))
			continue;
		if (!change->index_only)
			rc = remove_tracked(plan, &walker, change, err);
		change->done = !rc;
	}
	for (size_t i = 0; !rc && i < plan->doomed_files.count; i++)
		rc = remove_file(&walker, plan->doomed_files.items[i], err);
	/* If one of these stays, creating the file in its place says so. */
	for (size_t i = plan->doomed_dirs.count; !rc && i--;)
		remove_if_empty(plan, &walker, plan->doomed_dirs.items[i]);
	walker_release(&walker);
	return rc;
}

static int write_chunk(void *context, struct span chunk, struct vcs_error *err)
{
	struct file_sink *sink = context;

	return fd_write(sink->fd, chunk.data, chunk.size, sink->path, err);
}

static int copy_blob(struct writer *writer, int fd, const struct index_entry *entry,
		     struct vcs_error *err)
{
	struct file_sink sink = { .fd = fd, .path = entry_path(entry) };
	struct object_hasher hasher = { .sink = write_chunk, .context = &sink };
	struct object_info info;
	int rc = odb_read_info(&info, &writer->reader, &entry->id, err);

	if (!rc)
		rc = odb_stream_checked(&hasher, &writer->reader, &entry->id, info, err);
	return rc == VCS_ECORRUPT ? error_wrap(err, rc, "cannot check out %s", sink.path) : rc;
}

static int create_file(struct writer *writer, int dir_fd, const char *name,
		       const struct index_entry *entry, struct vcs_error *err)
{
	int fd = openat(dir_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC,
			entry->mode == MODE_EXECUTABLE ? 0777 : 0666);
	int rc;

	if (fd < 0)
		return error_from_errno(err, "cannot create %s", entry_path(entry));
	rc = copy_blob(writer, fd, entry, err);
	if (close(fd) && !rc)
		rc = error_from_errno(err, "cannot write %s", entry_path(entry));
	if (rc)
		unlinkat(dir_fd, name, 0);
	return rc;
}

static int create_link(struct writer *writer, int dir_fd, const char *name,
		       const struct index_entry *entry, struct vcs_error *err)
{
	enum vcs_object_type type;
	int rc = odb_read_checked(&writer->contents, &type, &writer->reader, &entry->id, err);

	if (rc)
		return error_wrap(err, rc, "cannot check out %s", entry_path(entry));
	if (symlinkat(buffer_string(&writer->contents), dir_fd, name))
		rc = error_from_errno(err, "cannot create the link %s", entry_path(entry));
	return rc;
}

/* A tracked file stays until its replacement is whole and has been checked. */
static int write_blob(const struct plan *plan, struct writer *writer, struct place place,
		      const struct change *change, struct vcs_error *err)
{
	const struct index_entry *entry = &change->entry;
	const char *name = place.name;
	char temporary[32];
	int rc;

	if (change->old_mode) {
		snprintf(temporary, sizeof(temporary), ".vcs-%016" PRIx64, random_u64());
		name = temporary;
	}
	if (entry->mode == MODE_SYMLINK && plan->tree.has_symlinks)
		rc = create_link(writer, place.dir_fd, name, entry, err);
	else
		rc = create_file(writer, place.dir_fd, name, entry, err);
	if (!rc && change->old_mode && renameat(place.dir_fd, name, place.dir_fd, place.name)) {
		rc = error_from_errno(err, "cannot replace %s", entry_path(entry));
		unlinkat(place.dir_fd, name, 0);
	}
	return rc;
}

static int write_gitlink(struct walker *walker, const struct change *change, struct vcs_error *err)
{
	const char *path = entry_path(&change->entry);
	struct place place;
	int rc = change->old_mode ? remove_file(walker, path, err) : 0;

	if (!rc)
		rc = walker_find(&place, walker, path, true, err);
	if (!rc && mkdirat(place.dir_fd, place.name, 0777) && errno != EEXIST)
		rc = error_from_errno(err, "cannot create %s", path);
	return rc;
}

static int write_change(const struct plan *plan, struct writer *writer, struct change *change,
			struct vcs_error *err)
{
	struct index_entry *entry = &change->entry;
	struct place place;
	struct stat info;
	int rc;

	if (entry->mode == MODE_GITLINK)
		return write_gitlink(&writer->walker, change, err);
	rc = walker_find(&place, &writer->walker, entry_path(entry), true, err);
	if (!rc)
		rc = write_blob(plan, writer, place, change, err);
	/* Without stat data the entry is still right, and is compared by content. */
	if (!rc && !fstatat(place.dir_fd, place.name, &info, AT_SYMLINK_NOFOLLOW)) {
		entry->stat = index_stat_from(&info);
		entry->flags |= INDEX_UP_TO_DATE;
	}
	return rc;
}

static int write_task(void *context, unsigned worker, size_t first, size_t end,
		      struct vcs_error *err)
{
	const struct writing *writing = context;
	struct plan *plan = writing->plan;
	int rc = 0;

	for (size_t i = first; !rc && i < end; i++) {
		if (!change_writes(&plan->changes[i]))
			continue;
		rc = write_change(plan, &writing->writers[worker], &plan->changes[i], err);
		plan->changes[i].done = !rc;
	}
	return rc;
}

static int write_files(struct plan *plan, struct vcs_error *err)
{
	unsigned threads = plan->tree.threads;
	struct writer *writers = parallel_state_new(threads, sizeof(*writers));
	struct writing writing = { plan, writers };
	int rc;

	if (!writers)
		return error_no_memory(err);
	for (unsigned i = 0; i < threads; i++) {
		writers[i].walker.fence = &plan->fence;
		writers[i].reader.odb = plan->tree.repo->odb;
	}
	rc = parallel_ranges(threads, plan->count, CHANGES_PER_TASK, write_task, &writing, err);
	for (unsigned i = 0; i < threads; i++) {
		walker_release(&writers[i].walker);
		odb_reader_release(&writers[i].reader);
		buffer_release(&writers[i].contents);
	}
	free(writers);
	return rc;
}

static int record_done(struct plan *plan, struct vcs_error *err)
{
	struct index_entry *entries = array_new(plan->count, sizeof(*entries));
	size_t count = 0;
	int rc;

	if (!entries)
		return error_no_memory(err);
	for (size_t i = 0; i < plan->count; i++) {
		if (!plan->changes[i].done)
			continue;
		entries[count++] = plan->changes[i].entry;
		plan->report->written += change_writes(&plan->changes[i]);
	}
	rc = index_apply(&plan->tree.index, entries, count, err);
	free(entries);
	plan->tree.files_written = true;
	return rc ? rc : worktree_save_index(&plan->tree, err);
}

int plan_apply(struct plan *plan, struct vcs_error *err)
{
	int rc = clear_the_way(plan, err);

	if (!rc)
		rc = write_files(plan, err);
	if (!rc)
		return record_done(plan, err);
	/* After a failure the index records what was written, so the command can be run again. */
	if (record_done(plan, NULL))
		return error_wrap(err, rc, "stopped part-way, with the index out of date");
	return error_wrap(err, rc, "stopped part-way");
}
