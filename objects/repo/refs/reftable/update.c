/*
 * A transaction adds one table to each stack that it touches: the common one, a linked work
 * tree's, or both. Both tables are on disk before either is published.
 */

#include <stdlib.h>

#include "objects/repo/refs/name.h"
#include "objects/repo/refs/reftable/reftable.h"

/* As in git, whose compaction fails on a record that is larger than a block. */
#define MAX_MESSAGE_SIZE (REFTABLE_BLOCK_SIZE / 2)

enum {
	COMMON,
	WORKTREE,
	PART_COUNT
};

/* One stack's share of a batch. */
struct part {
	const struct ref_batch *batch;
	const char *dir; /* NULL if it has no share */
	bool is_worktree;
	char *message;
	struct reftable_stack stack;
	uint64_t update_index;
	bool staged;
};

static bool is_in_worktree(const struct ref_batch *batch, const struct ref_change *change)
{
	return repo_is_linked_worktree(batch->repo) && refname_is_per_worktree(change->update.name);
}

static bool has_change(const struct part *part, const struct ref_change *change)
{
	return is_in_worktree(part->batch, change) == part->is_worktree;
}

static int add_ref(struct reftable_writer *writer, const struct ref_change *change,
		   struct vcs_error *err)
{
	const struct ref_update *update = &change->update;
	struct ref ref = { .id = update->new_id, .peeled = change->peeled };
	int rc;

	if (update->new_target) {
		ref.target = strdup(update->new_target);
		if (!ref.target)
			return error_no_memory(err);
	}
	rc = reftable_add_ref(writer, update->name, &ref, err);
	ref_release(&ref);
	return rc;
}

/* A log is removed by a deletion for each of its entries. */
static int delete_log(struct reftable_writer *writer, struct reftable_merge *logs, const char *name,
		      struct vcs_error *err)
{
	int rc = reftable_merge_seek(logs, REFTABLE_LOGS, span_of_string(name), err);

	while (!rc && reftable_merge_is_in_log(logs, name)) {
		const struct reftable_record deletion = { .key = logs->record->key };

		rc = reftable_add(writer, REFTABLE_LOGS, &deletion, err);
		if (!rc)
			rc = reftable_merge_next(logs, err);
	}
	return rc;
}

static int add_log(struct reftable_writer *writer, struct part *part,
		   const struct ref_change *change, struct vcs_error *err)
{
	const struct reflog_entry entry = {
		.old_id = change->logged_old,
		.new_id = change->logged_new,
		.who = (char *)part->batch->who,
		.message = part->message,
	};
	struct reftable_merge *logs = &part->stack.merged;
	const char *name = change->update.name;

	if (ref_change_deletes(change))
		return delete_log(writer, logs, name, err);
	if (change->logging == REF_LOG_NEVER)
		return 0;
	if (change->logging == REF_LOG_IF_PRESENT) {
		int rc = reftable_merge_seek(logs, REFTABLE_LOGS, span_of_string(name), err);

		if (rc || !reftable_merge_is_in_log(logs, name))
			return rc;
	}
	return reftable_add_log(writer, name, part->update_index, &entry, err);
}

static int add_changes(void *context, struct reftable_writer *writer, struct vcs_error *err)
{
	struct part *part = context;
	const struct ref_change *changes = part->batch->changes;
	int rc = 0;

	for (size_t i = 0; !rc && i < part->batch->count; i++)
		if (has_change(part, &changes[i]) && !changes[i].unchanged)
			rc = add_ref(writer, &changes[i], err);
	for (size_t i = 0; !rc && i < part->batch->count; i++)
		if (has_change(part, &changes[i]))
			rc = add_log(writer, part, &changes[i], err);
	return rc;
}

static bool has_effect(const struct part *part)
{
	for (size_t i = 0; i < part->batch->count; i++) {
		const struct ref_change *change = &part->batch->changes[i];

		if (has_change(part, change) && (!change->unchanged || ref_change_deletes(change) ||
						 change->logging != REF_LOG_NEVER))
			return true;
	}
	return false;
}

static int stage(struct part *part, struct vcs_error *err)
{
	struct reftable_source source = { part->stack.hash, .fill = add_changes, .context = part };
	int rc;

	if (!has_effect(part))
		return 0;
	if (part->batch->message) {
		part->message = strndup(part->batch->message, MAX_MESSAGE_SIZE);
		if (!part->message)
			return error_no_memory(err);
	}
	rc = reftable_stack_next_index(&part->update_index, &part->stack, err);
	source.min_update_index = source.max_update_index = part->update_index;
	if (!rc)
		rc = reftable_stack_stage(&part->stack, part->stack.count, &source, err);
	part->staged = !rc;
	return rc;
}

static int share_out(struct part *parts, const struct ref_batch *batch, const char *own_dir,
		     struct vcs_error *err)
{
	for (size_t i = 0; i < batch->count; i++) {
		const struct ref_change *change = &batch->changes[i];

		if (refname_is_pseudoref(change->update.name))
			return error_set(err, VCS_EINVALID,
					 "%s is a plain file, and cannot be updated as a ref",
					 change->update.name);
		if (is_in_worktree(batch, change))
			parts[WORKTREE].dir = own_dir;
		else
			parts[COMMON].dir = refs_common_dir(batch->repo);
	}
	return 0;
}

static void finish(struct part *part, bool committed)
{
	reftable_stack_release(&part->stack);
	free(part->message);
	/* The refs are safe by now; should this fail, the next transaction tries again. */
	if (committed && part->staged)
		reftable_compact(part->dir, &part->batch->repo->sharing, part->batch->repo->hash,
				 NULL);
}

int reftable_update(struct ref_batch *batch, struct vcs_error *err)
{
	const struct sharing *sharing = &batch->repo->sharing;
	struct part parts[PART_COUNT] = {
		[COMMON] = { .batch = batch, .stack.sharing = sharing },
		[WORKTREE] = { .batch = batch, .stack.sharing = sharing, .is_worktree = true },
	};
	struct path own;
	int rc = refs_work_tree_dir(&own, batch->repo, batch->repo->git_dir, err);

	if (!rc)
		rc = share_out(parts, batch, own.text, err);
	if (!rc)
		rc = ref_lock_timeout(&parts[COMMON].stack.wait_ms, batch->repo,
				      "reftable.lockTimeout", err);
	parts[WORKTREE].stack.wait_ms = parts[COMMON].stack.wait_ms;
	for (size_t i = 0; !rc && i < PART_COUNT; i++)
		if (parts[i].dir)
			rc = reftable_stack_lock(&parts[i].stack, parts[i].dir, batch->repo->hash,
						 err);
	if (!rc)
		rc = ref_batch_check(batch, err);
	for (size_t i = 0; !rc && i < PART_COUNT; i++)
		rc = stage(&parts[i], err);
	for (size_t i = 0; !rc && i < PART_COUNT; i++)
		if (parts[i].staged)
			rc = reftable_stack_commit(&parts[i].stack, err);
	for (size_t i = 0; i < PART_COUNT; i++)
		finish(&parts[i], !rc);
	return rc;
}
