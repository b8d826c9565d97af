#include "objects/convert/tables/build.h"

#include <stdio.h>

#include "cli/convert_report.h"
#include "cli/map/choose.h"
#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/json.h"
#include "cli/support/progress.h"

static const char *const missing_choices[] = { "error", "pad", NULL };

static struct {
	struct convert_options convert;
	int pad; /* an index into missing_choices */
	bool json;
	bool quiet;
} opts;

static const struct option options[] = {
	{ 0, "compat", OPTION_FORMAT, .hash = &opts.convert.hash,
	  .help = "the other hash (default: that of the only table)" },
	{ 0, "map", OPTION_FILE, .list = &opts.convert.map_files,
	  .help = "name absent commits from a `vcs map export`" },
	{ 0, "submodule", OPTION_DIRECTORY, .list = &opts.convert.submodules, .value_name = "REPO",
	  .help = "name gitlinks from a submodule's repository" },
	{ 0, "missing", OPTION_CHOICE, .choice = &opts.pad, .choices = missing_choices,
	  .help = "stop at absent commits with no name, or pad their ids" },
	THREADS_OPTION(&opts.convert.threads),
	JSON_OPTION(&opts.json),
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

static void print_json(const struct table_growth *growth, const struct convert_report *report)
{
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_string(&json, "status", "built");
	json_string(&json, "compat", report->to->name);
	json_uint(&json, "added", growth->added);
	json_uint(&json, "known", growth->known);
	json_end_object(&json);
}

static void tell_result(const struct table_growth *growth, const struct conversion *conversion)
{
	const struct vcs_hash *hash = conversion->report.to;

	conversion_print_warnings(conversion);
	if (opts.json)
		print_json(growth, &conversion->report);
	else if (!opts.quiet)
		printf("Added %s pair%s to the %s table; %s there already.\n",
		       human_count(growth->added).text, plural(growth->added), hash->name,
		       human_count(growth->known).text);
}

static int build(struct vcs_repo *repo, struct vcs_error *err)
{
	struct conversion conversion = { .source = repo->common_dir };
	struct table_growth growth;
	int rc;

	opts.convert.pad_missing = opts.pad;
	opts.convert.progress = progress_start(opts.quiet);
	rc = table_build(&growth, &conversion.report, repo, &opts.convert, err);
	progress_clear();
	if (!rc) {
		tell_result(&growth, &conversion);
	} else if (conversion.report.status == CONVERT_CHOICE_NEEDED) {
		conversion_print_choice(&conversion);
		if (opts.json)
			conversion_print_json(&conversion);
		err->message[0] = '\0';
	}
	convert_report_release(&conversion.report);
	return rc;
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct vcs_repo *repo = NULL;
	int rc = repo_discover(&repo, err);

	if (!rc)
		rc = repo_check_unquarantined(repo, "build a table", err);
	if (!rc)
		rc = table_choose_hash(&opts.convert.hash, repo, err);
	if (!rc)
		rc = build(repo, err);
	repo_free(repo);
	return rc;
}

const struct command map_build_command = {
	.name = "map build",
	.topic = TOPIC_CONVERT,
	.summary = "Compute a translation table from the objects",
	.usage = "[--compat=ALG] [OPTIONS]",
	.description =
		"Names every object under ALG, and records the pairs that the table lacks: all of\n"
		"them in a fresh clone, and later those of the objects that git has added.\n"
		"Recorded pairs never change. It is safe to interrupt and to run again.\n"
		"\n"
		"Gitlinks, shallow boundaries and merge tags may name commits that are not here.\n"
		"If their ids under ALG are unknown, nothing is written and the exit status is 3.",
	.examples = "# Make old ids work in a fresh clone\n"
		    "vcs map build --compat=sha1\n"
		    "# The same, if the conversion used --missing=pad\n"
		    "vcs map build --compat=sha1 --missing=pad",
	.options = options,
	.run = run,
};
