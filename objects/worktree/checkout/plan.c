#include "objects/worktree/checkout/plan.h"

#include <stdlib.h>

#define UNWATCHED (INDEX_ASSUME_VALID | INDEX_SKIP_WORKTREE)

int plan_open(struct plan *plan, struct vcs_repo *repo, struct vcs_error *err)
{
	int rc = worktree_open(&plan->tree, repo, true, 0, err);

	return rc ? rc : fence_init(&plan->fence, &plan->tree, err);
}

void plan_release(struct plan *plan)
{
	worktree_release(&plan->tree);
	index_release(&plan->head);
	index_release(&plan->target);
	string_list_release(&plan->doomed_files);
	string_list_release(&plan->doomed_dirs);
	free(plan->states);
	free(plan->changes);
}

int plan_compare(struct plan *plan, struct vcs_error *err)
{
	struct index *index = &plan->tree.index;
	uint8_t *hidden = array_new(index->count, sizeof(*hidden));
	int rc;

	if (!hidden)
		return error_no_memory(err);
	for (size_t i = 0; i < index->count; i++) {
		hidden[i] = index->entries[i].flags & UNWATCHED;
		index->entries[i].flags ^= hidden[i];
	}
	rc = worktree_compare(&plan->states, &plan->tree, &(const struct pathspec){ 0 }, err);
	for (size_t i = 0; i < index->count; i++)
		index->entries[i].flags |= hidden[i];
	free(hidden);
	return rc;
}

bool plan_is_stale(const struct plan *plan, const struct index_entry *entry)
{
	enum file_state state = plan_state(plan, entry);

	/* What a submodule has checked out is left alone. */
	return state != FILE_CLEAN && (entry->mode != MODE_GITLINK || state != FILE_MODIFIED);
}

bool plan_is_edited(const struct plan *plan, const struct index_entry *entry)
{
	return plan_is_stale(plan, entry) && plan_state(plan, entry) != FILE_DELETED;
}

bool entries_agree(const struct index_entry *a, const struct index_entry *b)
{
	if (!a || !b)
		return a == b;
	return a->mode == b->mode && a->stage == b->stage && oid_equal(&a->id, &b->id) &&
	       !((a->flags | b->flags) & INDEX_INTENT_TO_ADD);
}

int plan_add(struct plan *plan, const struct index_entry *old, const struct index_entry *next,
	     struct vcs_error *err)
{
	struct change change = { 0 };
	int rc = ARRAY_RESERVE(plan->changes, plan->capacity, plan->count + 1, err);

	if (next) {
		change.entry.id = next->id;
		change.entry.mode = next->mode;
	}
	if (old) {
		change.entry.path = old->path;
		change.entry.flags =
			old->flags & (entries_agree(old, next) ? UNWATCHED : INDEX_SKIP_WORKTREE);
		change.old_mode = old->mode;
		change.index_only =
			old->flags & INDEX_SKIP_WORKTREE && plan_state(plan, old) == FILE_DELETED;
	} else if (!rc && next) {
		rc = index_keep_path(&change.entry.path, &plan->tree.index, next->path,
				     span_of(NULL, 0), err);
	}
	if (!rc)
		plan->changes[plan->count++] = change;
	return rc;
}

static int compare_changes(const void *a, const void *b)
{
	return index_entry_compare(&((const struct change *)a)->entry,
				   &((const struct change *)b)->entry);
}

/* Among the first @count changes. */
static struct change *find_among(const struct plan *plan, size_t count, struct span path)
{
	const struct change key = { .entry.path = path };

	return count ? bsearch(&key, plan->changes, count, sizeof(key), compare_changes) : NULL;
}

struct change *plan_find(const struct plan *plan, struct span path)
{
	return find_among(plan, plan->count, path);
}

/* Steps *@dir, which starts empty, through the leading directories of @path. */
static bool next_leading_dir(struct span *dir, struct span path)
{
	size_t from = dir->size + 1;
	const uint8_t *slash =
		from < path.size ? memchr(path.data + from, '/', path.size - from) : NULL;

	if (slash)
		*dir = span_of(path.data, (size_t)(slash - path.data));
	return slash;
}

static const struct change *file_planned_above(const struct plan *plan, struct span path)
{
	for (struct span dir = { 0 }; next_leading_dir(&dir, path);) {
		const struct change *change = plan_find(plan, dir);

		if (change && change->entry.mode)
			return change;
	}
	return NULL;
}

static void mark_displaced(bool *displaced, const struct plan *plan)
{
	const struct index *index = &plan->tree.index;

	for (size_t i = 0; i < index->count; i++)
		displaced[i] = file_planned_above(plan, index->entries[i].path);
	for (size_t i = 0; i < plan->count; i++) {
		const struct index_entry *planned = &plan->changes[i].entry, *entry;

		for (struct span dir = { 0 };
		     planned->mode && next_leading_dir(&dir, planned->path);)
			if ((entry = index_find(index, dir)))
				displaced[entry - index->entries] = true;
	}
}

int plan_each_displaced(struct plan *plan, entry_visitor *visit, void *context,
			struct vcs_error *err)
{
	const struct index *index = &plan->tree.index;
	bool *displaced = array_new(index->count, sizeof(*displaced));
	size_t sorted = plan->count;
	int rc = 0;

	if (!displaced)
		return error_no_memory(err);
	mark_displaced(displaced, plan);
	for (size_t i = 0; !rc && i < index->count; i++) {
		const struct index_entry *entry = &index->entries[i];

		if (displaced[i] && entry == index_find(index, entry->path) &&
		    !find_among(plan, sorted, entry->path))
			rc = visit(plan, context, entry, err);
	}
	if (plan->count > sorted)
		qsort(plan->changes, plan->count, sizeof(*plan->changes), compare_changes);
	free(displaced);
	return rc;
}

int plan_check_paths(const struct plan *plan, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < plan->count; i++) {
		const struct index_entry *entry = &plan->changes[i].entry;
		const struct change *above;

		rc = path_check_safe(entry->path, entry->mode, err);
		if (!rc && entry->mode && (above = file_planned_above(plan, entry->path)))
			rc = error_set(err, VCS_ECORRUPT,
				       "invalid path '%s': '%s' is both a file and a directory",
				       entry_path(entry), entry_path(&above->entry));
	}
	return rc;
}
