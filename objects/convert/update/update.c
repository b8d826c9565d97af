/*
 * The order of writing makes a kill harmless: the values about to be written, pack, tables, shallow
 * boundary, the refs, and last the record of them. The packs have a ".keep" until the refs move.
 */

#include "objects/convert/update/update.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/lock.h"
#include "objects/convert/copy.h"
#include "objects/convert/pipeline/measure.h"
#include "objects/convert/preserve/preserve.h"
#include "objects/convert/ref_choice.h"
#include "objects/convert/reference.h"
#include "objects/convert/refs/names.h"
#include "objects/convert/refs/rewrite.h"
#include "objects/convert/staging.h"
#include "objects/convert/update/run.h"
#include "objects/convert/update/two_way.h"
#include "objects/map/borrow.h"
#include "objects/pack/pack_index.h"
#include "objects/repo/advice.h"
#include "objects/repo/refs/refs.h"

/* `git prune --expire=now` removes even a temporary file that is being written. */
#define PACK_ATTEMPTS 3

int update_open(struct update *update, const char *source, const char *destination,
		struct vcs_error *err)
{
	const struct vcs_hash *asked = update->options.hash;
	int rc = repo_open(&update->source, source, err);

	if (!rc)
		rc = repo_open(&update->target, destination, err);
	if (rc)
		return rc;
	swap_watch_begin(&update->watch, update->source);
	update->keep.sharing = &update->target->sharing;
	update->report->from = update->source->hash;
	update->report->to = update->options.hash = update->target->hash;
	if (update->source->hash == update->target->hash)
		return error_set(err, VCS_EINVALID, "%s and %s both use %s; `%s` keeps them level",
				 source, destination, update->source->hash->name,
				 advice_for(update->source->hash, "git fetch", "rsync -a"));
	if (asked && asked != update->target->hash)
		return error_set(err, VCS_EINVALID, "%s uses %s, not %s; leave --hash out",
				 destination, update->target->hash->name, asked->name);
	return 0;
}

/* The target's alternates say what it borrows from, so the option is only held against them. */
static int check_reference(struct update *update, struct vcs_error *err)
{
	const char *dir = update->target->common_dir;
	struct string_list lenders = { 0 };
	struct reference *given = NULL;
	int rc = map_is_borrowing(&update->borrows, dir, err);

	if (!rc && update->borrows)
		rc = reference_check_lenders(update->target, err);
	if (!rc && update->borrows)
		rc = reference_inherit_tables(update->source, update->target->hash, err);
	if (!rc)
		rc = reference_open(&given, update->report, update->source, &update->options, err);
	update->reader.odb = update->source->odb;
	if (!rc && given && update->borrows)
		rc = map_list_lenders(&lenders, dir, err);
	if (!rc && given && !string_list_contains(&lenders, given->repo->common_dir))
		rc = report_warn(
			update->report, err,
			"%s was not made with the reference %s, so nothing is borrowed from it",
			dir, given->repo->common_dir);
	reference_free(given);
	string_list_release(&lenders);
	return rc;
}

/* With the directories made for it. Those such as "refs/heads" stay when they are empty. */
static void clear_abandoned_ref_lock(const char *refs_dir, const char *name)
{
	const char *kept = strchr(name, '/');
	struct path path;

	lock_clear_abandoned(refs_dir, name);
	kept = kept ? strchr(kept + 1, '/') : NULL;
	if (!kept || path_join(&path, refs_dir, name, NULL))
		return;
	while ((kept = strchr(kept + 1, '/'))) {
		*strrchr(path.text, '/') = '\0';
		if (rmdir(path.text))
			break;
	}
}

/* Those that a killed run held would stop git, and this run need not come across them all. */
static void clear_abandoned_locks(const struct update *update)
{
	const struct ref_list *lists[] = { &update->record.written, &update->record.pending };
	const char *dir = update->target->common_dir, *refs_dir = refs_common_dir(update->target);
	struct path packs;

	if (!path_join(&packs, dir, "objects/pack", NULL))
		pack_clear_abandoned_keeps(packs.text);
	lock_clear_abandoned(refs_dir, "packed-refs");
	lock_clear_abandoned(dir, "shallow");
	for (size_t i = 0; update->record.pending.count && i < ARRAY_SIZE(lists); i++)
		for (size_t n = 0; n < lists[i]->count; n++)
			clear_abandoned_ref_lock(refs_dir, lists[i]->refs[n].name);
}

static bool same_globs(const struct string_list *a, const struct string_list *b)
{
	bool same = a->count == b->count;

	for (size_t i = 0; same && i < a->count; i++)
		same = !strcmp(a->items[i], b->items[i]);
	return same;
}

/* The last --refs and --exclude apply again, until others or --all-refs replace them. */
static void recall_filter(struct update *update)
{
	struct convert_options *options = &update->options;

	if (!refs_are_filtered(options) && !options->all_refs) {
		options->refs = update->record.includes;
		options->excludes = update->record.excludes;
		update->filter_is_remembered = refs_are_filtered(options);
	}
	update->record_lags |= !same_globs(&options->refs, &update->record.includes) ||
			       !same_globs(&options->excludes, &update->record.excludes);
}

static void append_globs(struct buffer *out, const char *flag, const struct string_list *globs)
{
	for (size_t i = 0; i < globs->count; i++)
		buffer_printf(out, " %s='%s'", flag, globs->items[i]);
}

static int choose_refs(struct update *update, struct vcs_error *err)
{
	struct buffer filter = { 0 };
	size_t left_out;
	int rc = refs_choose(&update->chosen, &left_out, update->report, update->source,
			     &update->options, err);

	update->report->filtered = !rc && left_out;
	if (!update->filter_is_remembered)
		return rc;
	if (rc == VCS_EINVALID)
		return error_wrap(err, rc, "with the remembered filter, which --all-refs clears");
	append_globs(&filter, "--refs", &update->options.refs);
	append_globs(&filter, "--exclude", &update->options.excludes);
	if (!rc)
		rc = buffer_check(&filter, err);
	if (!rc && left_out)
		rc = report_warn(
			update->report, err,
			"the remembered filter%s leaves out %zu ref%s; --all-refs clears it",
			buffer_string(&filter), left_out, left_out == 1 ? "" : "s");
	buffer_release(&filter);
	return rc;
}

int update_record_result(const struct update *update, struct vcs_error *err)
{
	const struct ref_list *earlier = &update->record.written;
	struct ref_list written = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < update->wanted.count; i++)
		rc = ref_list_add(&written, &update->wanted.refs[i], err);
	for (size_t i = 0; !rc && i < earlier->count; i++)
		if (!ref_is_chosen(&update->options, earlier->refs[i].name) &&
		    !ref_list_find(&update->wanted, earlier->refs[i].name))
			rc = ref_list_add(&written, &earlier->refs[i], err);
	ref_list_sort(&written);
	if (!rc)
		rc = update_record_write(update->target, update->source->hash, &update->options,
					 &written, NULL, err);
	ref_list_release(&written);
	return rc;
}

static int read_refs(struct update *update, struct vcs_error *err)
{
	int rc = update_record_read(&update->record, update->target, update->source->hash, err);

	if (!update->options.dry_run)
		clear_abandoned_locks(update);
	/* After a kill, objects may be stored that the recorded notes know nothing of. */
	update->record_lags = update->record.pending.count;
	recall_filter(update);
	if (!rc)
		rc = choose_refs(update, err);
	if (!rc)
		rc = update_list_target(&update->current, update, err);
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
	job->known.target_table = map_set_find(maps, update->source->hash);
	rc = job_begin(job, update->source, &update->options, err);
	job->input.sharing = &update->target->sharing;
	job->input.keep = &update->keep;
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
	const struct ref_list *earlier = update->record_lags ? NULL : &update->record.written;
	struct new_objects unused = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < update->chosen.count; i++)
		rc = ref_list_add(&update->wanted, &update->chosen.refs[i], err);
	if (!rc)
		rc = refs_rewrite_again(&update->wanted, &unused, earlier, &update->job, err);
	new_objects_release(&unused);
	return rc;
}

/* Planning only hashed the commits that re-key notes; those that are needed are made again. */
static int remake_notes(struct new_objects *made, struct update *update, struct vcs_error *err)
{
	struct ref_list notes = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < update->change_count; i++) {
		const struct ref_update *change = &update->changes[i];
		const struct ref *ref = ref_list_find(&update->chosen, change->name);

		if (ref && ref_name_holds_notes(ref->name))
			rc = ref_list_add(&notes, ref, err);
	}
	if (!rc)
		rc = refs_rewrite_again(&notes, made, NULL, &update->job, err);
	/* They differ from the plan's if git has pruned an object that has a note. */
	for (size_t i = 0; !rc && notes.count && i < update->change_count; i++) {
		const struct ref *ref = ref_list_find(&notes, update->changes[i].name);

		if (ref)
			update->changes[i].new_id = ref_list_find(&update->wanted, ref->name)->id =
				ref->id;
	}
	ref_list_release(&notes);
	return rc;
}

static int write_notes_pack(struct update *update, struct vcs_error *err)
{
	struct new_objects made = { .sharing = &update->target->sharing };
	struct numbers needed = { 0 };
	int rc = remake_notes(&made, update, err);

	for (uint32_t n = 0; !rc && n < made.ids.list.count; n++) {
		bool reached;

		rc = reachable_in_trees(&reached, &update->reachable, &made.ids.list.ids[n], err);
		if (!rc && !reached)
			rc = numbers_add(&needed, n, err);
	}
	if (!rc && needed.count)
		rc = new_objects_pack(
			&made, &(struct oid_view){ made.ids.list.ids, needed.items, needed.count },
			odb_store_path(update->target->odb, 0), &update->keep, err);
	free(needed.items);
	new_objects_release(&made);
	return rc;
}

static int write_main_pack(struct update *update, struct vcs_error *err)
{
	return pipeline_write_pack(&update->report->pack_bytes, update->job.pipeline,
				   update->target->common_dir, NULL, err);
}

static int persist(int (*write_pack)(struct update *, struct vcs_error *), struct update *update,
		   struct vcs_error *err)
{
	int rc = VCS_ENOTFOUND;

	for (unsigned attempt = 0; rc == VCS_ENOTFOUND && attempt < PACK_ATTEMPTS; attempt++)
		rc = write_pack(update, err);
	return rc;
}

static int write_objects(struct update *update, struct vcs_error *err)
{
	int rc = update->fresh.count ? persist(write_main_pack, update, err) : 0;

	if (!rc && update->fresh.count)
		rc = pipeline_write_tables(update->job.pipeline, update->target->common_dir, err);
	if (!rc && update->borrows)
		rc = map_borrow(update->target->common_dir, &update->target->sharing,
				update->target->maps, err);
	return rc ? rc : persist(write_notes_pack, update, err);
}

/* "a" must go before "a/b" can come, which takes two transactions. */
static int move_refs(struct update *update, struct vcs_error *err)
{
	struct ref_transaction rest = { update->changes, update->change_count,
					.message = "vcs convert --update",
					.at_once = update->change_count > 1 };
	struct ref_transaction first = rest;
	int rc = refs_update(update->target, &rest, err);

	first.count = 0;
	for (size_t i = 0; rc == VCS_ECONFLICT && i < update->change_count; i++) {
		struct ref_update change = update->changes[i];

		if (change.new_target || !oid_is_zero(&change.new_id) ||
		    !update_is_in_the_way(update, change.name))
			continue;
		update->changes[i] = update->changes[first.count];
		update->changes[first.count++] = change;
	}
	if (!first.count)
		return rc;
	rest.updates += first.count;
	rest.count -= first.count;
	rest.at_once = rest.count > 1;
	rc = refs_update(update->target, &first, err);
	return rc ? rc : refs_update(update->target, &rest, err);
}

static int write_target(struct update *update, struct vcs_error *err)
{
	int rc = 0;

	if (update->change_count)
		rc = update_record_write(update->target, update->source->hash, &update->options,
					 &update->record.written, &update->wanted, err);
	if (!rc)
		rc = write_objects(update, err);
	if (!rc)
		rc = update_write_shallow(update, err);
	if (!rc && update->change_count)
		rc = update_check_relied_on(update, err);
	if (!rc)
		rc = swap_watch_check(&update->watch, 0, err);
	if (!rc)
		rc = move_refs(update, err);
	/* Until now, `git prune` would drop the new commits from the boundary. */
	if (!rc)
		rc = update_write_shallow(update, err);
	/* Two directions are recorded once both are done. */
	return rc || update->options.two_way ? rc : update_record_result(update, err);
}

int update_prepare(struct update *update, struct vcs_error *err)
{
	/* The target may have been swapped before we got its lock. */
	int rc = repo_check_unswapped(update->target, err);

	if (!rc)
		rc = check_reference(update, err);
	if (!rc)
		rc = read_refs(update, err);
	if (!rc)
		rc = convert_fresh(update, err);
	return rc ? rc : find_wanted(update, err);
}

int update_apply(struct update *update, struct vcs_error *err)
{
	const struct convert_options *options = &update->options;
	struct convert_report *report = update->report;
	int rc = swap_watch_check(&update->watch, 0, err);

	if (!rc && (update->fresh.count || update->change_count))
		rc = repo_check_accepts_objects(update->target, err);
	/* First, so that no commit comes before its LFS objects. */
	if (!rc && options->preserve)
		rc = preserve_catch_up(report, update->source, update->target, options->dry_run,
				       err);
	if (rc)
		return rc;
	report->refs_changed = update->change_count;
	report->status = update->options.dry_run ? CONVERT_DRY_RUN : CONVERT_UPDATED;
	if (!update->change_count && !convert_report_object_total(report) && !report->files_changed)
		report->status = CONVERT_ALREADY_DONE;
	if (options->dry_run)
		return update->fresh.count ? pipeline_measure(report, update->job.pipeline, err) :
					     0;
	rc = write_target(update, err);
	if (!rc && options->preserve)
		rc = preserve_server_info(update->source->common_dir, update->target, err);
	return rc;
}

void update_release(struct update *update)
{
	free(update->changes);
	free(update->fresh.ids);
	oid_set_release(&update->fresh_ids);
	reachable_release(&update->reachable);
	locks_release(&update->keep);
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
	int rc = update_open(&update, source, destination, err);

	if (!rc && !options->dry_run)
		rc = dir_lock_take(&lock, update.target->common_dir, "another process", err);
	if (!rc)
		rc = update_prepare(&update, err);
	if (!rc)
		rc = update_plan(&update, err);
	if (!rc)
		rc = update_apply(&update, err);
	if (rc)
		rc = swap_watch_check(&update.watch, rc, err);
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
	if (!vacant && options->two_way)
		return convert_two_way(report, source, destination, options, err);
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
