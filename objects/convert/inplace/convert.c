#include "objects/convert/inplace/inplace.h"

#include <stdlib.h>

#include "lib/owner.h"
#include "objects/convert/aliases/needed.h"
#include "objects/convert/inplace/advice.h"
#include "objects/convert/inplace/alternates.h"
#include "objects/convert/inplace/left.h"
#include "objects/convert/inplace/remotes.h"
#include "objects/convert/inplace/settings.h"
#include "objects/convert/inplace/summary.h"
#include "objects/convert/inplace/swap.h"
#include "objects/convert/pipeline/measure.h"
#include "objects/convert/ref_choice.h"
#include "objects/convert/state/annex.h"
#include "objects/convert/state/state.h"
#include "objects/convert/stragglers/stragglers.h"
#include "objects/map/text.h"
#include "objects/repo/locate.h"

/* Converts one git directory. It is kept to the end, to translate the gitlinks of later ones. */
struct in_place_task {
	struct job job;
	struct state *state;
	struct git_dir *git_dir;
	struct path incoming;		   /* where its new repository is put together */
	const struct in_place_task *first; /* those from here up to this one have run */
	id_finder *fallback;
	void *fallback_context;
};

struct in_place {
	struct convert_options options;
	struct map_text *map_texts;
	struct string_list left; /* the submodules that keep their hash */
	struct convert_report *report;
	struct repo_set repos;
	struct in_place_task *tasks; /* one for each git directory */
	struct ref_list *refs;	     /* likewise, as they were converted */
	struct path work_dir;
};

static bool translate_by_earlier_task(struct map_pair *pair, const struct in_place_task *task)
{
	for (const struct in_place_task *other = task->first; other < task; other++)
		if (other->job.pipeline &&
		    other->job.input.source->hash == task->job.input.source->hash &&
		    pipeline_new_id(&pair->other, other->job.pipeline, &pair->own))
			return true;
	return false;
}

static int find_ids(void *context, struct known_ids *known, const struct oid_list *unknown,
		    struct vcs_error *err)
{
	const struct in_place_task *task = context;
	struct oid_list rest = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < unknown->count; i++) {
		struct map_pair pair = { .own = unknown->ids[i], .flags = MAP_ABSENT };

		rc = translate_by_earlier_task(&pair, task) ? known_ids_add(known, &pair, err) :
							      oid_list_add(&rest, &pair.own, err);
	}
	if (!rc && rest.count && task->fallback)
		rc = task->fallback(task->fallback_context, known, &rest, err);
	free(rest.ids);
	return rc;
}

static int make_target(struct path *common_dir, void *context, struct vcs_error *err)
{
	struct in_place_task *task = context;
	struct git_dir *git_dir = task->git_dir;
	int rc = settings_convert(&git_dir->new_config, git_dir->path,
				  task->job.input.options->hash, err);

	*common_dir = task->incoming;
	return rc ? rc :
		    swap_write_skeleton(common_dir->text, git_dir,
					buffer_span(&git_dir->new_config), err);
}

static int translate(struct in_place_task *task, struct convert_report *report,
		     const struct in_place *conversion, struct vcs_error *err)
{
	struct vcs_repo *source = task->git_dir->repo;
	struct pipeline_input *input = &task->job.input;
	int rc = 0;

	if (task->git_dir == repo_set_top(&conversion->repos))
		rc = reference_open(&task->job.reference, report, source, &conversion->options,
				    err);
	if (!rc)
		rc = job_begin(&task->job, source, &conversion->options, err);
	task->first = conversion->tasks;
	task->fallback = input->find_ids;
	task->fallback_context = input->context;
	input->find_ids = find_ids;
	input->context = task;
	if (!conversion->options.dry_run) {
		input->scratch_dir = conversion->work_dir.text;
		input->make_target = make_target;
		input->target_context = task;
	}
	if (!rc)
		rc = report_unseen_objects(report, source, err);
	if (!rc)
		rc = state_read(&task->state, report, &task->job, err);
	if (!rc)
		rc = state_explain_failure(job_run(&task->job, report, err), task->state,
					   &task->job, err);
	if (!rc)
		rc = advise_on_left_submodules(report, &task->job, err);
	if (!rc)
		rc = advise_on_remotes(report, &task->job,
				       task->git_dir != repo_set_top(&conversion->repos), err);
	return rc ? rc : advise_on_repository(report, &task->job, err);
}

static int write_tables(void *context, struct vcs_error *err)
{
	struct in_place_task *task = context;

	return pipeline_write_tables(task->job.pipeline, task->incoming.text, err);
}

static int stage(struct in_place_task *task, struct convert_report *report,
		 const struct repo_set *repos, struct vcs_error *err)
{
	const struct side_job tables = { write_tables, task, NULL };
	const char *dir = task->incoming.text;
	struct path backup;
	int rc = git_dir_path_in(&backup, repos, task->git_dir, OUTGOING_DIR, err);

	if (!rc)
		rc = pipeline_write_pack(&report->pack_bytes, task->job.pipeline, dir, &tables,
					 err);
	if (!rc)
		rc = state_write(task->state, &task->job, dir, err);
	if (!rc)
		rc = alternates_stage(&task->job, dir, err);
	if (!rc)
		rc = aliases_write_needed(&task->job, dir, err);
	if (!rc)
		rc = annex_write_aliases(&task->job, dir, err);
	return rc ? rc : summary_record(backup.text, dir, task->git_dir->repo->hash, err);
}

static int convert_git_dir(struct in_place *conversion, struct convert_report *report,
			   size_t number, struct vcs_error *err)
{
	struct in_place_task *task = &conversion->tasks[number];
	struct repo_set *repos = &conversion->repos;
	int rc;

	task->git_dir = &repos->git_dirs[number];
	rc = git_dir_path_in(&task->incoming, repos, task->git_dir, INCOMING_DIR, err);
	if (!rc)
		rc = translate(task, report, conversion, err);
	if (rc || !conversion->options.dry_run)
		return rc ? rc : stage(task, report, repos, err);
	return pipeline_measure_in_place(report, task->job.pipeline, err);
}

static int pass_on(struct convert_report *report, const struct convert_report *part,
		   const char *name, struct vcs_error *err)
{
	int rc = string_list_add(&report->submodules, name, err);

	report->disk_bytes += part->disk_bytes;
	if (!rc)
		rc = report_pass_on_warnings(report, part, name, err);
	return rc ? rc : report_warn_of_gaps(report, part, name, err);
}

static int convert_submodule(struct in_place *conversion, size_t number, struct vcs_error *err)
{
	const struct git_dir *git_dir = &conversion->repos.git_dirs[number];
	struct convert_report *report = conversion->report;
	struct convert_report part = { .from = git_dir->repo->hash, .to = report->to };
	int rc = convert_git_dir(conversion, &part, number, err);

	if (rc == VCS_ECHOICE) {
		report->status = part.status;
		report->from = part.from;
		report->unnamed = part.unnamed;
		part.unnamed = (struct report_items){ 0 };
	}
	rc = rc ? error_wrap(err, rc, "%s", git_dir->path) :
		  pass_on(report, &part, git_dir_label(git_dir), err);
	convert_report_release(&part);
	return rc;
}

/* From here on the options name them by their common directories. */
static int find_left(struct in_place *conversion, struct vcs_error *err)
{
	struct convert_options *options = &conversion->options;
	int rc = left_submodules_find(&conversion->left, conversion->repos.dir, options, err);

	options->left_submodules = conversion->left;
	return rc;
}

static bool is_left(const struct in_place *conversion, const struct git_dir *git_dir)
{
	struct path resolved;

	return conversion->left.count && git_dir != repo_set_top(&conversion->repos) &&
	       !path_resolve(&resolved, git_dir->path, NULL) &&
	       string_list_contains(&conversion->left, resolved.text);
}

static int select_git_dirs(struct in_place *conversion, struct vcs_error *err)
{
	struct repo_set *repos = &conversion->repos;
	int rc = find_left(conversion, err);

	for (size_t i = 0; !rc && i < repos->count; i++) {
		struct git_dir *git_dir = &repos->git_dirs[i];
		const struct vcs_hash *hash;

		if (is_left(conversion, git_dir))
			continue;
		rc = settings_hash(&hash, git_dir->path, err);
		if (rc || hash == conversion->options.hash)
			continue;
		rc = git_dir_select(git_dir, err);
		if (!rc && !conversion->options.dry_run)
			rc = swap_check_movable(repos, git_dir, err);
	}
	return rc;
}

/* Each submodule needs them, and a pipe can be read only once. */
static int load_map_texts(struct in_place *conversion, struct vcs_error *err)
{
	const struct string_list *files = &conversion->options.map_files;
	struct map_text *texts;
	int rc;

	if (conversion->options.map_texts)
		return 0;
	texts = array_new(files->count, sizeof(*texts));
	rc = texts ? 0 : error_no_memory(err);
	conversion->options.map_texts = conversion->map_texts = texts;
	for (size_t i = 0; !rc && i < files->count; i++)
		rc = map_text_load(&texts[i], files->items[i], err);
	return rc;
}

static int convert_git_dirs(struct in_place *conversion, struct vcs_error *err)
{
	const struct repo_set *repos = &conversion->repos;
	int rc = load_map_texts(conversion, err);

	if (rc)
		return rc;
	conversion->tasks = array_new(repos->count, sizeof(*conversion->tasks));
	if (!conversion->tasks)
		return error_no_memory(err);
	for (size_t i = 0; !rc && i + 1 < repos->count; i++)
		if (repos->git_dirs[i].selected)
			rc = convert_submodule(conversion, i, err);
	if (!rc)
		rc = convert_git_dir(conversion, conversion->report, repos->count - 1, err);
	return rc ? rc : advise_in_general(conversion->report, err);
}

static void release_tasks(struct in_place *conversion)
{
	for (size_t i = 0; conversion->tasks && i < conversion->repos.count; i++) {
		job_release(&conversion->tasks[i].job);
		state_free(conversion->tasks[i].state);
	}
	free(conversion->tasks);
	conversion->tasks = NULL;
}

static int note_refs(struct in_place *conversion, struct vcs_error *err)
{
	const struct repo_set *repos = &conversion->repos;
	int rc;

	conversion->refs = array_new(repos->count, sizeof(*conversion->refs));
	rc = conversion->refs ? 0 : error_no_memory(err);
	for (size_t i = 0; !rc && i < repos->count; i++)
		if (repos->git_dirs[i].selected)
			rc = refs_list(&conversion->refs[i], repos->git_dirs[i].repo, err);
	return rc;
}

static int warn_of_late_refs(const struct in_place *conversion, struct vcs_error *err)
{
	const struct repo_set *repos = &conversion->repos;
	struct convert_report *report = conversion->report;
	int rc = 0;

	for (size_t i = 0; !rc && i < repos->count; i++) {
		struct path backup;

		rc = git_dir_path_in(&backup, repos, &repos->git_dirs[i],
				     path_within(report->backup, repos->dir), err);
		if (!rc && repos->git_dirs[i].selected)
			rc = advise_on_late_refs(report, backup.text, &conversion->refs[i], err);
	}
	return rc;
}

static int convert_and_swap(struct in_place *conversion, struct vcs_error *err)
{
	static const struct swap swap = { JOURNAL_CONVERT, INCOMING_DIR, BACKUPS_DIR };
	struct repo_set *repos = &conversion->repos;
	struct path incoming;
	int rc = path_join(&conversion->work_dir, repos->dir, WORK_DIR, err);

	if (!rc)
		rc = path_join(&incoming, repos->dir, INCOMING_DIR, err);
	if (!rc)
		rc = repo_set_make_dir(repos, WORK_DIR, err);
	if (!rc)
		rc = convert_git_dirs(conversion, err);
	if (!rc)
		rc = owner_imitate_tree(incoming.text, repos->dir, err);
	if (!rc)
		rc = note_refs(conversion, err);
	if (!rc)
		rc = swap_commit(repos, &swap, err);
	/* On FUSE and NFS, the work directory cannot go while a file in it is open. */
	release_tasks(conversion);
	rc = swap_conclude(repos, rc, err);
	if (!rc)
		rc = repo_set_report_kept(conversion->report, repos, BACKUPS_DIR, err);
	if (!rc)
		rc = warn_of_late_refs(conversion, err);
	return rc ? rc : repo_set_drop_journal(repos, err);
}

/* A repository that does not open is refused later, if it is to be converted. */
static int take_in_stragglers(struct in_place *conversion, const struct git_dir *git_dir,
			      struct vcs_error *err)
{
	struct dir_lock lock = { 0 };
	struct vcs_repo *repo = NULL;
	int rc = repo_open(&repo, git_dir->path, NULL);

	if (rc)
		return rc == VCS_ENOMEM ? error_no_memory(err) : 0;
	rc = git_dir_lock(&lock, git_dir, err);
	if (!rc && conversion->options.dry_run)
		rc = stragglers_check(repo, err);
	else if (!rc)
		rc = stragglers_take_in(conversion->report, repo, &conversion->options, err);
	dir_lock_release(&lock);
	repo_free(repo);
	return rc;
}

static int report_finished(struct in_place *conversion, struct vcs_error *err)
{
	struct convert_report *report = conversion->report;
	const struct repo_set *repos = &conversion->repos;
	int rc = repo_set_report_kept(report, repos, BACKUPS_DIR, err);

	report->status = CONVERT_ALREADY_DONE;
	if (!rc && repos->resumed == JOURNAL_CONVERT)
		rc = report_warn(report, err, "an interrupted conversion is now finished");
	return rc ? rc : repo_set_warn_of_other_hashes(report, repos, err);
}

static int run(struct in_place *conversion, const char *path, struct vcs_error *err)
{
	const struct convert_options *options = &conversion->options;
	struct convert_report *report = conversion->report;
	int rc;

	if (refs_are_filtered(options))
		return error_set(
			err, VCS_EINVALID,
			"a conversion in place keeps every ref; --refs and --exclude are for a copy");
	rc = repo_set_open(&conversion->repos, path, options->dry_run, err);
	if (!rc)
		rc = repo_set_add_outside(&conversion->repos, options->dry_run, err);
	if (rc)
		return rc;
	report->repository = strdup(conversion->repos.dir);
	if (!report->repository)
		return error_no_memory(err);
	for (size_t i = 0; !rc && i < conversion->repos.count; i++)
		rc = take_in_stragglers(conversion, &conversion->repos.git_dirs[i], err);
	if (!rc)
		rc = settings_hash(&report->from, conversion->repos.dir, err);
	if (!rc && report->from == options->hash)
		return report_finished(conversion, err);
	if (!rc)
		rc = select_git_dirs(conversion, err);
	if (rc)
		return rc;
	return options->dry_run ? convert_git_dirs(conversion, err) :
				  convert_and_swap(conversion, err);
}

int convert_in_place(struct convert_report *report, const char *path,
		     const struct convert_options *options, struct vcs_error *err)
{
	struct in_place conversion = { .options = *options, .report = report };
	int rc;

	report->status = options->dry_run ? CONVERT_DRY_RUN : CONVERT_DONE;
	report->to = options->hash;
	rc = run(&conversion, path, err);
	release_tasks(&conversion);
	for (size_t i = 0; conversion.refs && i < conversion.repos.count; i++)
		ref_list_release(&conversion.refs[i]);
	free(conversion.refs);
	for (size_t i = 0; conversion.map_texts && i < options->map_files.count; i++)
		map_text_release(&conversion.map_texts[i]);
	free(conversion.map_texts);
	string_list_release(&conversion.left);
	repo_set_release(&conversion.repos);
	return rc;
}
