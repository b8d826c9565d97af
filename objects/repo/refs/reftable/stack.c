#include "objects/repo/refs/reftable/stack.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#define LIST_NAME "tables.list"
#define MAX_RELOADS 100

static void close_tables(struct reftable_stack *stack)
{
	reftable_merge_release(&stack->merged);
	for (size_t i = 0; i < stack->count; i++) {
		file_unmap(&stack->files[i].mapping);
		free(stack->files[i].path);
	}
	free(stack->files);
	free(stack->tables);
	stack->files = NULL;
	stack->tables = NULL;
	stack->count = 0;
}

static int open_table(struct reftable_stack *stack, struct span name, struct vcs_error *err)
{
	struct reftable *table = &stack->tables[stack->count];
	struct reftable_file *file = &stack->files[stack->count++];
	int rc;

	if (memchr(name.data, '/', name.size) || memchr(name.data, '\0', name.size))
		return error_set(err, VCS_ECORRUPT, "%s/" LIST_NAME ": '%.*s' is no table's name",
				 stack->dir.text, SPAN_ARG(name));
	file->path = string_format("%s/%.*s", stack->dir.text, SPAN_ARG(name));
	rc = file->path ? file_map(&file->mapping, file->path, err) : error_no_memory(err);
	return rc ? rc : reftable_parse(table, file->mapping, file->path, stack->hash, err);
}

static int open_tables(struct reftable_stack *stack, struct span list, struct vcs_error *err)
{
	struct span name;
	size_t count = 0;
	int rc = 0;

	for (struct span rest = list; cursor_take_line(&name, &rest);)
		count += name.size != 0;
	close_tables(stack);
	stack->tables = array_new(count, sizeof(*stack->tables));
	stack->files = array_new(count, sizeof(*stack->files));
	if (!stack->tables || !stack->files)
		return error_no_memory(err);
	while (!rc && cursor_take_line(&name, &list))
		if (name.size)
			rc = open_table(stack, name, err);
	stack->merged = (struct reftable_merge){ .tables = stack->tables, .count = stack->count };
	return rc;
}

/* Tables without a list must not pass for a repository without refs. */
static int check_unused(const struct reftable_stack *stack, struct vcs_error *err)
{
	struct string_list names = { 0 };
	int rc = dir_list_optional(&names, stack->dir.text, err);
	bool being_created = string_list_contains(&names, LIST_NAME) ||
			     (!stack->lock.path && string_list_contains(&names, LIST_NAME ".lock"));

	for (size_t i = 0; !rc && !being_created && i < names.count; i++)
		if (string_ends_with(names.items[i], ".ref"))
			rc = error_set(err, VCS_ECORRUPT,
				       "%s/" LIST_NAME " is missing; restore it, or write the "
				       "names of the tables into it, oldest first",
				       stack->dir.text);
	string_list_release(&names);
	return rc;
}

static int read_list(struct buffer *out, const struct reftable_stack *stack, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, stack->dir.text, LIST_NAME, err);

	buffer_clear(out);
	if (!rc)
		rc = file_read(out, path.text, err);
	return rc == VCS_ENOTFOUND ? check_unused(stack, err) : rc;
}

/* A compaction may remove a table after we read the list, but it changes the list first. */
static int load(struct reftable_stack *stack, struct vcs_error *err)
{
	struct buffer lists[2] = { { 0 } };
	int rc = read_list(&lists[0], stack, err);

	for (unsigned attempt = 0; !rc; attempt++) {
		struct buffer *list = &lists[attempt % 2], *newer = &lists[(attempt + 1) % 2];

		rc = open_tables(stack, buffer_span(list), err);
		if (rc != VCS_ENOTFOUND)
			break;
		rc = read_list(newer, stack, err);
		if (!rc && span_equal(buffer_span(list), buffer_span(newer)))
			rc = error_set(err, VCS_ECORRUPT,
				       "%s is in " LIST_NAME
				       " but missing; restore it from a backup",
				       stack->files[stack->count - 1].path);
		else if (!rc && attempt == MAX_RELOADS)
			rc = error_set(err, VCS_ELOCKED, "%s keeps changing; try again",
				       stack->dir.text);
	}
	buffer_release(&lists[0]);
	buffer_release(&lists[1]);
	return rc;
}

int reftable_stack_open(struct reftable_stack *stack, const char *git_dir,
			const struct vcs_hash *hash, struct vcs_error *err)
{
	int rc = path_join(&stack->dir, git_dir, "reftable", err);

	stack->hash = hash;
	return rc ? rc : load(stack, err);
}

static int lock_list(struct reftable_stack *stack, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, stack->dir.text, LIST_NAME, err);

	stack->lock.sharing = stack->staged.sharing = stack->sharing;
	stack->lock.lock.wait_ms = stack->wait_ms;
	return rc ? rc : newfile_lock(&stack->lock, path.text, err);
}

int reftable_stack_lock(struct reftable_stack *stack, const char *git_dir,
			const struct vcs_hash *hash, struct vcs_error *err)
{
	int rc = path_join(&stack->dir, git_dir, "reftable", err);

	stack->hash = hash;
	if (!rc)
		rc = dir_create_shared(stack->dir.text, stack->sharing, err);
	if (!rc)
		rc = lock_list(stack, err);
	return rc ? rc : load(stack, err);
}

int reftable_stack_next_index(uint64_t *out, const struct reftable_stack *stack,
			      struct vcs_error *err)
{
	*out = stack->count ? stack->tables[stack->count - 1].max_update_index + 1 : 1;
	return *out ? 0 :
		      error_set(err, VCS_ELIMIT, "%s: no update index is left", stack->dir.text);
}

/* It gets the permissions of the list, so that a shared repository stays shared. */
static int stage_table(struct reftable_stack *stack, struct span bytes, struct vcs_error *err)
{
	struct newfile *file = &stack->staged;
	struct stat list;
	int rc = newfile_create(file, stack->dir.text, "tmp_table_", 0666, err);

	if (!rc && (fstat(stack->lock.fd, &list) || fchmod(file->fd, list.st_mode & 0666)))
		rc = error_from_errno(err, "cannot set the permissions of %s", file->path);
	if (!rc)
		rc = newfile_write(file, bytes.data, bytes.size, err);
	return rc ? rc : newfile_close(file, err);
}

static int stage_list(struct reftable_stack *stack, size_t keep, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i <= keep; i++) {
		const char *path = i < keep ? stack->files[i].path : stack->staged_path.text;
		const char *name = strrchr(path, '/') + 1;

		rc = newfile_write(&stack->lock, name, strlen(name), err);
		if (!rc)
			rc = newfile_write(&stack->lock, "\n", 1, err);
	}
	return rc ? rc : newfile_close(&stack->lock, err);
}

int reftable_stack_stage(struct reftable_stack *stack, size_t keep,
			 const struct reftable_source *source, struct vcs_error *err)
{
	struct buffer bytes = { 0 };
	int rc = path_format(&stack->staged_path, err,
			     "%s/0x%012" PRIx64 "-0x%012" PRIx64 "-%08" PRIx32 ".ref",
			     stack->dir.text, source->min_update_index, source->max_update_index,
			     (uint32_t)random_u64());

	if (!rc)
		rc = reftable_build(&bytes, source, err);
	if (!rc)
		rc = stage_table(stack, buffer_span(&bytes), err);
	buffer_release(&bytes);
	return rc ? rc : stage_list(stack, keep, err);
}

int reftable_stack_commit(struct reftable_stack *stack, struct vcs_error *err)
{
	int rc = newfile_commit(&stack->staged, stack->staged_path.text, err);

	if (rc)
		return rc;
	rc = newfile_commit(&stack->lock, NULL, err);
	/* While the lock is still there, no list names the table. */
	if (rc && stack->lock.path && path_exists(stack->lock.path))
		path_remove_tree(stack->staged_path.text, NULL);
	return rc;
}

void reftable_stack_release(struct reftable_stack *stack)
{
	close_tables(stack);
	newfile_release(&stack->staged);
	newfile_release(&stack->lock);
}
