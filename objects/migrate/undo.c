#include "objects/migrate/run.h"

#include "lib/dir_tree.h"
#include "objects/convert/inplace/inplace.h"
#include "objects/convert/inplace/repo_set.h"
#include "objects/repo/hashed_files.h"

/* Whether convert_undo() refused only because no conversion is left to undo. */
static int has_nothing_to_undo(bool *out, const char *common_dir, struct vcs_error *err)
{
	struct string_list backups = { 0 };
	struct path last;
	int rc = dir_add_numbered(&backups, common_dir, BACKUPS_DIR, err);

	if (!rc && backups.count)
		rc = path_join(&last, common_dir, backups.items[backups.count - 1], err);
	*out = !rc && (!backups.count || dir_has(last.text, UNCOVERED_FILE));
	string_list_release(&backups);
	return rc;
}

int migration_undo_one(struct migrated_repo *repo, const char *path,
		       const struct convert_options *options, struct vcs_error *err)
{
	int refusal = convert_undo(&repo->report, path, options, err), rc;
	bool nothing;

	if ((refusal != VCS_ENOTFOUND && refusal != VCS_ECONFLICT) || !repo->report.repository)
		return refusal;
	rc = has_nothing_to_undo(&nothing, repo->report.repository, err);
	if (rc || !nothing)
		return rc ? rc : refusal;
	repo->status = MIGRATED_UNCHANGED;
	return 0;
}

static size_t first_lender(const struct migration_plan *plan, size_t index)
{
	while (plan->repos[index].lender < index)
		index = plan->repos[index].lender;
	return index;
}

static int rehearse(void *context, UNUSED unsigned worker, size_t index, struct vcs_error *err)
{
	struct migration_run *run = context;
	struct convert_options options = run->options;
	struct migrated_repo trial = { 0 };
	struct vcs_error failure;
	int rc;

	if (first_lender(run->plan, index) == index && !run->forks[index].count)
		return 0;
	options.dry_run = true;
	options.threads = run->schedule.tasks[index].threads;
	rc = migration_undo_one(&trial, run->plan->repos[index].path, &options, &failure);
	convert_report_release(&trial.report);
	if (rc == VCS_ECANCELLED)
		return error_set(err, rc, "%s", failure.message);
	if (!rc)
		return 0;
	run->repos[index].status = MIGRATED_FAILED;
	return string_list_add(&run->repos[index].problems, failure.message, err);
}

int migration_rehearse_undo(struct migration_run *run, struct vcs_error *err)
{
	struct migrated_repo *repos = run->repos;
	int rc = parallel_for(run->options.threads, run->plan->count, rehearse, run, err);

	for (size_t i = 0; i < run->plan->count; i++)
		if (repos[i].status == MIGRATED_FAILED)
			repos[first_lender(run->plan, i)].held_by = i;
	for (size_t i = run->plan->count; i--;)
		repos[i].held_by = repos[i].status == MIGRATED_FAILED ?
					   PLAN_NONE :
					   repos[first_lender(run->plan, i)].held_by;
	return rc;
}
