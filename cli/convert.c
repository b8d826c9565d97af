#include "cli/convert_report.h"
#include "cli/support/command.h"
#include "cli/support/progress.h"
#include "objects/convert/copy.h"

enum missing {
	MISSING_ERROR,
	MISSING_PAD,
};

static const char *const missing_choices[] = { "error", "pad", NULL };

static struct {
	struct convert_options convert;
	int missing;
	uint64_t memory;
	bool json;
	bool quiet;
} opts;

static const struct option options[] = {
	{ 0, "hash", OPTION_FORMAT, .hash = &opts.convert.hash, .alias = "object-format",
	  .help = "the new object format (default: sha256)" },
	{ 0, "map", OPTION_FILE, .list = &opts.convert.map_files,
	  .help = "name absent commits from a `vcs map export`" },
	{ 0, "submodule", OPTION_DIRECTORY, .list = &opts.convert.submodules, .value_name = "REPO",
	  .help = "name absent commits from the repository that has them" },
	{ 0, "missing", OPTION_CHOICE, .choice = &opts.missing, .choices = missing_choices,
	  .help = "stop at absent commits with no name, or pad their ids" },
	{ 0, "refs", OPTION_TEXT, .list = &opts.convert.refs, .value_name = "GLOB",
	  .help = "take only these refs and what they reach" },
	{ 0, "exclude", OPTION_TEXT, .list = &opts.convert.excludes, .value_name = "GLOB",
	  .help = "leave out these refs and what only they reach" },
	{ 'n', "dry-run", OPTION_FLAG, .flag = &opts.convert.dry_run,
	  .help = "check and report, but write nothing" },
	{ 0, "memory", OPTION_SIZE, .number = &opts.memory,
	  .help = "bound the caches (default: 256M)" },
	THREADS_OPTION(&opts.convert.threads),
	JSON_OPTION(&opts.json),
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

static void tell(const struct conversion *conversion)
{
	const struct convert_report *report = &conversion->report;

	if (report->status == CONVERT_CHOICE_NEEDED)
		conversion_print_choice(conversion);
	else
		conversion_print_warnings(conversion);
	if (report->status == CONVERT_DONE || report->status == CONVERT_DRY_RUN)
		message_if_steerable(report->to);
	if (opts.json)
		conversion_print_json(conversion);
	else if (!opts.quiet && report->status != CONVERT_CHOICE_NEEDED)
		conversion_print_summary(conversion);
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct conversion conversion = { .source = args->operands[0],
					 .destination = args->operands[1] };
	double start = clock_seconds();
	int rc;

	if (!opts.convert.hash)
		opts.convert.hash = hash_sha256();
	opts.convert.pad_missing = opts.missing == MISSING_PAD;
	opts.convert.memory = opts.memory;
	opts.convert.progress = progress_start(opts.quiet);
	rc = convert_copy(&conversion.report, conversion.source, conversion.destination,
			  &opts.convert, err);
	conversion.seconds = clock_seconds() - start;
	progress_clear();
	if (!rc || conversion.report.status == CONVERT_CHOICE_NEEDED) {
		tell(&conversion);
		err->message[0] = '\0';
	}
	convert_report_release(&conversion.report);
	return rc;
}

const struct command convert_command = {
	.name = "convert",
	.topic = TOPIC_CONVERT,
	.summary = "Convert a repository to another hash",
	.usage = "[--hash=ALG] [OPTIONS] SRC DST",
	.description =
		"Makes DST a new bare repository with SRC's objects, refs and HEAD under another\n"
		"hash, and a table that keeps every old id working. Every object is checked\n"
		"against its name. SRC is only read, and DST appears whole or not at all.\n"
		"\n"
		"Gitlinks, shallow boundaries and merge tags may name commits that SRC lacks.\n"
		"If their new ids are not known, nothing is written and the exit status is 3.",
	.examples = "vcs convert --hash=sha256 project project-sha256.git\n"
		    "# A mirror without its pull requests\n"
		    "vcs convert --exclude='refs/pull/*' mirror.git new.git\n"
		    "# And back, to the original ids\n"
		    "vcs convert --hash=sha1 new.git old.git",
	.options = options,
	.operands = OPTION_DIRECTORY,
	.min_operands = 2,
	.max_operands = 2,
	.run = run,
};
