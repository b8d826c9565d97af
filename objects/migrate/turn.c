/* One repository's turn. */

#include "objects/migrate/run.h"

#include <stdlib.h>

#include "objects/convert/inplace/inplace.h"
#include "objects/convert/update/update.h"
#include "objects/repo/idle.h"
#include "objects/repo/locate.h"

struct turn {
	struct migration_run *run;
	size_t index;
	enum migration_mode mode;
	const struct planned_repo *planned;
	struct migrated_repo *repo;
	struct convert_options options; /* owns its list of submodules */
};

static int add_all(struct string_list *list, const struct string_list *more, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < more->count; i++)
		rc = string_list_add(list, more->items[i], err);
	return rc;
}

/* One with problems in the plan is not waited for. */
static bool has_ended(const struct turn *turn, size_t other)
{
	return turn->mode == MIGRATION_UNDO ||
	       (other < turn->index && !turn->run->plan->repos[other].problems.count);
}

static size_t find_obstacle(const struct turn *turn)
{
	const struct numbers *needs = &turn->run->needs[turn->index];

	for (size_t i = 0; i < needs->count; i++) {
		size_t other = needs->items[i];

		if (has_ended(turn, other) ? !migrated_well(&turn->run->repos[other]) :
					     turn->run->plan->repos[other].problems.count > 0)
			return other;
	}
	return PLAN_NONE;
}

/* Where @other is under the new hash; NULL if it is not, as in the dry run before a first copy. */
static const char *converted_path(const struct turn *turn, size_t other)
{
	const struct migrated_repo *repo = &turn->run->repos[other];

	if (!has_ended(turn, other) || !migrated_well(repo) || repo->status == MIGRATED_SKIPPED ||
	    (turn->options.dry_run && repo->status == MIGRATED_CONVERTED))
		return NULL;
	return repo->destination;
}

/* Tables answer at once, so they go first. An old repository may hold commits that no ref has. */
static int name_siblings(struct turn *turn, struct vcs_error *err)
{
	const struct numbers *needs = &turn->run->needs[turn->index];
	struct string_list *list = &turn->options.submodules;
	bool is_mutual = false; /* a submodule with no table may name commits of this one */
	int rc = 0;

	for (size_t i = 0; !rc && turn->mode == MIGRATION_COPY && i < needs->count; i++) {
		const char *path = converted_path(turn, needs->items[i]);

		if (path)
			rc = string_list_add(list, path, err);
	}
	for (size_t i = 0; !rc && i < needs->count; i++) {
		const struct planned_repo *sibling = &turn->run->plan->repos[needs->items[i]];

		if (sibling->hash)
			rc = string_list_add(list, sibling->path, err);
		is_mutual |= needs->items[i] > turn->index || turn->options.dry_run;
	}
	if (!rc && is_mutual)
		rc = string_list_add(list, turn->planned->path, err);
	return rc ? rc : add_all(list, &turn->run->options.submodules, err);
}

static int name_mirrors(struct turn *turn, struct vcs_error *err)
{
	const struct numbers *needs = &turn->run->needs[turn->index];
	bool wanted = turn->planned->outside_urls.count;

	for (size_t i = 0; i < needs->count; i++)
		wanted |= turn->run->plan->repos[needs->items[i]].outside_urls.count > 0;
	/* An outage passes, and padding is for good. */
	if (wanted && turn->run->lacks_mirror)
		turn->options.pad_missing = false;
	return wanted ? add_all(&turn->options.submodules, &turn->run->mirrors, err) : 0;
}

/* A whole dry run reads the lender's objects again, so it is kept for where it may well fail. */
static int check_fork(const struct turn *lender, const struct planned_repo *fork,
		      struct vcs_error *err)
{
	struct convert_options options = lender->options;
	struct convert_report report = { 0 };
	struct repo_fingerprint unused;
	struct repo_location at;
	int rc;

	if (fork->problems.count)
		return error_set(err, VCS_ECONFLICT, "%s", fork->problems.items[0]);
	options.pad_missing = lender->run->options.pad_missing && !lender->run->lacks_mirror;
	rc = repo_locate_at(&at, fork->path, err);
	if (!rc)
		rc = idle_check(&unused, at.common_dir.text, err);
	if (rc || !fork->outside_urls.count || options.pad_missing)
		return rc;
	options.dry_run = true;
	options.reference = NULL;
	options.submodules = (struct string_list){ 0 };
	rc = add_all(&options.submodules, &lender->options.submodules, err);
	if (!rc)
		rc = add_all(&options.submodules, &lender->run->mirrors, err);
	for (size_t i = 0; !rc && i < fork->submodule_count; i++)
		rc = string_list_add(&options.submodules,
				     lender->run->plan->repos[fork->submodules[i]].path, err);
	if (!rc)
		rc = convert_in_place(&report, fork->path, &options, err);
	string_list_release(&options.submodules);
	convert_report_release(&report);
	return rc;
}

/* Once a lender is swapped, git cannot read its forks until they are too. */
static int check_forks(const struct turn *turn, struct vcs_error *err)
{
	const struct numbers *forks = &turn->run->forks[turn->index];

	if (turn->planned->hash == turn->options.hash || turn->options.dry_run)
		return 0;
	for (size_t i = 0; i < forks->count; i++) {
		const struct planned_repo *fork = &turn->run->plan->repos[forks->items[i]];
		int rc = check_fork(turn, fork, err);

		if (rc)
			return error_wrap(err, rc, "its fork %s must be converted with it",
					  fork->name);
	}
	return 0;
}

static int convert(struct turn *turn, struct vcs_error *err)
{
	struct migrated_repo *repo = turn->repo;
	const char *path = turn->planned->path;
	size_t lender = turn->planned->lender;
	int rc = name_siblings(turn, err);

	/* An update goes by the alternates. On the way back, the old lender may have no table. */
	if (lender != PLAN_NONE && repo->status != MIGRATED_UPDATED)
		turn->options.reference = converted_path(turn, lender);
	if (!rc)
		rc = name_mirrors(turn, err);
	if (!rc && turn->mode == MIGRATION_IN_PLACE)
		rc = check_forks(turn, err);
	if (rc)
		return rc;
	rc = turn->mode == MIGRATION_IN_PLACE ?
		     convert_in_place(&repo->report, path, &turn->options, err) :
		     convert_update(&repo->report, path, repo->destination, &turn->options, err);
	if (repo->report.status == CONVERT_ALREADY_DONE)
		repo->status = MIGRATED_UNCHANGED;
	return rc;
}

static int attempt(struct turn *turn, struct vcs_error *err)
{
	struct migrated_repo *repo = turn->repo;
	bool is_copy = turn->mode == MIGRATION_COPY;

	if (turn->mode == MIGRATION_UNDO) {
		repo->status = MIGRATED_UNDONE;
		return migration_undo_one(repo, turn->planned->path, &turn->options, err);
	}
	if (is_copy && turn->planned->hash == turn->options.hash) {
		repo->status = MIGRATED_SKIPPED;
		return report_warn(
			&repo->report, err,
			path_exists(repo->destination) ?
				"it already uses %s and is not caught up; `rsync -a` brings its changes to %s" :
				"it already uses %s and is not copied; `cp -a` or `rsync -a` brings it to %s",
			turn->options.hash->name, repo->destination);
	}
	repo->status = is_copy && turn->planned->converted ? MIGRATED_UPDATED : MIGRATED_CONVERTED;
	return convert(turn, err);
}

static int take_turn(struct turn *turn, struct vcs_error *err)
{
	struct migrated_repo *repo = turn->repo;
	struct vcs_error failure = { 0 };
	int rc;

	/* The rehearsal of an undo has settled it. */
	if (repo->problems.count || repo->held_by != PLAN_NONE)
		return 0;
	if (turn->mode != MIGRATION_UNDO && turn->planned->problems.count) {
		repo->status = MIGRATED_FAILED;
		return add_all(&repo->problems, &turn->planned->problems, err);
	}
	repo->held_by = find_obstacle(turn);
	/* A dry run goes on, to find this one's own problems too. */
	if (repo->held_by != PLAN_NONE && !turn->options.dry_run)
		return 0;
	rc = attempt(turn, &failure);
	if (rc == VCS_ECANCELLED)
		return error_set(err, rc, "%s", failure.message);
	if (!rc) {
		if (repo->held_by != PLAN_NONE)
			repo->status = MIGRATED_HELD;
		return 0;
	}
	repo->status = rc == VCS_ECHOICE ? MIGRATED_CHOICE_NEEDED : MIGRATED_FAILED;
	rc = string_list_add(&repo->problems, failure.message, err);
	if (!rc && repo->status == MIGRATED_CHOICE_NEEDED && turn->run->options.pad_missing &&
	    !turn->options.pad_missing)
		rc = report_warn_as(
			&repo->report, WARNING_URGENT, err,
			"nothing is padded, because a download failed; try again, or if that submodule is lost for good, leave --fetch-submodules out and give the others with --submodule");
	return rc;
}

static int warn_of_undone_forks(struct turn *turn, struct vcs_error *err)
{
	const struct numbers *forks = &turn->run->forks[turn->index];
	int rc = 0;

	for (size_t i = 0; !rc && i < forks->count; i++)
		if (turn->run->repos[forks->items[i]].status == MIGRATED_UNDONE)
			rc = report_warn(
				&turn->repo->report, err,
				"git cannot read its fork %s until this is undone too, or `vcs migrate --in-place` has run",
				turn->run->plan->repos[forks->items[i]].name);
	return rc;
}

static int warn_if_stranded(struct turn *turn, struct vcs_error *err)
{
	size_t lender = turn->planned->lender;

	if (turn->mode == MIGRATION_UNDO && !turn->options.dry_run && !migrated_well(turn->repo))
		return warn_of_undone_forks(turn, err);
	if (turn->mode != MIGRATION_IN_PLACE || migrated_well(turn->repo) || lender == PLAN_NONE ||
	    !converted_path(turn, lender) || turn->planned->converted)
		return 0;
	return report_warn(
		&turn->repo->report, err,
		"it borrows from %s, which is converted, so git cannot read it until it is converted too or `vcs migrate --undo` has run",
		turn->run->plan->repos[lender].name);
}

int migration_take_turn(void *context, size_t index, struct vcs_error *err)
{
	struct migration_run *run = context;
	struct turn turn = {
		.run = run,
		.index = index,
		.mode = run->migration->mode,
		.planned = &run->plan->repos[index],
		.repo = &run->repos[index],
		.options = run->options,
	};
	double start = clock_seconds();
	int rc = progress_enter(&run->progress, NULL, err);

	turn.options.submodules = (struct string_list){ 0 };
	turn.options.threads = run->schedule.tasks[index].threads;
	if (!rc)
		rc = take_turn(&turn, err);
	if (!rc)
		rc = warn_if_stranded(&turn, err);
	turn.repo->seconds = clock_seconds() - start;
	atomic_fetch_add(&run->ended, 1);
	string_list_release(&turn.options.submodules);
	return rc;
}
