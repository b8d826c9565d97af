#include "cli/migrate/report.h"

#include <stdio.h>

#include "cli/convert_report.h"
#include "cli/migrate/plan.h"
#include "cli/migrate/warnings.h"
#include "cli/support/human.h"
#include "cli/support/json.h"
#include "cli/support/message.h"
#include "cli/support/output.h"
#include "objects/migrate/estimate.h"

static const struct {
	const char *key;
	const char *done;
	const char *planned;
} statuses[] = {
	[MIGRATED_CONVERTED] = { "converted", "converted", "to convert" },
	[MIGRATED_UPDATED] = { "updated", "updated", "to update" },
	[MIGRATED_UNDONE] = { "undone", "undone", "to undo" },
	[MIGRATED_UNCHANGED] = { "unchanged", "unchanged", "unchanged" },
	[MIGRATED_SKIPPED] = { "skipped", "skipped", "to skip" },
	[MIGRATED_HELD] = { "held", "held up", "held up" },
	[MIGRATED_CHOICE_NEEDED] = { "choice-needed", "in need of a choice",
				     "in need of a choice" },
	[MIGRATED_FAILED] = { "failed", "failed", "failing" },
};

static const char *const modes[] = {
	[MIGRATION_COPY] = "copy",
	[MIGRATION_IN_PLACE] = "in-place",
	[MIGRATION_UNDO] = "undo",
};

static size_t count_with(const struct migration *migration, enum migrated_status status)
{
	size_t count = 0;

	for (size_t i = 0; i < migration->plan.count; i++)
		count += migration->repos[i].status == status;
	return count;
}

int migration_verdict(const struct migration *migration)
{
	if (count_with(migration, MIGRATED_FAILED))
		return STATUS_NO;
	return count_with(migration, MIGRATED_CHOICE_NEEDED) ? VCS_ECHOICE : 0;
}

static const char *obstacle(const struct migration *migration, const struct migrated_repo *repo)
{
	return repo->held_by == PLAN_NONE ? NULL : migration->plan.repos[repo->held_by].name;
}

static void print_repo_errors(const struct migration *migration, size_t index)
{
	const struct migrated_repo *repo = &migration->repos[index];
	const struct report_items *unnamed = &repo->report.unnamed;
	const char *name = migration->plan.repos[index].name;

	for (size_t i = 0; i < repo->problems.count; i++) {
		if (repo->status != MIGRATED_CHOICE_NEEDED || !unnamed->count)
			message_error("%s: %s", name, repo->problems.items[i]);
		else
			message_error("%s: %s, such as %s%s%s", name, repo->problems.items[i],
				      oid_hex(&unnamed->items[0].id, repo->report.from).text,
				      unnamed->items[0].text ? " at " : "",
				      unnamed->items[0].text ? unnamed->items[0].text : "");
	}
	if (repo->status == MIGRATED_HELD)
		message_error("%s: held up by %s", name, obstacle(migration, repo));
}

int migration_print_problems(const struct migration *migration, struct vcs_error *err)
{
	bool choice = count_with(migration, MIGRATED_CHOICE_NEEDED);
	int rc = migration_print_warnings(migration, err);

	if (rc)
		return rc;
	for (size_t i = 0; i < migration->plan.count; i++)
		print_repo_errors(migration, i);
	if (choice && !migration->plan.outside_count)
		message_note(
			"for absent commits, give --submodule=REPO or --map=FILE; `vcs convert --dry-run` on the repository tells which remedies fit");
	return choice ? plan_print_outside(&migration->plan, migration->options->hash, err) : 0;
}

static const char *status_words(const struct migration *migration, enum migrated_status status)
{
	return migration->options->dry_run ? statuses[status].planned : statuses[status].done;
}

static void print_change(const struct migration *migration, size_t index)
{
	const struct migrated_repo *repo = &migration->repos[index];
	const char *name = migration->plan.repos[index].name;
	const struct convert_report *report = &repo->report;
	uint64_t objects = convert_report_object_total(report);

	if (repo->status == MIGRATED_CONVERTED)
		output_line("%-9s  %s (%s object%s)", statuses[repo->status].done, name,
			    human_count(objects).text, plural(objects));
	else if (repo->status == MIGRATED_UPDATED)
		output_line("%-9s  %s (%s object%s, %s ref%s, %s file%s)",
			    statuses[repo->status].done, name, human_count(objects).text,
			    plural(objects), human_count(report->refs_changed).text,
			    plural(report->refs_changed), human_count(report->files_changed).text,
			    plural(report->files_changed));
	else if (repo->status == MIGRATED_UNDONE)
		output_line("%-9s  %s", statuses[repo->status].done, name);
}

static void print_totals(const struct migration *migration)
{
	size_t total = migration->plan.count;
	const char *separator = ": ";

	printf("%s repositor%s", human_count(total).text, total == 1 ? "y" : "ies");
	if (!migration->options->dry_run)
		printf(" in %.2f s", migration->seconds);
	for (size_t status = 0; status < ARRAY_SIZE(statuses); status++) {
		size_t count = count_with(migration, (enum migrated_status)status);

		if (!count)
			continue;
		printf("%s%s %s", separator, human_count(count).text,
		       status_words(migration, (enum migrated_status)status));
		separator = ", ";
	}
	puts(".");
}

static void print_estimate(const struct migration *migration)
{
	struct migration_estimate estimate = migration_estimate(migration);
	double seconds = MAX_OF(estimate.seconds, 1);
	bool is_long = seconds >= 120;

	printf("It would take about %s of disk and %.0f %s. Nothing was written.\n",
	       human_size(estimate.disk_bytes).text, is_long ? seconds / 60 : seconds,
	       is_long ? "minutes" : "s");
}

static void print_backups(const struct migration *migration)
{
	bool undone = migration->mode == MIGRATION_UNDO;
	uint64_t bytes = 0;

	for (size_t i = 0; i < migration->plan.count; i++)
		bytes += migration->repos[i].report.backup_bytes;
	if (bytes && undone)
		printf("What was replaced is kept in each repository's vcs/discarded/ (%s in all).\n",
		       human_size(bytes).text);
	else if (bytes)
		printf("The old repositories are kept in each one's vcs/backups/ (%s in all).\n"
		       "`vcs migrate --undo` puts them back.\n",
		       human_size(bytes).text);
}

void migration_print_summary(const struct migration *migration)
{
	bool dry_run = migration->options->dry_run, undo = migration->mode == MIGRATION_UNDO;

	for (size_t i = 0; !dry_run && i < migration->plan.count; i++)
		print_change(migration, i);
	print_totals(migration);
	if (dry_run && !undo)
		print_estimate(migration);
	if (!dry_run)
		print_backups(migration);
	if (!dry_run && migration_verdict(migration))
		puts("Mend what is reported and run it again; what is done stays done.");
}

static void json_repo(struct json *json, const struct migration *migration, size_t index)
{
	const struct migrated_repo *repo = &migration->repos[index];
	const struct planned_repo *planned = &migration->plan.repos[index];
	const struct convert_report *report = &repo->report;

	json_begin_object(json, NULL);
	json_string(json, "name", planned->name);
	json_string(json, "status", statuses[repo->status].key);
	json_string(json, "held_by", obstacle(migration, repo));
	json_strings(json, "problems", &repo->problems);
	json_string(json, "source", planned->path);
	json_string(json, "destination", repo->destination);
	json_uint(json, "objects", convert_report_object_total(report));
	json_uint(json, "refs", report->refs);
	json_uint(json, "refs_changed", report->refs_changed);
	json_uint(json, "files_changed", report->files_changed);
	json_uint(json, "pack_bytes", report->pack_bytes);
	json_string(json, "backup", report->backup);
	json_double(json, "seconds", repo->seconds);
	json_object_lists(json, report);
	json_strings(json, "left_behind", &report->left_behind);
	json_strings(json, "warnings", &report->warnings);
	json_end_object(json);
}

static const char *verdict_name(const struct migration *migration)
{
	int verdict = migration_verdict(migration);

	if (verdict)
		return verdict == VCS_ECHOICE ? "choice-needed" : "failed";
	return "done";
}

void migration_print_json(const struct migration *migration)
{
	const struct convert_options *options = migration->options;
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_string(&json, "status", verdict_name(migration));
	json_string(&json, "mode", modes[migration->mode]);
	json_bool(&json, "dry_run", options->dry_run);
	json_string(&json, "to", options->hash ? options->hash->name : NULL);
	json_double(&json, "seconds", migration->seconds);
	json_begin_object(&json, "counts");
	for (size_t status = 0; status < ARRAY_SIZE(statuses); status++)
		json_uint(&json, statuses[status].key,
			  count_with(migration, (enum migrated_status)status));
	json_end_object(&json);
	if (options->dry_run && migration->mode != MIGRATION_UNDO) {
		struct migration_estimate estimate = migration_estimate(migration);

		json_begin_object(&json, "estimate");
		json_uint(&json, "disk_bytes", estimate.disk_bytes);
		json_double(&json, "seconds", estimate.seconds);
		json_end_object(&json);
	}
	json_begin_array(&json, "repositories");
	for (size_t i = 0; i < migration->plan.count; i++)
		json_repo(&json, migration, i);
	json_end_array(&json);
	json_begin_object(&json, "plan");
	plan_print_json(&json, &migration->plan);
	json_end_object(&json);
	json_strings(&json, "warnings", &migration->warnings);
	json_end_object(&json);
}
