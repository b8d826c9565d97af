/* What stands in the work tree where files are to go. Ignore rules excuse nothing. */

#include <stdlib.h>

#include "objects/format/syntax/reserved.h"
#include "objects/worktree/checkout/plan.h"

static int note_file(struct plan *plan, struct span path, struct vcs_error *err)
{
	/* What is tracked and in the way has been planned for, or refused, already. */
	if (index_find(&plan->tree.index, path))
		return 0;
	return string_list_adopt(plan->force ? &plan->doomed_files : &plan->report->untracked,
				 string_from_span(path), err);
}

static int survey_name(struct plan *plan, struct walker *walker, const char *dir, const char *name,
		       struct vcs_error *err)
{
	struct place place;
	struct stat info;
	struct path path;
	int rc = path_join(&path, dir, name, err);

	if (!rc && reserved_names(span_of_string(name)) & RESERVED_GIT)
		rc = error_set(err, VCS_ECONFLICT,
			       "the repository in %s is in the way of a file; move it elsewhere",
			       dir);
	if (!rc)
		rc = walker_stat(&info, &place, walker, path.text, err);
	if (rc)
		return rc;
	if (S_ISDIR(info.st_mode))
		return string_list_add(&plan->doomed_dirs, path.text, err);
	return note_file(plan, span_of_string(path.text), err);
}

/* Goes through a directory that has to make way for a file. */
static int survey_directory(struct plan *plan, struct walker *walker, const char *top,
			    struct vcs_error *err)
{
	struct string_list *dirs = &plan->doomed_dirs, names = { 0 };
	size_t next = dirs->count;
	struct path full;
	int rc = string_list_add(dirs, top, err);

	if (!rc && holds_current_dir(plan->tree.repo, top))
		rc = error_set(err, VCS_ECONFLICT,
			       "%s is to become a file, but holds the current directory; leave it",
			       top);
	for (; !rc && next < dirs->count; next++) {
		rc = path_join(&full, plan->tree.repo->work_tree, dirs->items[next], err);
		if (!rc)
			rc = dir_list(&names, full.text, err);
		for (size_t i = 0; !rc && i < names.count; i++)
			rc = survey_name(plan, walker, dirs->items[next], names.items[i], err);
	}
	string_list_release(&names);
	return rc;
}

static int survey_change(struct plan *plan, struct walker *walker, const struct change *change,
			 struct vcs_error *err)
{
	const struct index_entry *entry = &change->entry;
	struct place place;
	struct stat info;
	int rc = walker_stat(&info, &place, walker, entry_path(entry), err);

	if (rc || !change_writes(change))
		return rc;
	if (place.blocker.size)
		return note_file(plan, place.blocker, err);
	if (!S_ISDIR(info.st_mode))
		return info.st_mode ? note_file(plan, entry->path, err) : 0;
	if (entry->mode == MODE_GITLINK)
		return 0;
	return survey_directory(plan, walker, entry_path(entry), err);
}

static void sort_and_drop_repeats(struct string_list *list)
{
	size_t kept = 0;

	string_list_sort(list);
	for (size_t i = 0; i < list->count; i++) {
		if (kept && !strcmp(list->items[kept - 1], list->items[i]))
			free(list->items[i]);
		else
			list->items[kept++] = list->items[i];
	}
	list->count = kept;
}

int plan_check_obstacles(struct plan *plan, struct vcs_error *err)
{
	struct checkout_report *report = plan->report;
	struct walker walker = { .fence = &plan->fence };
	int rc = 0;

	for (size_t i = 0; !rc && i < plan->count; i++)
		rc = survey_change(plan, &walker, &plan->changes[i], err);
	walker_release(&walker);
	sort_and_drop_repeats(&report->changed);
	sort_and_drop_repeats(&report->untracked);
	if (!rc && (report->changed.count || report->untracked.count))
		rc = error_set(
			err, VCS_ECONFLICT,
			"nothing was changed; commit or move those files, or discard them with -f");
	return rc;
}
