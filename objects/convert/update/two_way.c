/*
 * Two updates, one in each direction, both planned before either writes. A ref that differs goes
 * from the side that changed it since the records were written; if they cannot tell, from the side
 * that is ahead. Neither record takes in a value before both sides have it, so after a kill the
 * side that lags is never taken for one that was rewound.
 */

#include "objects/convert/update/two_way.h"

#include <stdlib.h>
#include <unistd.h>

#include "objects/convert/preserve/preserve.h"
#include "objects/convert/refs/rekey.h"
#include "objects/convert/refs/rewrite.h"
#include "objects/convert/update/run.h"

/* A ref that differs between the sides. */
struct difference {
	char *name;	  /* in the target */
	char *other_name; /* in the source; that of a replace ref differs */
	bool goes;	  /* from the source to the target */
	bool comes;	  /* the other way */
};

struct direction {
	struct update update;
	struct dir_lock lock;
	struct direction *other;
	struct difference *differences; /* sorted */
	size_t count;
	size_t capacity;
};

/* One ref under the hash of a direction's target. */
struct ref_values {
	const struct ref *source, *target, *recorded;
};

static struct ref_values values_of(const struct update *update, const char *name)
{
	return (struct ref_values){ ref_list_find(&update->wanted, name),
				    ref_list_find(&update->current, name),
				    ref_list_find(&update->record.written, name) };
}

/* @here is seen from the direction that writes to the side in question, and @there from the other.
 */
static bool is_unchanged(struct ref_values here, struct ref_values there)
{
	if (!here.recorded && !there.recorded)
		return !here.target;
	return (here.recorded && same_ref_value(here.target, here.recorded)) ||
	       (there.recorded && same_ref_value(there.source, there.recorded));
}

static bool is_newer(const struct update_record *a, const struct update_record *b)
{
	if (!b->saved.tv_sec)
		return false;
	return a->saved.tv_sec != b->saved.tv_sec ? a->saved.tv_sec > b->saved.tv_sec :
						    a->saved.tv_nsec > b->saved.tv_nsec;
}

static int add_difference(struct direction *self, const char *name, struct vcs_error *err)
{
	const struct update *update = &self->update, *back = &self->other->update;
	struct ref_values here = values_of(update, name), there;
	bool source_rests, target_rests;
	struct difference *new;
	int rc;

	if (same_ref_value(here.source, here.target) || !update_covers(update, name))
		return 0;
	rc = ARRAY_RESERVE(self->differences, self->capacity, self->count + 1, err);
	if (rc)
		return rc;
	new = &self->differences[self->count++];
	*new = (struct difference){ strdup(name), .other_name = ref_new_name(name, &back->job) };
	if (!new->name || !new->other_name)
		return error_no_memory(err);
	there = values_of(back, new->other_name);
	/* A one-way update that deletes a ref takes it out of its own record only. */
	if (!there.recorded && is_newer(&back->record, &update->record))
		here.recorded = NULL;
	else if (!here.recorded && is_newer(&update->record, &back->record))
		there.recorded = NULL;
	target_rests = is_unchanged(here, there);
	source_rests = is_unchanged(there, here);
	/* If the way back sees no difference, notes only need re-keying anew. */
	new->goes = (target_rests && !source_rests) ||
		    (there.target && same_ref_value(there.source, there.target));
	new->comes = !new->goes &&source_rests && !target_rests;
	return 0;
}

static int compare_differences(const void *a, const void *b)
{
	return strcmp(((const struct difference *)a)->name, ((const struct difference *)b)->name);
}

static struct difference *find_difference(const struct direction *self, const char *name)
{
	const struct difference key = { .name = (char *)name };

	return self->count ? bsearch(&key, self->differences, self->count, sizeof(key),
				     compare_differences) :
			     NULL;
}

/* The chosen tips are those before the commits that re-key notes, which only one side has. */
static int find_fast_forwards(struct direction *self, struct vcs_error *err)
{
	const struct update *update = &self->update, *back = &self->other->update;
	struct ancestry_question *questions = array_new(self->count, sizeof(*questions));
	size_t count = 0;
	int rc;

	if (!questions)
		return error_no_memory(err);
	for (size_t i = 0; i < self->count; i++) {
		struct difference *ref = &self->differences[i];
		const struct ref *tip = ref_list_find(&update->chosen, ref->other_name);
		const struct ref *other = ref_list_find(&back->chosen, ref->name);
		struct vcs_oid id;

		if (!ref->goes && !ref->comes && tip && !tip->target && other && !other->target &&
		    known_new_id(&id, &back->job, &other->id))
			questions[count++] = (struct ancestry_question){ tip->id, id, &ref->goes };
	}
	rc = count ? history_find_ancestors(questions, count, update->source, err) : 0;
	free(questions);
	return rc;
}

static int find_differences(struct direction *self, struct vcs_error *err)
{
	const struct ref_list *wanted = &self->update.wanted,
			      *written = &self->update.record.written;
	int rc = 0;

	for (size_t i = 0; !rc && i < wanted->count; i++)
		rc = add_difference(self, wanted->refs[i].name, err);
	for (size_t i = 0; !rc && i < written->count; i++)
		if (!ref_list_find(wanted, written->refs[i].name))
			rc = add_difference(self, written->refs[i].name, err);
	/* The source may have deleted what only the other record knows of. */
	for (size_t i = 0; !rc && i < self->update.current.count; i++) {
		const char *name = self->update.current.refs[i].name;

		if (!ref_list_find(wanted, name) && !ref_list_find(written, name) &&
		    ref_list_find(&self->other->update.chosen, name))
			rc = add_difference(self, name, err);
	}
	if (self->count)
		qsort(self->differences, self->count, sizeof(*self->differences),
		      compare_differences);
	return rc ? rc : find_fast_forwards(self, err);
}

static bool is_head(const struct difference *ref)
{
	return !strcmp(ref->name, "HEAD");
}

/* Sets @comes where the other direction has found a fast-forward. */
static void learn_from_other(struct direction *self)
{
	for (size_t i = 0; i < self->count; i++) {
		struct difference *ref = &self->differences[i];
		const struct difference *other = find_difference(self->other, ref->other_name);

		ref->comes = !ref->goes && other && other->goes;
	}
}

static int refuse_divergence(struct direction *forth, struct vcs_error *err)
{
	struct refusals refusals = { .report = forth->update.report };
	int rc = 0;

	for (size_t i = 0; !rc && i < forth->count; i++) {
		const struct difference *ref = &forth->differences[i];

		if (ref->goes || ref->comes)
			continue;
		rc = is_head(ref) ?
			     report_warn(refusals.report, err,
					 "each side keeps its own HEAD; `vcs symbolic-ref HEAD "
					 "BRANCH` sets one") :
			     refusals_add(&refusals, ref->name, "was changed on both sides", err);
	}
	return refusals_finish(
		&refusals, rc,
		"On one side, keep the work under a new name and put the ref back as "
		"it was; both then come across, and can be merged",
		err);
}

/* Gives each ref of @list that is @picked the value that it has in @values, or takes it out. */
static int replace_values(struct ref_list *list, const struct direction *self,
			  bool (*picked)(const struct difference *), const struct ref_list *values,
			  struct vcs_error *err)
{
	struct ref_list result = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < list->count; i++) {
		const struct difference *ref = find_difference(self, list->refs[i].name);

		if (!ref || !picked(ref))
			rc = ref_list_add(&result, &list->refs[i], err);
	}
	for (size_t i = 0; !rc && i < self->count; i++) {
		const struct ref *value = ref_list_find(values, self->differences[i].name);

		if (value && picked(&self->differences[i]))
			rc = ref_list_add(&result, value, err);
	}
	ref_list_sort(&result);
	ref_list_release(list);
	*list = result;
	return rc;
}

static bool stays(const struct difference *ref)
{
	return !ref->goes;
}

static bool goes(const struct difference *ref)
{
	return ref->goes;
}

static bool comes(const struct difference *ref)
{
	return ref->comes;
}

static int plan_direction(struct direction *self, struct vcs_error *err)
{
	struct update *update = &self->update;
	struct string_list going = { 0 };
	int rc = replace_values(&update->wanted, self, stays, &update->record.written, err);

	/* The record then names each ref that a killed run may have locked. */
	if (!rc)
		rc = replace_values(&update->record.written, self, goes, &update->current, err);
	for (size_t i = 0; !rc && i < self->count; i++)
		if (self->differences[i].goes)
			rc = string_list_add(&going, self->differences[i].name, err);
	if (!rc)
		rc = update_plan_these(update, &going, err);
	string_list_release(&going);
	return rc;
}

/* What a work tree has checked out is no change to carry, nor one to be overwritten. */
static void leave_work_tree_heads(struct direction *forth, struct direction *back)
{
	struct difference *there = find_difference(forth, "HEAD"),
			  *here = find_difference(back, "HEAD");

	if (!there || !here || (forth->update.source->bare && forth->update.target->bare))
		return;
	there->goes = there->goes && forth->update.target->bare;
	here->goes = there->comes = here->comes = false;
}

static int plan(struct direction *forth, struct direction *back, struct vcs_error *err)
{
	int rc = update_check_related(&forth->update, err);

	if (!rc)
		rc = find_differences(forth, err);
	if (!rc)
		rc = find_differences(back, err);
	if (rc)
		return rc;
	learn_from_other(forth);
	learn_from_other(back);
	rc = refuse_divergence(forth, err);
	leave_work_tree_heads(forth, back);
	if (!rc)
		rc = plan_direction(forth, err);
	return rc ? rc : plan_direction(back, err);
}

static int carry(struct direction *self, struct vcs_error *err)
{
	struct update *update = &self->update;

	/* What only the refs reach that are about to be replaced need not cross. */
	if (!update->change_count && self->other->update.change_count) {
		update->fresh.count = 0;
		memset(update->report->objects, 0, sizeof(update->report->objects));
	}
	return update_apply(update, err);
}

/* Both sides now have the values that went the other way. */
static int record_agreement(struct direction *self, struct vcs_error *err)
{
	struct update *update = &self->update;
	int rc = replace_values(&update->wanted, self, comes, &update->current, err);

	return rc ? rc : update_record_result(update, err);
}

static int carry_both(struct direction *forth, struct direction *back, struct vcs_error *err)
{
	const struct convert_options *options = &forth->update.options;
	struct update *returning = &back->update;
	int rc = 0;

	if (options->preserve)
		rc = preserve_large_files(returning->report, returning->source, returning->target,
					  options->dry_run, err);
	if (!rc)
		rc = carry(back, err);
	/* Last, since a new config would make the way back think that its source was swapped. */
	if (!rc)
		rc = carry(forth, err);
	if (rc || options->dry_run)
		return rc;
	if (options->preserve)
		rc = preserve_server_info(returning->target->common_dir, returning->target, err);
	if (!rc)
		rc = record_agreement(forth, err);
	return rc ? rc : record_agreement(back, err);
}

static int begin(struct direction *self, const char *source, const char *destination,
		 struct vcs_error *err)
{
	struct update *update = &self->update;
	int rc = update_open(update, source, destination, err);

	if (!rc && !update->options.dry_run)
		rc = dir_lock_take(&self->lock, update->target->common_dir, "another process", err);
	return rc ? rc : update_prepare(update, err);
}

/* The way back takes the same refs, and of the other files only the large ones. */
static struct convert_options options_back(const struct convert_options *forth)
{
	struct convert_options back = *forth;

	back.hash = NULL;
	back.reference = NULL;
	back.preserve = false;
	back.all_refs = true;
	return back;
}

static int add_report(struct convert_report *report, const struct convert_report *back,
		      const char *destination, struct vcs_error *err)
{
	int rc = 0;

	for (size_t type = 0; type < ARRAY_SIZE(report->objects); type++)
		report->objects[type] += back->objects[type];
	report->pack_bytes += back->pack_bytes;
	report->disk_bytes += back->disk_bytes;
	report->files_changed += back->files_changed;
	report->refs_changed += back->refs_changed;
	report->refs_carried_back = back->refs_changed;
	if (report->status == CONVERT_ALREADY_DONE)
		report->status = back->status;
	for (size_t i = 0; !rc && i < back->warnings.count; i++)
		if (!string_list_contains(&report->warnings, back->warnings.items[i]))
			rc = report_warn(report, err, "%s", back->warnings.items[i]);
	return rc ? rc : report_warn_of_gaps(report, back, destination, err);
}

/* The caller is to list the absent commits, which are those of the way back. */
static void pass_on_choice(struct convert_report *report, struct convert_report *back)
{
	report_items_release(&report->unnamed);
	report->status = back->status;
	report->from = back->from;
	report->to = back->to;
	report->unnamed = back->unnamed;
	back->unnamed = (struct report_items){ 0 };
}

static void direction_release(struct direction *self)
{
	for (size_t i = 0; i < self->count; i++) {
		free(self->differences[i].name);
		free(self->differences[i].other_name);
	}
	free(self->differences);
	update_release(&self->update);
	dir_lock_release(&self->lock);
}

int convert_two_way(struct convert_report *report, const char *source, const char *destination,
		    const struct convert_options *options, struct vcs_error *err)
{
	struct convert_report returned = { 0 };
	struct direction forth = { .update = { .options = *options, .report = report } };
	struct direction back = { .update.report = &returned, .other = &forth };
	int rc;

	forth.other = &back;
	forth.update.options.two_way = true;
	rc = begin(&forth, source, destination, err);
	if (!rc) {
		back.update.options = options_back(&forth.update.options);
		rc = begin(&back, destination, source, err);
		if (rc == VCS_ECHOICE)
			pass_on_choice(report, &returned);
	}
	if (!rc)
		rc = plan(&forth, &back, err);
	if (!rc)
		rc = carry_both(&forth, &back, err);
	if (!rc)
		rc = add_report(report, &returned, destination, err);
	else
		rc = swap_watch_check(&back.update.watch,
				      swap_watch_check(&forth.update.watch, rc, err), err);
	direction_release(&back);
	direction_release(&forth);
	convert_report_release(&returned);
	return rc;
}

bool convert_two_way_would_work(const char *source, const char *destination,
				const struct convert_options *options)
{
	struct convert_options trial = *options;
	struct convert_report report = { 0 };
	struct vcs_error ignored;
	bool works;

	trial.dry_run = true;
	trial.preserve = false;
	trial.progress = NULL;
	works = !access(source, W_OK) &&
		!convert_two_way(&report, source, destination, &trial, &ignored);
	convert_report_release(&report);
	return works;
}
