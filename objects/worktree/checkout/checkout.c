#include "objects/worktree/checkout/checkout.h"

#include <stdlib.h>

#include "objects/revision/tree_entries.h"
#include "objects/worktree/checkout/plan.h"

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

static int check(struct plan *plan, struct vcs_error *err)
{
	int rc = plan_check_paths(plan, err);

	if (!rc)
		rc = plan_check_obstacles(plan, err);
	return rc ? rc : plan_check_blobs(plan, err);
}

static int prepare_switch(struct plan *plan, const struct head_move *move, struct vcs_error *err)
{
	int rc = read_sides(plan, &move->from.commit, &move->to.commit, err);

	if (!rc)
		rc = plan_compare(plan, err);
	if (!rc)
		rc = plan_switch(plan, err);
	return rc ? rc : check(plan, err);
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
		rc = check(&plan, err);
	if (!rc)
		rc = plan_apply(&plan, err);
	free(head.branch);
	plan_release(&plan);
	return rc;
}
