/* What restoring named paths comes to. */

#include "objects/worktree/checkout/plan.h"

static int restore_entry(struct plan *plan, const struct index_entry *old,
			 const struct index_entry *wanted, struct vcs_error *err)
{
	if (wanted->stage && !plan->force)
		return error_set(err, VCS_ECONFLICT,
				 "path '%s' is unmerged; name a revision to take it from",
				 entry_path(wanted));
	/* The index has no one version of these, so the file is the only copy. */
	if (wanted->stage || wanted->flags & INDEX_INTENT_TO_ADD)
		return 0;
	if (old && entries_agree(old, wanted) && !plan_is_stale(plan, old))
		return 0;
	return plan_add(plan, old, wanted, err);
}

static int remove_displaced(struct plan *plan, void *pathspec, const struct index_entry *entry,
			    struct vcs_error *err)
{
	bool is_saved = entries_agree(entry, index_find(&plan->head, entry->path)) &&
			!plan_is_edited(plan, entry);
	int rc = 0;

	if (!is_saved && !plan->force && !pathspec_matches(pathspec, entry_path(entry)))
		rc = string_list_add(&plan->report->changed, entry_path(entry), err);
	return rc ? rc : plan_add(plan, entry, NULL, err);
}

int plan_restore(struct plan *plan, bool from_target, struct pathspec *pathspec,
		 struct vcs_error *err)
{
	const struct index *source = from_target ? &plan->target : &plan->tree.index;
	int rc = 0;

	for (size_t i = 0; !rc && i < source->count; i++) {
		const struct index_entry *wanted = &source->entries[i];
		const struct index_entry *old = index_find(&plan->tree.index, wanted->path);

		if (!(old && old->flags & INDEX_SKIP_WORKTREE) &&
		    pathspec_note_match(pathspec, entry_path(wanted)))
			rc = restore_entry(plan, old, wanted, err);
	}
	if (!rc)
		rc = pathspec_check_matched(pathspec, err);
	return rc ? rc : plan_each_displaced(plan, remove_displaced, pathspec, err);
}
