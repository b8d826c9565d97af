#include "objects/migrate/run.h"

#include <stdlib.h>

#include "objects/convert/inplace/repo_set.h"
#include "objects/map/text.h"
#include "objects/migrate/plan/fetch.h"

static int report_progress(void *payload, const char *phase, uint64_t done, uint64_t total)
{
	struct migration_run *run = payload;
	const struct progress *outer = run->migration->options->progress;
	int stop;

	if (!outer || !outer->report)
		return 0;
	pthread_mutex_lock(&run->progress_mutex);
	if (!run->repos)
		stop = outer->report(outer->payload, phase, done, total);
	else
		stop = outer->report(outer->payload, "Repositories", atomic_load(&run->ended),
				     run->plan->count);
	pthread_mutex_unlock(&run->progress_mutex);
	return stop;
}

/* A repository that was killed mid-swap does not open, so the plan knows nothing of it. */
static int finish_swaps(bool *any, const struct migration_plan *plan, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; rc != VCS_ENOMEM && i < plan->count; i++) {
		struct repo_set repos = { 0 };

		if (plan->repos[i].hash)
			continue;
		rc = repo_set_open(&repos, plan->repos[i].path, false, err);
		*any |= !rc;
		repo_set_release(&repos);
	}
	return rc == VCS_ENOMEM ? rc : 0;
}

static int make_plan(struct migration *migration, const struct convert_options *options,
		     struct vcs_error *err)
{
	struct migration_plan *plan = &migration->plan;
	bool again = false;
	int rc = migration_plan_make(plan, migration->old_dir, migration->new_dir, options, err);

	if (!rc && migration->mode != MIGRATION_COPY && !migration->options->dry_run)
		rc = finish_swaps(&again, plan, err);
	if (!rc && again) {
		migration_plan_release(plan);
		rc = migration_plan_make(plan, migration->old_dir, migration->new_dir, options,
					 err);
	}
	if (!rc && !plan->count)
		rc = error_set(err, VCS_ENOTFOUND, "there is no repository under %s",
			       migration->old_dir);
	return rc;
}

/* A mistake in what all conversions share is told once, and a pipe can be read only once. */
static int load_inputs(struct migration_run *run, struct vcs_error *err)
{
	const struct convert_options *options = &run->options;
	int rc;

	run->options.map_texts = run->map_texts =
		array_new(options->map_files.count, sizeof(*run->map_texts));
	rc = run->map_texts ? 0 : error_no_memory(err);
	for (size_t i = 0; !rc && i < options->map_files.count; i++)
		rc = map_text_load(&run->map_texts[i], options->map_files.items[i], err);
	for (size_t i = 0; !rc && i < options->submodules.count; i++) {
		struct vcs_repo *repo = NULL;

		rc = repo_open(&repo, options->submodules.items[i], err);
		repo_free(repo);
		if (rc)
			error_prepend(err, "--submodule");
	}
	return rc;
}

/* Each conversion would otherwise go through the whole of them. */
static int parse_maps(struct migration_run *run, struct vcs_error *err)
{
	struct known_ids *ids = &run->map_ids;

	ids->to = run->options.hash;
	for (size_t i = 0; !ids->from && i < run->plan->count; i++)
		if (run->plan->repos[i].hash != ids->to)
			ids->from = run->plan->repos[i].hash;
	if (!ids->from || run->migration->mode == MIGRATION_UNDO)
		return 0;
	run->options.map_ids = ids;
	return known_ids_add_map_files(ids, &run->options, err);
}

static int list_repos(struct migration_run *run, struct vcs_error *err)
{
	const struct migration *migration = run->migration;

	run->repos = array_new(run->plan->count, sizeof(*run->repos));
	if (!run->repos)
		return error_no_memory(err);
	for (size_t i = 0; i < run->plan->count; i++) {
		const struct planned_repo *planned = &run->plan->repos[i];
		struct path path;
		int rc = migration->mode == MIGRATION_COPY ?
				 path_join(&path, migration->new_dir, planned->name, err) :
				 path_format(&path, err, "%s", planned->path);

		if (rc)
			return rc;
		run->repos[i].status = MIGRATED_HELD;
		run->repos[i].held_by = PLAN_NONE;
		run->repos[i].destination = strdup(path.text);
		if (!run->repos[i].destination)
			return error_no_memory(err);
	}
	return 0;
}

static void free_repos(struct migrated_repo *repos, size_t count)
{
	for (size_t i = 0; repos && i < count; i++) {
		free(repos[i].destination);
		string_list_release(&repos[i].problems);
		convert_report_release(&repos[i].report);
	}
	free(repos);
}

static int fetch_submodules(struct migration_run *run, struct vcs_error *err)
{
	struct migration_plan *plan = &run->migration->plan;
	size_t warnings = plan->warnings.count;
	int rc = temp_dir_create(&run->scratch, temporary_dir(), "tmp_vcs_submodules_", true, err);

	if (!rc)
		rc = migration_fetch_outside(&run->mirrors, plan, run->scratch.path,
					     run->migration->options, err);
	run->lacks_mirror = plan->warnings.count > warnings;
	return rc;
}

/* Two runs would each get a part of the repositories, and could part a lender from its forks. */
static int lock_folder(struct migration_run *run, const char *dir, struct vcs_error *err)
{
	return dir_lock_take(&run->lock, dir, "another `vcs migrate`", err);
}

static int execute(struct migration_run *run, struct vcs_error *err)
{
	struct migration *migration = run->migration;
	bool makes_folders = migration->mode == MIGRATION_COPY && !run->options.dry_run;
	int rc = list_repos(run, err);

	if (!rc)
		rc = migration_arrange(run, err);
	if (!rc)
		rc = parse_maps(run, err);
	if (!rc && migration->mode == MIGRATION_UNDO)
		rc = migration_rehearse_undo(run, err);
	if (!rc && migration->fetch_submodules)
		rc = fetch_submodules(run, err);
	if (!rc && makes_folders)
		rc = folders_create(migration, err);
	if (!rc && makes_folders)
		rc = lock_folder(run, migration->new_dir, err);
	if (!rc)
		rc = schedule_run(&run->schedule, run->options.threads, migration_take_turn, run,
				  err);
	if (rc)
		return rc;
	migration->repos = run->repos;
	run->repos = NULL;
	if (makes_folders)
		rc = folders_finish(migration, err);
	if (!rc && migration->mode == MIGRATION_COPY)
		rc = leftovers_warn(migration, err);
	if (!rc && migration->export_map && !run->options.dry_run)
		rc = combined_map_write(migration, err);
	return rc;
}

static void run_release(struct migration_run *run)
{
	free_repos(run->repos, run->plan->count);
	for (size_t i = 0; run->needs && i < run->plan->count; i++)
		free(run->needs[i].items);
	free(run->needs);
	for (size_t i = 0; run->forks && i < run->plan->count; i++)
		free(run->forks[i].items);
	free(run->forks);
	for (size_t i = 0; run->map_texts && i < run->options.map_files.count; i++)
		map_text_release(&run->map_texts[i]);
	free(run->map_texts);
	known_ids_release(&run->map_ids);
	schedule_release(&run->schedule);
	string_list_release(&run->mirrors);
	temp_dir_release(&run->scratch);
	dir_lock_release(&run->lock);
	pthread_mutex_destroy(&run->progress_mutex);
}

int migration_run(struct migration *migration, struct vcs_error *err)
{
	struct migration_run run = {
		.migration = migration,
		.plan = &migration->plan,
		.options = *migration->options,
		.progress = { report_progress, &run, NULL },
		.progress_mutex = PTHREAD_MUTEX_INITIALIZER,
	};
	double start = clock_seconds();
	int rc = migration->mode == MIGRATION_COPY ? folders_check(migration, err) : 0;

	run.options.threads = parallel_thread_count(run.options.threads);
	run.options.preserve = migration->mode == MIGRATION_COPY;
	run.options.relative_reference = true;
	run.options.progress = &run.progress;
	if (!rc && migration->export_map)
		rc = combined_map_check(migration, err);
	if (!rc)
		rc = load_inputs(&run, err);
	if (!rc && migration->mode != MIGRATION_COPY && !run.options.dry_run)
		rc = lock_folder(&run, migration->old_dir, err);
	if (!rc)
		rc = make_plan(migration, &run.options, err);
	if (migration->mode != MIGRATION_COPY)
		run.options.migration_dir = migration->plan.dir;
	if (!rc)
		rc = execute(&run, err);
	run_release(&run);
	migration->seconds = clock_seconds() - start;
	return rc;
}

void migration_release(struct migration *migration)
{
	free_repos(migration->repos, migration->plan.count);
	migration->repos = NULL;
	migration_plan_release(&migration->plan);
	string_list_release(&migration->warnings);
}
