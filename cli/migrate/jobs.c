#include "cli/migrate/jobs.h"

#include "cli/convert_report.h"
#include "cli/migrate/plan.h"
#include "cli/support/human.h"
#include "cli/support/message.h"
#include "cli/support/output.h"
#include "cli/support/progress.h"
#include "lib/quote.h"
#include "objects/migrate/jobs.h"

static void print_json(const struct job_lists *lists, const struct migration_plan *plan)
{
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_uint(&json, "jobs", lists->jobs);
	json_strings(&json, "lists", &lists->paths);
	json_strings(&json, "left_out", &lists->left_out);
	json_begin_object(&json, "plan");
	plan_print_json(&json, plan);
	json_end_object(&json);
	json_end_object(&json);
}

static int print_summary(const struct job_lists *lists, const char *dir, struct vcs_error *err)
{
	struct buffer quoted = { 0 };
	int rc;

	quote_shell(&quoted, span_of_string(dir));
	rc = buffer_check(&quoted, err);
	output_line("Wrote %s job%s in %zu list%s.", human_count(lists->jobs).text,
		    plural(lists->jobs), lists->paths.count, plural(lists->paths.count));
	if (!rc && lists->jobs) {
		output_line("Name the hosts in a file `hosts`, and run the lists in order:");
		output_line(
			"  for list in %s/level-*[0-9]; do parallel --sshloginfile ./hosts --joblog \"$list.log\" --resume-failed <\"$list\"; done",
			buffer_string(&quoted));
		output_line(
			"Then run this command without --jobs, for the report and to catch up.");
	}
	buffer_release(&quoted);
	return rc;
}

static int print_problems(const struct job_lists *lists, const struct migration *migration,
			  struct vcs_error *err)
{
	const struct migration_plan *plan = &migration->plan;

	for (size_t i = 0; i < plan->warnings.count; i++)
		message_warning("%s", plan->warnings.items[i]);
	for (size_t i = 0; i < lists->left_out.count; i++)
		message_error("no job for %s", lists->left_out.items[i]);
	if (!lists->needs_choice)
		return 0;
	return plan_print_outside_of_jobs(plan, migration->options->hash, err);
}

int jobs_run(struct migration *migration, const char *dir, bool json, bool quiet,
	     struct vcs_error *err)
{
	struct job_lists lists = { 0 };
	int rc = job_lists_write(&lists, dir, migration, err);

	progress_clear();
	if (!rc)
		rc = print_problems(&lists, migration, err);
	if (!rc && json)
		print_json(&lists, &migration->plan);
	else if (!rc && !quiet)
		rc = print_summary(&lists, dir, err);
	if (!rc && lists.left_out.count) {
		err->message[0] = '\0';
		rc = lists.has_problem ? STATUS_NO : STATUS_CHOICE;
	}
	job_lists_release(&lists);
	migration_release(migration);
	return rc;
}
