#include "cli/compare_folders.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/output.h"
#include "cli/support/progress.h"
#include "objects/compare/submodules.h"
#include "objects/migrate/plan/plan.h"

struct folder_entry {
	const char *name;
	char *problem; /* why there is no report */
	struct compare_report report;
};

struct folder_comparison {
	const struct compare_options *options;
	struct migration_plan listings[2];
	struct folder_entry *entries; /* by name */
	size_t count;
	struct compared_set compared;
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct planned_repo *)a)->name,
		      ((const struct planned_repo *)b)->name);
}

/* A plan without a hash only lists the repositories. Its order by level is of no use here. */
static int list_folder(struct migration_plan *out, const char *dir, unsigned threads,
		       struct vcs_error *err)
{
	int rc = migration_plan_make(out, dir, NULL,
				     &(struct convert_options){ .threads = threads }, err);

	if (!rc && !out->count)
		return error_set(err, VCS_ENOTFOUND,
				 "%s is not a repository, nor a folder that has any", dir);
	for (size_t i = 0; !rc && i < out->warnings.count; i++)
		message_warning("%s", out->warnings.items[i]);
	if (!rc)
		qsort(out->repos, out->count, sizeof(*out->repos), compare_names);
	return rc;
}

static int compare_pair(struct folder_comparison *self, struct compare_report *report,
			const struct planned_repo *const pair[2], struct vcs_error *err)
{
	struct vcs_repo *repos[2] = { 0 };
	int rc = 0;

	for (int which = OLD; !rc && which <= NEW; which++)
		rc = pair[which] ? repo_open(&repos[which], pair[which]->path, err) :
				   error_set(err, VCS_ENOTFOUND, "%s has no such repository",
					     compare_side_name(which));
	if (!rc && !strcmp(repos[OLD]->git_dir, repos[NEW]->git_dir))
		rc = error_set(err, VCS_EINVALID, "both sides lead to %s", repos[NEW]->git_dir);
	if (!rc)
		rc = compare_run(report, repos[OLD], repos[NEW], self->options, err);
	if (!rc)
		rc = compared_set_add(&self->compared, report, repos[OLD], repos[NEW], err);
	repo_free(repos[OLD]);
	repo_free(repos[NEW]);
	return rc;
}

static int add_entry(struct folder_comparison *self, const struct planned_repo *const pair[2],
		     struct vcs_error *err)
{
	struct folder_entry *entry = &self->entries[self->count++];
	struct vcs_error failure = { 0 };
	int rc = compare_pair(self, &entry->report, pair, &failure);

	entry->name = pair[pair[OLD] ? OLD : NEW]->name;
	if (rc == VCS_ENOMEM || rc == VCS_ECANCELLED)
		return error_set(err, rc, "%s", failure.message);
	if (rc && !(entry->problem = strdup(failure.message)))
		return error_no_memory(err);
	return 0;
}

static int compare_all(struct folder_comparison *self, struct vcs_error *err)
{
	const struct migration_plan *old = &self->listings[OLD], *new = &self->listings[NEW];
	size_t i = 0, j = 0;
	int rc = 0;

	self->entries = array_new(old->count + new->count, sizeof(*self->entries));
	if (!self->entries)
		return error_no_memory(err);
	while (!rc && (i < old->count || j < new->count)) {
		const struct planned_repo *pair[2] = { 0 };
		int order = i == old->count ? 1 : -1;

		if (i < old->count && j < new->count)
			order = compare_names(&old->repos[i], &new->repos[j]);
		if (order <= 0)
			pair[OLD] = &old->repos[i++];
		if (order >= 0)
			pair[NEW] = &new->repos[j++];
		rc = add_entry(self, pair, err);
	}
	return rc ? rc : compared_set_follow_gitlinks(&self->compared, self->options, err);
}

static bool is_same(const struct folder_entry *entry)
{
	return !entry->problem && !entry->report.counts[COMPARE_DIFFERENCE];
}

static void print_entry(const struct folder_entry *entry, enum compare_detail detail)
{
	if (detail == DETAIL_DIFFERENCES && is_same(entry))
		return;
	output_line("== %s", entry->name);
	if (entry->problem) {
		output_line("Not compared: %s", entry->problem);
	} else {
		compare_print_findings(&entry->report, detail);
		if (detail != DETAIL_DIFFERENCES)
			compare_print_summary(&entry->report);
	}
	if (detail != DETAIL_DIFFERENCES)
		putchar('\n');
}

static void print_text(const struct folder_comparison *self, size_t same,
		       enum compare_detail detail)
{
	uint64_t checked = 0, unchecked = 0;

	for (size_t i = 0; i < self->count; i++) {
		const struct compare_report *report = &self->entries[i].report;

		print_entry(&self->entries[i], detail);
		checked += report->checked_gitlinks;
		for (size_t j = 0; j < report->finding_count; j++)
			unchecked += report->findings[j].class != COMPARE_DIFFERENCE &&
				     !strcmp(report->findings[j].kind, "gitlink");
	}
	if (detail == DETAIL_DIFFERENCES)
		return;
	if (checked || unchecked)
		printf("Gitlinks: %s checked, %s not.\n", human_count(checked).text,
		       human_count(unchecked).text);
	printf("Repositories that are the same: %s of %s.\n", human_count(same).text,
	       human_count(self->count).text);
}

static void print_json(const struct folder_comparison *self, size_t same)
{
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_bool(&json, "same", same == self->count);
	json_begin_array(&json, "repositories");
	for (size_t i = 0; i < self->count; i++) {
		const struct folder_entry *entry = &self->entries[i];

		json_begin_object(&json, NULL);
		json_string(&json, "name", entry->name);
		json_string(&json, "error", entry->problem);
		if (entry->problem) {
			json_bool(&json, "same", false);
		} else {
			compare_json_findings(&json, &entry->report);
			compare_json_summary(&json, &entry->report);
		}
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
}

int compare_folders(char *const dirs[2], const struct compare_options *options,
		    enum compare_detail detail, bool as_json, struct vcs_error *err)
{
	struct folder_comparison self = { .options = options };
	size_t same = 0;
	int rc = 0;

	for (int which = OLD; !rc && which <= NEW; which++)
		rc = list_folder(&self.listings[which], dirs[which], options->threads, err);
	if (!rc)
		rc = compare_all(&self, err);
	progress_clear();
	for (size_t i = 0; !rc && i < self.count; i++)
		same += is_same(&self.entries[i]);
	if (!rc && as_json)
		print_json(&self, same);
	else if (!rc)
		print_text(&self, same, detail);
	for (size_t i = 0; i < self.count; i++) {
		free(self.entries[i].problem);
		compare_report_release(&self.entries[i].report);
	}
	free(self.entries);
	compared_set_release(&self.compared);
	migration_plan_release(&self.listings[OLD]);
	migration_plan_release(&self.listings[NEW]);
	return rc || same == self.count ? rc : STATUS_NO;
}
