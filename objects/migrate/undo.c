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

/* A fork's backup is read through its lender's, which may have to be renewed first. */
struct undo_wave {
	struct migration_run *run;
	size_t first; /* of the repositories of one level */
};

static int rehearse(void *context, UNUSED unsigned worker, size_t offset, struct vcs_error *err)
{
	const struct undo_wave *wave = context;
	struct migration_run *run = wave->run;
	size_t index = wave->first + offset;
	struct convert_options options = run->options;
	struct migrated_repo trial = { .status = MIGRATED_UNDONE };
	struct vcs_error failure;
	int rc;

	if (first_lender(run->plan, index) == index && !run->forks[index].count)
		return 0;
	options.precedes_undo = !options.dry_run;
	options.dry_run = true;
	options.threads = run->schedule.tasks[index].threads;
	rc = migration_undo_one(&trial, run->plan->repos[index].path, &options, &failure);
	convert_report_release(&trial.report);
	if (rc == VCS_ECANCELLED)
		return error_set(err, rc, "%s", failure.message);
	run->repos[index].status = rc ? MIGRATED_FAILED : trial.status;
	return rc ? string_list_add(&run->repos[index].problems, failure.message, err) : 0;
}

/* Such a fork has no backup to go back to. Even --force must not leave it unreadable. */
static int refuse_later_fork(struct migration_run *run, size_t index, struct vcs_error *err)
{
	const struct planned_repo *planned = run->plan->repos;
	struct migrated_repo *fork = &run->repos[index];
	size_t lender = planned[index].lender;

	if (lender >= index || fork->status != MIGRATED_UNCHANGED ||
	    run->repos[lender].status != MIGRATED_UNDONE ||
	    planned[index].hash != planned[lender].hash)
		return 0;
	fork->status = MIGRATED_FAILED;
	return string_list_adopt(
		&fork->problems,
		string_format(
			"it was forked from %s after the conversion, so an undo would leave it unreadable; "
			"convert both back with `vcs migrate --in-place --hash=ALG`",
			planned[lender].name),
		err);
}

int migration_rehearse_undo(struct migration_run *run, struct vcs_error *err)
{
	struct migrated_repo *repos = run->repos;
	const struct migration_plan *plan = run->plan;
	struct undo_wave wave = { run, 0 };
	int rc = 0;

	for (size_t end = 1; !rc && end <= plan->count; end++) {
		if (end < plan->count && plan->repos[end].level == plan->repos[wave.first].level)
			continue;
		rc = parallel_for(run->options.threads, end - wave.first, rehearse, &wave, err);
		wave.first = end;
	}
	for (size_t i = 0; !rc && i < run->plan->count; i++)
		rc = refuse_later_fork(run, i, err);
	for (size_t i = 0; i < run->plan->count; i++)
		if (repos[i].status == MIGRATED_FAILED)
			repos[first_lender(run->plan, i)].held_by = i;
		else
			repos[i].status = MIGRATED_HELD; /* until its turn */
	for (size_t i = run->plan->count; i--;)
		repos[i].held_by = repos[i].status == MIGRATED_FAILED ?
					   PLAN_NONE :
					   repos[first_lender(run->plan, i)].held_by;
	return rc;
}
