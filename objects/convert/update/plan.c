/* Which refs an update changes, and which it must not. */

#include <stdlib.h>

#include "objects/convert/ref_choice.h"
#include "objects/convert/update/run.h"
#include "objects/repo/advice.h"
#include "objects/repo/refs/store.h"

/* What an error message has room for; the report's warnings name the rest. */
#define MAX_LISTED_BYTES 1200

struct update_plan {
	struct update *update;
	struct string_list checked_out;
	bool *contained; /* for each current ref: the source's has its commit in its history */
	struct refusals refusals;
};

bool same_ref_value(const struct ref *a, const struct ref *b)
{
	return a && b ? ref_has_value(a, b->target, &b->id) : a == b;
}

bool update_covers(const struct update *update, const char *name)
{
	return ref_list_find(&update->wanted, name) || ref_is_chosen(&update->options, name);
}

int update_list_target(struct ref_list *out, const struct update *update, struct vcs_error *err)
{
	const struct ref_list *lists[] = { &update->chosen, &update->record.written };
	int rc = refs_list(out, update->target, err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(lists); i++) {
		for (size_t n = 0; !rc && n < lists[i]->count; n++) {
			const char *name = lists[i]->refs[n].name;

			if (!string_starts_with(name, "refs/") &&
			    !(i && ref_list_find(&update->chosen, name)))
				rc = ref_add_if_present(out, update->target, name, err);
		}
	}
	ref_list_sort(out);
	return rc;
}

int update_settle_record(struct update *update, struct vcs_error *err)
{
	struct update_record *record = &update->record;
	struct ref_list settled = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < update->current.count; i++) {
		const struct ref *now = &update->current.refs[i];
		const struct ref *written = ref_list_find(&record->written, now->name);

		if (same_ref_value(now, ref_list_find(&record->pending, now->name)))
			written = now;
		if (written)
			rc = ref_list_add(&settled, written, err);
	}
	/* That the target lacks one is a change to carry back, unless a killed run deleted it. */
	for (size_t i = 0; !rc && update->options.two_way && i < record->written.count; i++) {
		const struct ref *written = &record->written.refs[i];

		if (!ref_list_find(&update->current, written->name) &&
		    (!record->pending.count || ref_list_find(&record->pending, written->name)))
			rc = ref_list_add(&settled, written, err);
	}
	ref_list_sort(&settled);
	ref_list_release(&record->written);
	ref_list_release(&record->pending);
	record->written = settled;
	return rc;
}

static int list_checked_out(struct string_list *out, const struct vcs_repo *repo,
			    struct vcs_error *err)
{
	struct string_list dirs = { 0 };
	int rc = work_tree_git_dirs(&dirs, repo, err);

	for (size_t i = repo->bare ? 1 : 0; !rc && i < dirs.count; i++) {
		struct vcs_repo work_tree = *repo;
		char *branch;

		work_tree.git_dir = dirs.items[i];
		rc = refs_resolve_name(&branch, &work_tree, "HEAD", err);
		if (!rc)
			rc = string_list_adopt(out, branch, err);
	}
	string_list_release(&dirs);
	return rc;
}

int refusals_add(struct refusals *refusals, const char *name, const char *why,
		 struct vcs_error *err)
{
	struct buffer *text = &refusals->text;

	if (text->size + strlen(name) > MAX_LISTED_BYTES) {
		refusals->unlisted++;
		return report_warn(refusals->report, err, "%s %s", name, why);
	}
	buffer_printf(text, "%s%s %s", text->size ? ", " : "", name, why);
	return buffer_check(text, err);
}

int refusals_finish(struct refusals *refusals, int rc, const char *advice, struct vcs_error *err)
{
	if (refusals->unlisted)
		buffer_printf(&refusals->text, " (and %zu more)", refusals->unlisted);
	if (!rc && (refusals->text.size || refusals->unlisted))
		rc = error_set(err, VCS_ECONFLICT, "%s; nothing was changed. %s",
			       buffer_string(&refusals->text), advice);
	buffer_release(&refusals->text);
	return rc;
}

static bool is_as_written(const struct update *update, const struct ref *now)
{
	return same_ref_value(now, ref_list_find(&update->record.written, now->name));
}

/* Asks at once of all refs that moved in the target, since they share most of their history. */
static int find_contained(struct update_plan *plan, struct vcs_error *err)
{
	struct update *update = plan->update;
	struct ancestry_question *questions = NULL;
	size_t count = 0, capacity = 0;
	int rc;

	plan->contained = array_new(update->current.count, sizeof(*plan->contained));
	rc = plan->contained ? 0 : error_no_memory(err);
	for (size_t i = 0; !rc && i < update->current.count; i++) {
		const struct ref *now = &update->current.refs[i];
		const struct ref *tip = ref_list_find(&update->chosen, now->name);
		const struct ref *wanted = ref_list_find(&update->wanted, now->name);
		struct vcs_oid id;

		if (now->target || !wanted || !tip || tip->target || same_ref_value(now, wanted) ||
		    is_as_written(update, now))
			continue;
		/* What reached both sides by other means is in no table, but was converted now. */
		if (!update_source_id(&id, update, &now->id))
			rc = update_fresh_id(&id, update, &now->id, err);
		if (!rc)
			rc = ARRAY_RESERVE(questions, capacity, count + 1, err);
		if (!rc && !oid_is_zero(&id))
			questions[count++] =
				(struct ancestry_question){ tip->id, id, &plan->contained[i] };
	}
	if (!rc && count)
		rc = history_find_ancestors(questions, count, update->source, err);
	free(questions);
	return rc;
}

/* Whether nothing is lost when @now, one of the current refs, changes. */
static bool is_expendable(const struct update_plan *plan, const struct ref *now)
{
	const struct update *update = plan->update;
	struct vcs_oid id;

	if (is_as_written(update, now))
		return true;
	if (now->target)
		return refs_resolve(&id, update->target, now->name, NULL) == VCS_ENOTFOUND;
	return plan->contained[now - update->current.refs];
}

/* A symbolic ref that a conversion had to make ordinary stays symbolic on the way back. */
static bool leads_to(const struct update *update, const struct ref *now, const struct ref *wanted)
{
	struct vcs_oid id;

	return now && now->target && !string_starts_with(now->target, "refs/") && wanted &&
	       !wanted->target && !is_as_written(update, now) &&
	       !refs_resolve(&id, update->target, now->name, NULL) && oid_equal(&id, &wanted->id);
}

static int add_change(struct update *update, const char *name, const struct ref *now,
		      const struct ref *wanted, struct vcs_error *err)
{
	struct ref_update change = { .name = name, .check_old = true };
	int rc = ARRAY_RESERVE(update->changes, update->change_capacity, update->change_count + 1,
			       err);

	if (now) {
		change.old_target = now->target;
		change.old_id = now->id;
	}
	if (wanted) {
		change.new_target = wanted->target;
		change.new_id = wanted->id;
	}
	if (!rc)
		update->changes[update->change_count++] = change;
	return rc;
}

static int plan_ref(struct update_plan *plan, const char *name, const struct ref *wanted,
		    struct vcs_error *err)
{
	struct update *update = plan->update;
	const struct ref *now = ref_list_find(&update->current, name);
	bool is_head = !strcmp(name, "HEAD"), force = update->options.force, expendable = true;
	int rc = 0;

	/* What a work tree has checked out is its user's choice. */
	if (same_ref_value(now, wanted) || leads_to(update, now, wanted) ||
	    (is_head && !update->target->bare))
		return 0;
	if (now && !force)
		expendable = is_expendable(plan, now);
	if (!expendable && is_head && now->target)
		return report_warn(
			update->report, err,
			"HEAD stays at %s, which the destination chose; --force moves it",
			now->target);
	if (!expendable) {
		update->report->refs_refused++;
		return refusals_add(&plan->refusals, name, "was moved in the destination", err);
	}
	if (string_list_contains(&plan->checked_out, name)) {
		if (!force)
			return refusals_add(&plan->refusals, name,
					    "is checked out in the destination", err);
		rc = report_warn(update->report, err,
				 "%s is checked out, and its index and files stay as they were",
				 name);
	}
	return rc ? rc : add_change(update, name, now, wanted, err);
}

/* Following the wrong source would replace or delete every ref. */
static bool source_is_stranger(const struct update *update)
{
	const struct ref_list *written = &update->record.written;
	bool any_id = false;
	struct vcs_oid id;

	for (size_t i = 0; !update->met_known && i < written->count; i++) {
		if (written->refs[i].target)
			continue;
		if (update_source_id(&id, update, &written->refs[i].id) &&
		    !odb_exists(update->source->odb, &id, NULL))
			return false;
		any_id = true;
	}
	return any_id;
}

static int plan_refs(struct update_plan *plan, struct vcs_error *err)
{
	struct update *update = plan->update;
	const struct ref_list *written = &update->record.written, *wanted = &update->wanted;
	int rc = list_checked_out(&plan->checked_out, update->target, err);

	if (!rc && !update->options.force)
		rc = find_contained(plan, err);
	for (size_t i = 0; !rc && i < written->count; i++) {
		const char *name = written->refs[i].name;

		if (!ref_list_find(wanted, name) && ref_is_chosen(&update->options, name))
			rc = plan_ref(plan, name, NULL, err);
	}
	for (size_t i = 0; !rc && i < wanted->count; i++)
		rc = plan_ref(plan, wanted->refs[i].name, &wanted->refs[i], err);
	return rc;
}

int update_check_related(const struct update *update, struct vcs_error *err)
{
	if (update->options.force || !source_is_stranger(update))
		return 0;
	return error_set(err, VCS_ECONFLICT,
			 "%s has none of the history that %s was converted from; check the paths%s",
			 update->source->common_dir, update->target->common_dir,
			 update->options.two_way ?
				 "" :
				 ", or give --force to replace the refs all the same");
}

int update_plan(struct update *update, struct vcs_error *err)
{
	struct update_plan plan = { .update = update, .refusals.report = update->report };
	int rc = update_check_related(update, err);

	if (!rc)
		rc = plan_refs(&plan, err);
	free(plan.contained);
	string_list_release(&plan.checked_out);
	return refusals_finish(&plan.refusals, rc,
			       "Bring such work into the source first, switch work trees to other "
			       "branches, or give --force to overwrite",
			       err);
}

int update_plan_these(struct update *update, const struct string_list *names, struct vcs_error *err)
{
	struct refusals refusals = { .report = update->report };
	struct string_list checked_out = { 0 };
	struct path why;
	int rc = list_checked_out(&checked_out, update->target, err);

	if (!rc)
		rc = path_format(&why, err, "is checked out in %s", update->target->common_dir);
	for (size_t i = 0; !rc && i < names->count; i++) {
		const struct ref *now = ref_list_find(&update->current, names->items[i]);
		const struct ref *wanted = ref_list_find(&update->wanted, names->items[i]);
		const char *name = now ? now->name : wanted->name;

		if (string_list_contains(&checked_out, name))
			rc = refusals_add(&refusals, name, why.text, err);
		else if (!leads_to(update, now, wanted))
			rc = add_change(update, name, now, wanted, err);
	}
	string_list_release(&checked_out);
	return refusals_finish(
		&refusals, rc,
		advice_for(update->target->hash,
			   "`git switch --detach` in its work tree frees a branch",
			   "`vcs checkout --detach` in its work tree frees a branch"),
		err);
}
