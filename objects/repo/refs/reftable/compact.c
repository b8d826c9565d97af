/*
 * Keeps each table at least twice the size of all newer ones together. The stack's height is then
 * logarithmic, and so is the number of times that a record is rewritten.
 */

#include "objects/repo/refs/reftable/stack.h"

#define GROWTH_FACTOR 2

static size_t first_to_merge(const struct reftable_stack *stack)
{
	size_t first = stack->count;
	uint64_t newer = 0;

	for (size_t i = stack->count; i--;) {
		uint64_t size = stack->tables[i].blocks.size;

		if (size < GROWTH_FACTOR * newer)
			first = i;
		newer += size;
	}
	return first;
}

static int copy_section(struct reftable_writer *writer, struct reftable_merge *merge,
			enum reftable_section section, struct vcs_error *err)
{
	int rc = reftable_merge_seek(merge, section, span_of_string(""), err);

	while (!rc && merge->record) {
		rc = reftable_add(writer, section, merge->record, err);
		if (!rc)
			rc = reftable_merge_next(merge, err);
	}
	return rc;
}

static int copy_records(void *merge, struct reftable_writer *writer, struct vcs_error *err)
{
	int rc = copy_section(writer, merge, REFTABLE_REFS, err);

	return rc ? rc : copy_section(writer, merge, REFTABLE_LOGS, err);
}

static int replace_tables(struct reftable_stack *stack, size_t first, struct vcs_error *err)
{
	struct reftable_merge merge = {
		.tables = stack->tables + first,
		.count = stack->count - first,
		.keep_deletions = first > 0,
	};
	struct reftable_source source = { stack->hash, UINT64_MAX, 0, copy_records, &merge };
	int rc;

	for (size_t i = first; i < stack->count; i++) {
		const struct reftable *table = &stack->tables[i];

		source.min_update_index = MIN_OF(source.min_update_index, table->min_update_index);
		source.max_update_index = MAX_OF(source.max_update_index, table->max_update_index);
	}
	rc = reftable_stack_stage(stack, first, &source, err);
	reftable_merge_release(&merge);
	if (!rc)
		rc = reftable_stack_commit(stack, err);
	for (size_t i = first; !rc && i < stack->count; i++)
		rc = path_remove_tree(stack->files[i].path, err);
	return rc;
}

/* git compacts without holding the list's lock, and locks the tables instead. */
static size_t first_unclaimed(const struct reftable_stack *stack, size_t first)
{
	for (size_t i = stack->count; i > first; i--) {
		struct path lock;

		if (path_format(&lock, NULL, "%s.lock", stack->files[i - 1].path) ||
		    path_exists(lock.text))
			return i;
	}
	return first;
}

int reftable_compact(const char *git_dir, const struct sharing *sharing,
		     const struct vcs_hash *hash, struct vcs_error *err)
{
	struct reftable_stack stack = { .sharing = sharing, .wait_ms = LOCK_PATIENCE_MS };
	int rc = reftable_stack_lock(&stack, git_dir, hash, err);
	size_t first = rc ? stack.count : first_unclaimed(&stack, first_to_merge(&stack));

	if (first + 1 < stack.count)
		rc = replace_tables(&stack, first, err);
	reftable_stack_release(&stack);
	return rc;
}
