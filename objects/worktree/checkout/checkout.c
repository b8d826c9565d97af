#include "objects/worktree/checkout/checkout.h"

#include <stdlib.h>

#include "objects/repo/advice.h"
#include "objects/revision/tree_entries.h"
#include "objects/worktree/checkout/plan.h"

/* One path in the index, in HEAD and in the target; NULL where it is absent. */
struct versions {
	const char *path;
	const struct index_entry *staged;
	const struct index_entry *head;
	const struct index_entry *target;
};

static const struct index_entry *entry_at(const struct index *index, size_t at)
{
	return at < index->count ? &index->entries[at] : NULL;
}

static const struct index_entry *earlier(const struct index_entry *a, const struct index_entry *b)
{
	return !a || (b && index_entry_compare(b, a) < 0) ? b : a;
}

/* Steps over every stage of @path, and returns the first. */
static const struct index_entry *take_path(const struct index *index, size_t *at, struct span path)
{
	size_t first = *at;

	while (*at < index->count && span_equal(index->entries[*at].path, path))
		++*at;
	return *at > first ? &index->entries[first] : NULL;
}

/* How a path that is left alone differs from the target, as `git diff --name-status` says it. */
static char status_letter(const struct plan *plan, const struct versions *at)
{
	enum file_state state = FILE_DELETED;

	if (at->staged)
		state = at->staged->flags & (INDEX_ASSUME_VALID | INDEX_SKIP_WORKTREE) ?
				FILE_CLEAN :
				plan_state(plan, at->staged);
	if (!at->staged || state == FILE_DELETED)
		return at->target ? 'D' : 0;
	if (!at->target)
		return 'A';
	if (state == FILE_TYPE_CHANGED || (at->staged->mode ^ at->target->mode) & MODE_TYPE_MASK)
		return 'T';
	return state == FILE_MODIFIED || !entries_agree(at->staged, at->target) ? 'M' : 0;
}

static int carry(struct plan *plan, const struct versions *at, struct vcs_error *err)
{
	char letter = status_letter(plan, at);

	if (!letter)
		return 0;
	return string_list_adopt(&plan->report->carried, string_format("%c%s", letter, at->path),
				 err);
}

static int merge_path(struct plan *plan, const struct versions *at, struct vcs_error *err)
{
	const struct index *index = &plan->tree.index;
	int rc = 0;

	/* With no index file, as after `git clone --no-checkout`, nothing was deleted on purpose.
	 */
	if (!index->count && !index->mtime.tv_sec)
		return at->target ? plan_add(plan, NULL, at->target, err) : 0;
	if (at->staged && at->staged->stage)
		return error_set(err, VCS_ECONFLICT,
				 "%s needs merge; resolve your current index first", at->path);
	if (entries_agree(at->head, at->target) || entries_agree(at->staged, at->target))
		return carry(plan, at, err);
	if (!entries_agree(at->staged, at->head) ||
	    (at->staged && plan_is_edited(plan, at->staged)))
		rc = string_list_add(&plan->report->changed, at->path, err);
	/* Planned even if refused, so that all else in its way is listed too. */
	return rc ? rc : plan_add(plan, at->staged, at->target, err);
}

static int reset_path(struct plan *plan, const struct versions *at, struct vcs_error *err)
{
	if (entries_agree(at->staged, at->target) &&
	    (!at->staged || at->staged->flags & INDEX_SKIP_WORKTREE ||
	     !plan_is_stale(plan, at->staged)))
		return 0;
	return plan_add(plan, at->staged, at->target, err);
}

static int refuse_displaced(struct plan *plan, UNUSED void *context,
			    const struct index_entry *entry, struct vcs_error *err)
{
	return string_list_add(&plan->report->changed, entry_path(entry), err);
}

static const char *advice_on_setting(const struct plan *plan)
{
	return advice_for(plan->tree.repo->hash, "use git for this switch", "set it to false");
}

/* Whether a new path belongs in a sparse work tree is up to patterns that vcs does not read. */
static int check_not_sparse(const struct plan *plan, struct vcs_error *err)
{
	bool sparse = false;
	int rc = config_get_bool(&sparse, plan->tree.repo->config, "core.sparseCheckout", err);

	for (size_t i = 0; !rc && sparse && i < plan->count; i++)
		if (!plan->changes[i].old_mode)
			rc = error_set(err, VCS_EUNSUPPORTED,
				       "%s is new, and vcs does not apply core.sparseCheckout; %s",
				       entry_path(&plan->changes[i].entry),
				       advice_on_setting(plan));
	return rc;
}

static int check_not_recursive(const struct plan *plan, struct vcs_error *err)
{
	bool recurse = false;
	int rc = config_get_bool(&recurse, plan->tree.repo->config, "submodule.recurse", err);

	for (size_t i = 0; !rc && recurse && i < plan->count; i++) {
		const char *path = entry_path(&plan->changes[i].entry);

		if (tree_mode_type(plan->changes[i].old_mode) == VCS_OBJECT_COMMIT &&
		    plan->changes[i].old_mode && worktree_is_repository(&plan->tree, path))
			rc = error_set(
				err, VCS_EUNSUPPORTED,
				"the submodule %s changes, and vcs does not apply submodule.recurse; %s",
				path, advice_on_setting(plan));
	}
	return rc;
}

/* The two-way merge of git-read-tree(1): from HEAD to the target, keeping local changes. */
static int plan_switch(struct plan *plan, struct vcs_error *err)
{
	const struct index *index = &plan->tree.index;
	size_t staged = 0, head = 0, target = 0;
	int rc = 0;

	while (!rc) {
		const struct index_entry *first =
			earlier(earlier(entry_at(index, staged), entry_at(&plan->head, head)),
				entry_at(&plan->target, target));
		struct versions at;

		if (!first)
			break;
		at.path = entry_path(first);
		at.staged = take_path(index, &staged, first->path);
		at.head = take_path(&plan->head, &head, first->path);
		at.target = take_path(&plan->target, &target, first->path);
		rc = plan->force ? reset_path(plan, &at, err) : merge_path(plan, &at, err);
	}
	if (!rc)
		rc = plan_each_displaced(plan, refuse_displaced, NULL, err);
	if (!rc)
		rc = check_not_recursive(plan, err);
	return rc ? rc : check_not_sparse(plan, err);
}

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

static int plan_restore(struct plan *plan, bool from_target, struct pathspec *pathspec,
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

void checkout_report_release(struct checkout_report *report)
{
	string_list_release(&report->changed);
	string_list_release(&report->untracked);
	string_list_release(&report->carried);
}

static int read_sides(struct plan *plan, const struct vcs_oid *head, const struct vcs_oid *target,
		      struct vcs_error *err)
{
	/* Force needs nothing from HEAD, so it is also the way off a damaged commit. */
	int rc = plan->force || oid_is_zero(head) ?
			 0 :
			 tree_entries_read(&plan->head, plan->tree.repo, head, err);

	return rc ? rc : tree_entries_read(&plan->target, plan->tree.repo, target, err);
}

static int prepare_switch(struct plan *plan, const struct head_move *move, struct vcs_error *err)
{
	int rc = read_sides(plan, &move->from.commit, &move->to.commit, err);

	if (!rc)
		rc = plan_compare(plan, err);
	if (!rc)
		rc = plan_switch(plan, err);
	return rc ? rc : plan_check(plan, err);
}

/* A commit may have come in before the index was locked. */
static int check_head_unmoved(const struct vcs_repo *repo, const struct head *expected,
			      struct vcs_error *err)
{
	struct head now = { 0 };
	int rc = head_read(&now, repo, err);

	if (!rc && !oid_equal(&now.commit, &expected->commit))
		rc = error_set(err, VCS_ECONFLICT,
			       "another process has just moved HEAD; try again");
	free(now.branch);
	return rc;
}

int checkout_switch(struct checkout_report *report, struct vcs_repo *repo,
		    const struct head_move *move, bool force, struct vcs_error *err)
{
	struct plan plan = { .report = report, .force = force };
	bool keeps_files = move->keeps_files && (!force || oid_is_zero(&move->to.commit));
	int rc = plan_open(&plan, repo, err);

	if (!rc)
		rc = check_head_unmoved(repo, &move->from, err);
	if (!rc && !keeps_files)
		rc = prepare_switch(&plan, move, err);
	/* Before any file changes, since the name may clash with another ref's. */
	if (!rc)
		rc = head_move_create_branch(move, repo, err);
	if (!rc && !keeps_files)
		rc = plan_apply(&plan, err);
	if (!rc) {
		rc = head_move_finish(move, repo, err);
		if (rc && plan.count)
			error_prepend(err, "the files are switched, but HEAD is not");
	}
	plan_release(&plan);
	return rc;
}

int checkout_check_switch(struct checkout_report *report, struct vcs_repo *repo,
			  const struct head_move *move, struct vcs_error *err)
{
	struct plan plan = { .report = report };
	int rc = plan_open(&plan, repo, err);

	if (!rc)
		rc = prepare_switch(&plan, move, err);
	plan_release(&plan);
	return rc;
}

int checkout_paths(struct checkout_report *report, struct vcs_repo *repo,
		   const struct vcs_oid *source, struct pathspec *pathspec, bool force,
		   struct vcs_error *err)
{
	struct plan plan = { .report = report, .force = force };
	struct head head = { 0 };
	int rc = plan_open(&plan, repo, err);

	if (!rc && source)
		rc = head_read(&head, repo, err);
	if (!rc && source)
		rc = read_sides(&plan, &head.commit, source, err);
	if (!rc)
		rc = plan_compare(&plan, err);
	if (!rc)
		rc = plan_restore(&plan, source, pathspec, err);
	if (!rc)
		rc = plan_check(&plan, err);
	if (!rc)
		rc = plan_apply(&plan, err);
	free(head.branch);
	plan_release(&plan);
	return rc;
}
