#include "objects/convert/inplace/inplace.h"

#include <stdlib.h>

#include "lib/owner.h"
#include "objects/convert/inplace/advice.h"
#include "objects/convert/inplace/settings.h"
#include "objects/convert/inplace/summary.h"
#include "objects/convert/inplace/swap.h"
#include "objects/convert/inplace/writers.h"
#include "objects/convert/left_behind.h"
#include "objects/convert/ref_choice.h"
#include "objects/convert/state/state.h"
#include "objects/convert/stragglers/stragglers.h"
#include "objects/map/text.h"
#include "objects/repo/locate.h"

/* The conversion of one member. It is kept to the end, to name gitlinks for those after it. */
struct task {
	struct job job;
	struct state *state;
	struct member *member;
	struct path incoming;	  /* where its new repository is put together */
	const struct task *first; /* those from here up to this one have run */
	id_finder *fallback;
	void *fallback_context;
};

struct conversion {
	struct convert_options options;
	struct map_text *map_texts;
	struct convert_report *report;
	struct repo_set repos;
	struct task *tasks;    /* one for each member */
	struct ref_list *refs; /* likewise, as they were converted */
	struct path work_dir;
};

static bool name_from_earlier_task(struct map_pair *pair, const struct task *task)
{
	for (const struct task *other = task->first; other < task; other++)
		if (other->job.pipeline &&
		    other->job.input.source->hash == task->job.input.source->hash &&
		    pipeline_new_id(&pair->other, other->job.pipeline, &pair->own))
			return true;
	return false;
}

static int find_ids(void *context, struct known_ids *given, const struct oid_list *unknown,
		    struct vcs_error *err)
{
	const struct task *task = context;
	struct oid_list rest = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < unknown->count; i++) {
		struct map_pair pair = { .own = unknown->ids[i], .flags = MAP_ABSENT };

		rc = name_from_earlier_task(&pair, task) ? known_ids_add(given, &pair, err) :
							   oid_list_add(&rest, &pair.own, err);
	}
	if (!rc && rest.count && task->fallback)
		rc = task->fallback(task->fallback_context, given, &rest, err);
	free(rest.ids);
	return rc;
}

static int make_target(struct path *common_dir, void *context, struct vcs_error *err)
{
	struct task *task = context;
	struct member *member = task->member;
	int rc = settings_convert(&member->new_config, member->dir, task->job.input.options->hash,
				  err);

	*common_dir = task->incoming;
	return rc ? rc :
		    swap_furnish(common_dir->text, member, buffer_span(&member->new_config), err);
}

static int translate(struct task *task, struct convert_report *report,
		     const struct conversion *conversion, struct vcs_error *err)
{
	struct vcs_repo *source = task->member->repo;
	struct pipeline_input *input = &task->job.input;
	int rc = job_begin(&task->job, source, &conversion->options, err);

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
	return rc ? rc : advise_on_repository(report, &task->job, err);
}

static int write_tables(void *context, struct vcs_error *err)
{
	struct task *task = context;

	return pipeline_write_tables(task->job.pipeline, task->incoming.text, err);
}

static int stage(struct task *task, struct convert_report *report, const struct repo_set *repos,
		 struct vcs_error *err)
{
	const struct side_job tables = { write_tables, task };
	const char *dir = task->incoming.text;
	struct path backup;
	int rc = member_mirror(&backup, repos, task->member, OUTGOING_DIR, err);

	if (!rc)
		rc = pipeline_write_pack(&report->pack_bytes, task->job.pipeline, dir, &tables,
					 err);
	if (!rc)
		rc = state_write(task->state, &task->job, dir, err);
	return rc ? rc : summary_record(backup.text, dir, task->member->repo->hash, err);
}

static int convert_member(struct conversion *conversion, struct convert_report *report,
			  size_t number, struct vcs_error *err)
{
	struct task *task = &conversion->tasks[number];
	struct repo_set *repos = &conversion->repos;
	int rc;

	task->member = &repos->members[number];
	rc = member_mirror(&task->incoming, repos, task->member, INCOMING_DIR, err);
	if (!rc)
		rc = translate(task, report, conversion, err);
	return rc || conversion->options.dry_run ? rc : stage(task, report, repos, err);
}

static int pass_on(struct convert_report *report, const struct convert_report *part,
		   const char *name, struct vcs_error *err)
{
	int rc = string_list_add(&report->submodules, name, err);

	for (size_t i = 0; !rc && i < part->warnings.count; i++)
		rc = report_warn(report, err, "%s: %s", name, part->warnings.items[i]);
	if (!rc && part->padded.count)
		rc = report_warn(report, err, "%s: absent commits whose ids are padded: %zu", name,
				 part->padded.count);
	for (size_t i = 0; !rc && i < part->left_out.count; i++)
		rc = report_warn(report, err, "%s: the unreachable object %s is left out", name,
				 oid_hex(&part->left_out.items[i].id, part->from).text);
	return rc;
}

static int convert_submodule(struct conversion *conversion, size_t number, struct vcs_error *err)
{
	const struct member *member = &conversion->repos.members[number];
	struct convert_report *report = conversion->report;
	struct convert_report part = { .from = member->repo->hash, .to = report->to };
	int rc = convert_member(conversion, &part, number, err);

	if (rc == VCS_ECHOICE) {
		report->status = part.status;
		report->from = part.from;
		report->unnamed = part.unnamed;
		part.unnamed = (struct report_items){ 0 };
	}
	rc = rc ? error_wrap(err, rc, "%s", member->dir) :
		  pass_on(report, &part, member->name, err);
	convert_report_release(&part);
	return rc;
}

static int enlist_members(struct conversion *conversion, struct vcs_error *err)
{
	struct repo_set *repos = &conversion->repos;
	int rc = 0;

	for (size_t i = 0; !rc && i < repos->count; i++) {
		struct member *member = &repos->members[i];
		const struct vcs_hash *hash;

		rc = settings_hash(&hash, member->dir, err);
		if (rc || hash == conversion->options.hash)
			continue;
		rc = member_enlist(member, err);
		if (!rc && !conversion->options.dry_run)
			rc = swap_check_movable(repos, member, err);
	}
	return rc;
}

/* Each submodule needs them, and a pipe can be read only once. */
static int load_map_texts(struct conversion *conversion, struct vcs_error *err)
{
	const struct string_list *files = &conversion->options.map_files;
	struct map_text *texts = array_new(files->count, sizeof(*texts));
	int rc = texts ? 0 : error_no_memory(err);

	conversion->options.map_texts = conversion->map_texts = texts;
	for (size_t i = 0; !rc && i < files->count; i++)
		rc = map_text_load(&texts[i], files->items[i], err);
	return rc;
}

static int convert_members(struct conversion *conversion, struct vcs_error *err)
{
	const struct repo_set *repos = &conversion->repos;
	int rc = load_map_texts(conversion, err);

	if (rc)
		return rc;
	conversion->tasks = array_new(repos->count, sizeof(*conversion->tasks));
	if (!conversion->tasks)
		return error_no_memory(err);
	for (size_t i = 0; !rc && i + 1 < repos->count; i++)
		if (repos->members[i].enlisted)
			rc = convert_submodule(conversion, i, err);
	if (!rc)
		rc = convert_member(conversion, conversion->report, repos->count - 1, err);
	return rc ? rc : advise_in_general(conversion->report, err);
}

static void release_tasks(struct conversion *conversion)
{
	for (size_t i = 0; conversion->tasks && i < conversion->repos.count; i++) {
		job_release(&conversion->tasks[i].job);
		state_free(conversion->tasks[i].state);
	}
	free(conversion->tasks);
	conversion->tasks = NULL;
}

static int note_refs(struct conversion *conversion, struct vcs_error *err)
{
	const struct repo_set *repos = &conversion->repos;
	int rc;

	conversion->refs = array_new(repos->count, sizeof(*conversion->refs));
	rc = conversion->refs ? 0 : error_no_memory(err);
	for (size_t i = 0; !rc && i < repos->count; i++)
		if (repos->members[i].enlisted)
			rc = refs_list(&conversion->refs[i], repos->members[i].repo, err);
	return rc;
}

static int warn_of_late_refs(const struct conversion *conversion, struct vcs_error *err)
{
	const struct repo_set *repos = &conversion->repos;
	struct convert_report *report = conversion->report;
	int rc = 0;

	for (size_t i = 0; !rc && i < repos->count; i++) {
		struct path backup;

		rc = member_mirror(&backup, repos, &repos->members[i],
				   path_within(report->backup, repos->dir), err);
		if (!rc && repos->members[i].enlisted)
			rc = writers_warn_of_late_refs(report, backup.text, &conversion->refs[i],
						       err);
	}
	return rc;
}

static int convert_and_swap(struct conversion *conversion, struct vcs_error *err)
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
		rc = convert_members(conversion, err);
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

/* One that does not open is refused later, if it is to be converted at all. */
static int mend_member(struct conversion *conversion, const struct member *member,
		       struct vcs_error *err)
{
	struct dir_lock lock = { 0 };
	struct vcs_repo *repo = NULL;
	int rc = repo_open(&repo, member->dir, NULL);

	if (rc)
		return rc == VCS_ENOMEM ? error_no_memory(err) : 0;
	rc = member_lock(&lock, member, err);
	if (!rc && conversion->options.dry_run)
		rc = stragglers_check(repo, err);
	else if (!rc)
		rc = stragglers_take_in(conversion->report, repo, &conversion->options, err);
	dir_lock_release(&lock);
	repo_free(repo);
	return rc;
}

static int report_finished(struct conversion *conversion, struct vcs_error *err)
{
	struct convert_report *report = conversion->report;
	const struct repo_set *repos = &conversion->repos;
	int rc = repo_set_report_kept(report, repos, BACKUPS_DIR, err);

	report->status = CONVERT_ALREADY_DONE;
	if (!rc && repos->resumed == JOURNAL_CONVERT)
		rc = report_warn(report, err, "an interrupted conversion is now finished");
	return rc ? rc : repo_set_warn_of_other_hashes(report, repos, err);
}

static int run(struct conversion *conversion, const char *path, struct vcs_error *err)
{
	const struct convert_options *options = &conversion->options;
	struct convert_report *report = conversion->report;
	int rc;

	if (refs_are_filtered(options))
		return error_set(
			err, VCS_EINVALID,
			"a conversion in place keeps every ref; --refs and --exclude are for a copy");
	rc = repo_set_open(&conversion->repos, path, options->dry_run, err);
	if (rc)
		return rc;
	report->repository = strdup(conversion->repos.dir);
	if (!report->repository)
		return error_no_memory(err);
	for (size_t i = 0; !rc && i < conversion->repos.count; i++)
		rc = mend_member(conversion, &conversion->repos.members[i], err);
	if (!rc)
		rc = settings_hash(&report->from, conversion->repos.dir, err);
	if (!rc && report->from == options->hash)
		return report_finished(conversion, err);
	if (!rc)
		rc = enlist_members(conversion, err);
	if (rc)
		return rc;
	return options->dry_run ? convert_members(conversion, err) :
				  convert_and_swap(conversion, err);
}

int convert_in_place(struct convert_report *report, const char *path,
		     const struct convert_options *options, struct vcs_error *err)
{
	struct conversion conversion = { .options = *options, .report = report };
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
	repo_set_release(&conversion.repos);
	return rc;
}
