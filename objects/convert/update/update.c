/*
 * The order of writing makes a kill harmless: the values about to be given, pack, tables, shallow
 * boundary, the refs, and last the record of them.
 */

#include "objects/convert/update/update.h"

#include <stdlib.h>

#include "lib/lock.h"
#include "objects/convert/copy.h"
#include "objects/convert/ref_choice.h"
#include "objects/convert/refs/rewrite.h"
#include "objects/convert/staging.h"
#include "objects/convert/update/steps.h"

static int open_repositories(struct update *update, const char *source, const char *destination,
			     struct vcs_error *err)
{
	const struct vcs_hash *asked = update->options.hash;
	int rc = repo_open(&update->source, source, err);

	if (!rc)
		rc = repo_open(&update->target, destination, err);
	if (rc)
		return rc;
	update->reader.odb = update->source->odb;
	update->report->from = update->source->hash;
	update->report->to = update->options.hash = update->target->hash;
	if (asked && asked != update->target->hash)
		return error_set(err, VCS_EINVALID, "%s uses %s, not %s; leave --hash out",
				 destination, update->target->hash->name, asked->name);
	if (update->source->hash == update->target->hash)
		return error_set(err, VCS_EINVALID,
				 "%s and %s both use %s; `git fetch` keeps them level", source,
				 destination, update->source->hash->name);
	return 0;
}

/* Those that a killed run held would stop git, and this run need not come across them all. */
static void clear_abandoned_locks(const struct update *update)
{
	const struct ref_list *lists[] = { &update->record.given, &update->record.pending };
	const char *dir = update->target->common_dir;

	lock_clear_abandoned(dir, "packed-refs");
	lock_clear_abandoned(dir, "shallow");
	for (size_t i = 0; update->record.pending.count && i < ARRAY_SIZE(lists); i++)
		for (size_t n = 0; n < lists[i]->count; n++)
			lock_clear_abandoned(dir, lists[i]->refs[n].name);
}

static int read_target(struct update *update, struct vcs_error *err)
{
	const struct convert_options all = { 0 };
	struct convert_report unused = { 0 };
	int rc = update_record_read(&update->record, update->target, update->source->hash, err);

	if (!update->options.dry_run)
		clear_abandoned_locks(update);
	if (!refs_are_filtered(&update->options)) {
		update->options.refs = update->record.includes;
		update->options.excludes = update->record.excludes;
	}
	if (!rc)
		rc = refs_choose(&update->current, &unused, update->target, &all, err);
	update->interrupted = update->record.pending.count;
	return rc ? rc : update_settle_record(update, err);
}

static int convert_fresh(struct update *update, struct vcs_error *err)
{
	struct job *job = &update->job;
	const struct map_set *maps;
	int rc = repo_maps(&maps, update->target, err);

	if (!rc)
		rc = map_set_check_sums(maps, err);
	if (rc)
		return rc;
	job->given.target_table = map_set_find(maps, update->source->hash);
	rc = job_begin(job, update->source, &update->options, err);
	job->input.sharing = &update->target->sharing;
	job->input.reachable_only = true;
	job->input.only = &update->fresh;
	job->input.converted = update->target->odb;
	if (!rc)
		rc = refs_prepare(&update->chosen, job, err);
	if (!rc)
		rc = job_add_refs(job, &update->chosen, err);
	if (!rc)
		rc = update_deepen(update, err);
	if (!rc)
		rc = update_find_fresh(update, err);
	return rc ? rc : job_run(job, update->report, err);
}

static int find_wanted(struct update *update, struct vcs_error *err)
{
	/* After a kill, objects may be stored that the recorded notes know nothing of. */
	const struct ref_list *earlier = update->interrupted ? NULL : &update->record.given;
	int rc = 0;

	for (size_t i = 0; !rc && i < update->chosen.count; i++)
		rc = ref_list_add(&update->wanted, &update->chosen.refs[i], err);
	return rc ? rc : refs_rewrite_again(&update->wanted, earlier, &update->job, NULL, err);
}

/* Planning only named the commits that re-key notes; those that are needed are made again. */
static int write_rekeyed_notes(const struct update *update, struct vcs_error *err)
{
	struct odb *odb = update->target->odb;
	struct ref_list notes = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < update->change_count; i++) {
		const struct ref_update *change = &update->changes[i];
		const struct ref *ref = ref_list_find(&update->chosen, change->name);

		if (ref && string_starts_with(ref->name, "refs/notes/"))
			rc = ref_list_add(&notes, ref, err);
	}
	if (!rc && notes.count)
		rc = refs_rewrite(&notes, &update->job, odb_store_path(odb, 0), err);
	ref_list_release(&notes);
	return rc;
}

static int write_objects(struct update *update, struct vcs_error *err)
{
	const char *common_dir = update->target->common_dir;
	struct pipeline *pipeline = update->job.pipeline;
	struct path pack_dir;
	int rc = path_join(&pack_dir, common_dir, "objects/pack", err);

	if (!rc)
		rc = dir_create_shared(pack_dir.text, &update->target->sharing, err);
	if (!rc && convert_report_object_total(update->report)) {
		rc = pipeline_write_pack(&update->report->pack_bytes, pipeline, common_dir, NULL,
					 err);
		if (!rc)
			rc = pipeline_write_tables(pipeline, common_dir, err);
	}
	return rc ? rc : write_rekeyed_notes(update, err);
}

static int move_refs(const struct update *update, struct vcs_error *err)
{
	struct ref_transaction all = { update->changes, update->change_count,
				       .message = "vcs convert --update" };
	struct ref_transaction deletions = all;
	int rc = refs_update(update->target, &all, err);

	/* "a" must go before "a/b" can come, which takes two transactions. Deletions are first. */
	for (; all.count && !all.updates->new_target && oid_is_zero(&all.updates->new_id);
	     all.updates++)
		all.count--;
	deletions.count -= all.count;
	if (rc != VCS_ECONFLICT || !deletions.count)
		return rc;
	rc = refs_update(update->target, &deletions, err);
	return rc ? rc : refs_update(update->target, &all, err);
}

static int write_target(struct update *update, struct vcs_error *err)
{
	const struct update_record intent = { update->options.refs, update->options.excludes,
					      update->record.given, update->wanted };
	const struct vcs_hash *from = update->source->hash;
	int rc = update->change_count ? update_record_store(update->target, from, &intent, err) : 0;

	if (!rc)
		rc = write_objects(update, err);
	if (!rc)
		rc = update_write_shallow(update, err);
	if (!rc)
		rc = move_refs(update, err);
	return rc ? rc :
		    update_record_write(update->target, from, &update->options, &update->wanted,
					err);
}

static int run(struct update *update, struct vcs_error *err)
{
	struct convert_report *report = update->report;
	int rc = read_target(update, err);

	if (!rc)
		rc = refs_choose(&update->chosen, report, update->source, &update->options, err);
	if (!rc)
		rc = convert_fresh(update, err);
	if (!rc)
		rc = find_wanted(update, err);
	if (!rc)
		rc = update_plan(update, err);
	if (rc)
		return rc;
	report->refs_changed = update->change_count;
	report->status = update->options.dry_run ? CONVERT_DRY_RUN : CONVERT_UPDATED;
	if (!update->change_count && !convert_report_object_total(report))
		report->status = CONVERT_ALREADY_DONE;
	return update->options.dry_run ? 0 : write_target(update, err);
}

static void update_release(struct update *update)
{
	free(update->changes);
	free(update->fresh.ids);
	ref_list_release(&update->chosen);
	ref_list_release(&update->wanted);
	ref_list_release(&update->current);
	job_release(&update->job);
	update_record_release(&update->record);
	odb_reader_release(&update->reader);
	repo_free(update->source);
	repo_free(update->target);
}

static int update_existing(struct convert_report *report, const char *source,
			   const char *destination, const struct convert_options *options,
			   struct vcs_error *err)
{
	struct update update = { .options = *options, .report = report };
	struct dir_lock lock = { 0 };
	int rc = open_repositories(&update, source, destination, err);

	if (!rc && !options->dry_run)
		rc = dir_lock_take(&lock, update.target->common_dir, "another process", err);
	if (!rc)
		rc = run(&update, err);
	update_release(&update);
	dir_lock_release(&lock);
	return rc;
}

int convert_update(struct convert_report *report, const char *source, const char *destination,
		   const struct convert_options *options, struct vcs_error *err)
{
	struct staging staging = { 0 };
	bool vacant = false;
	int rc = staging_plan(&vacant, &staging, destination, err);

	staging_release(&staging);
	if (rc)
		return rc;
	if (!vacant)
		return update_existing(report, source, destination, options, err);
	if (!options->hash)
		return error_set(err, VCS_ENOTFOUND,
				 "%s holds no repository to update; give --hash=ALG to make it",
				 destination);
	rc = convert_copy(report, source, destination, options, err);
	report->refs_changed = report->refs;
	return rc;
}
