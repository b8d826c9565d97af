#include <stdio.h>

#include "api/handle.h"
#include "api/map.h"
#include "cli/convert_report.h"
#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/json.h"
#include "cli/support/progress.h"

static const char *const missing_choices[] = { "error", "pad", NULL };

static struct {
	const struct vcs_hash *compat;
	struct string_list map_files, submodules;
	unsigned threads;
	int pad; /* an index into missing_choices */
	bool json;
	bool quiet;
} opts;

static const struct option options[] = {
	{ 0, "compat", OPTION_FORMAT, .hash = &opts.compat,
	  .help = "the other hash (default: that of the only table)" },
	{ 0, "map", OPTION_FILE, .list = &opts.map_files,
	  .help = "take absent commits' ids from a `vcs map export`" },
	{ 0, "submodule", OPTION_DIRECTORY, .list = &opts.submodules, .value_name = "REPO",
	  .help = "take gitlinks' ids from a submodule's repository" },
	{ 0, "missing", OPTION_CHOICE, .choice = &opts.pad, .choices = missing_choices,
	  .help = "stop at absent commits with no new id, or pad the old" },
	THREADS_OPTION(&opts.threads),
	JSON_OPTION(&opts.json),
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

static void print_json(const struct table_growth *growth, const struct vcs_hash *hash)
{
	struct json json = { 0 };

	json_begin_object(&json, NULL);
	json_string(&json, "status", "built");
	json_string(&json, "compat", hash->name);
	json_uint(&json, "added", growth->added);
	json_uint(&json, "known", growth->known);
	json_end_object(&json);
}

static void tell_result(const struct table_growth *growth, const struct conversion *conversion)
{
	const struct vcs_hash *hash = vcs_report_to(conversion->report);

	conversion_print_warnings(conversion);
	if (opts.json)
		print_json(growth, hash);
	else if (!opts.quiet)
		printf("Added %s pair%s to the %s table; %s there already.\n",
		       human_count(growth->added).text, plural(growth->added), hash->name,
		       human_count(growth->known).text);
}

static int build(struct vcs_repository *repo, struct vcs_error *err)
{
	struct conversion conversion = { .source = repo->inner->common_dir };
	struct vcs_convert_options how =
		progress_convert_options(progress_start(opts.quiet), opts.compat, opts.threads);
	struct table_growth growth;
	int rc;

	how.flags = opts.pad ? VCS_CONVERT_PAD_MISSING : 0;
	how.map_files = string_list_argv(&opts.map_files);
	how.submodules = string_list_argv(&opts.submodules);
	rc = map_build(&growth, &conversion.report, repo, &how, err);
	progress_clear();
	if (!rc) {
		tell_result(&growth, &conversion);
	} else if (conversion_needs_choice(&conversion)) {
		conversion_print_choice(&conversion);
		if (opts.json)
			conversion_print_json(&conversion);
		err->message[0] = '\0';
	}
	vcs_report_free(conversion.report);
	return rc;
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct vcs_repository *repo = NULL;
	int rc = vcs_repository_discover(&repo, err);

	if (!rc)
		rc = build(repo, err);
	vcs_repository_free(repo);
	return rc;
}

const struct command map_build_command = {
	.name = "map build",
	.topic = TOPIC_CONVERT,
	.summary = "Compute a translation table from the objects",
	.usage = "[--compat=ALG] [OPTIONS]",
	.description =
		"Translates every object to ALG, and records the pairs that the table lacks: all\n"
		"of them in a fresh clone, and later those of the objects that git has added.\n"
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
