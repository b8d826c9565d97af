#include "cli/convert_report.h"
#include "cli/support/command.h"
#include "cli/support/progress.h"
#include "objects/convert/copy.h"
#include "objects/convert/inplace/inplace.h"
#include "objects/convert/ref_choice.h"
#include "objects/convert/update/update.h"

enum missing {
	MISSING_ERROR,
	MISSING_PAD,
};

static const char *const missing_choices[] = { "error", "pad", NULL };

static struct {
	struct convert_options convert;
	bool in_place;
	bool undo;
	bool update;
	int missing;
	uint64_t memory;
	bool stats;
	bool json;
	bool quiet;
} opts;

static const struct option options[] = {
	{ 0, "hash", OPTION_FORMAT, .hash = &opts.convert.hash, .alias = "object-format",
	  .help = "the new object format (default: sha256)" },
	{ 0, "in-place", OPTION_FLAG, .flag = &opts.in_place,
	  .help = "convert a whole repository where it stands" },
	{ 0, "undo", OPTION_FLAG, .flag = &opts.undo, .help = "put back what --in-place replaced" },
	{ 0, "update", OPTION_FLAG, .flag = &opts.update,
	  .help = "bring DST level with SRC, converting only what is new" },
	{ 'f', "force", OPTION_FLAG, .flag = &opts.convert.force,
	  .help = "update or undo even over newer work" },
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
	{ 0, "all-refs", OPTION_FLAG, .flag = &opts.convert.all_refs,
	  .help = "have --update forget an earlier --refs or --exclude" },
	{ 0, "detect-collisions", OPTION_FLAG, .flag = &opts.convert.detect_collisions,
	  .help = "check SHA-1 names for collision attacks too (slower)" },
	{ 'n', "dry-run", OPTION_FLAG, .flag = &opts.convert.dry_run,
	  .help = "check and report, but write nothing" },
	{ 0, "memory", OPTION_SIZE, .number = &opts.memory,
	  .help = "bound the caches (default: 256M)" },
	{ 0, "stats", OPTION_FLAG, .flag = &opts.stats,
	  .help = "show time and peak memory by phase" },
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
	if (!opts.undo && (report->status == CONVERT_DONE || report->status == CONVERT_DRY_RUN))
		message_if_steerable(report->to);
	if (opts.json)
		conversion_print_json(conversion);
	else if (!opts.quiet && report->status != CONVERT_CHOICE_NEEDED)
		conversion_print_summary(conversion);
	if (!opts.json && opts.stats)
		stats_print(conversion->stats);
}

static int check_usage(const struct arguments *args, struct vcs_error *err)
{
	const char *flag = opts.undo ? "--undo" : "--in-place";

	if (opts.in_place + opts.undo + opts.update > 1)
		return usage_error(err, "--in-place, --undo and --update exclude each other");
	if (opts.convert.force && !opts.update && !opts.undo)
		return usage_error(err, "--force goes with --update or --undo");
	if (opts.convert.all_refs && (!opts.update || refs_are_filtered(&opts.convert)))
		return usage_error(
			err, "--all-refs goes with --update, and without --refs or --exclude");
	if (!opts.in_place && !opts.undo)
		return args->count == 2 ? 0 : usage_error(err, "give SRC and DST, or --in-place");
	if (args->count > 1)
		return usage_error(err, "%s takes one repository", flag);
	if (refs_are_filtered(&opts.convert))
		return usage_error(err, "%s keeps every ref, so it takes no --refs or --exclude",
				   flag);
	return 0;
}

static enum conversion_mode mode(void)
{
	if (opts.update)
		return CONVERSION_UPDATE;
	if (opts.undo)
		return CONVERSION_UNDO;
	return opts.in_place ? CONVERSION_IN_PLACE : CONVERSION_COPY;
}

static int convert(struct conversion *conversion, struct vcs_error *err)
{
	struct convert_report *report = &conversion->report;

	if (opts.update)
		return convert_update(report, conversion->source, conversion->destination,
				      &opts.convert, err);
	if (opts.undo)
		return convert_undo(report, conversion->source, &opts.convert, err);
	if (!opts.convert.hash)
		opts.convert.hash = hash_sha256();
	if (opts.in_place)
		return convert_in_place(report, conversion->source, &opts.convert, err);
	return convert_copy(report, conversion->source, conversion->destination, &opts.convert,
			    err);
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct conversion conversion = { .source = args->operands[0] };
	double start = clock_seconds();
	static struct stats stats;
	int rc = check_usage(args, err);

	if (rc)
		return rc;
	conversion.destination = args->count == 2 ? args->operands[1] : NULL;
	conversion.mode = mode();
	opts.convert.pad_missing = opts.missing == MISSING_PAD;
	opts.convert.memory = opts.memory;
	opts.convert.progress = progress_start(opts.quiet);
	if (opts.stats) {
		stats_start(&stats, opts.convert.progress);
		opts.convert.progress = &stats.progress;
		conversion.stats = &stats;
	}
	rc = convert(&conversion, err);
	if (opts.stats)
		stats_stop(&stats);
	conversion.seconds = clock_seconds() - start;
	progress_clear();
	if (!conversion.destination)
		conversion.source = conversion.destination = conversion.report.repository;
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
	.usage = "[--hash=ALG] [OPTIONS] SRC DST\n"
		 "--update [--force] [OPTIONS] SRC DST\n"
		 "[--hash=ALG] --in-place [OPTIONS] [DIR]\n"
		 "--undo [--force] [--hash=ALG] [DIR]",
	.description =
		"Makes DST a new bare repository with SRC's objects, refs and HEAD under another\n"
		"hash, and a table that keeps every old id working. Every object is checked\n"
		"against its name. SRC is only read, and DST appears whole or not at all.\n"
		"\n"
		"--update brings such a DST level with SRC again, in either direction. It\n"
		"remembers the last --refs and --exclude until it is given --all-refs.\n"
		"\n"
		"--in-place converts a repository with its work trees, reflogs, stashes, index\n"
		"and submodules, and touches no working file. The old repository is kept, and\n"
		"--undo puts it back. After an interruption, run the same command again.\n"
		"--undo checks the backup first and keeps what it replaces. A second undo in a\n"
		"row needs the older hash as --hash.\n"
		"\n"
		"Gitlinks, shallow boundaries and merge tags may name commits that SRC lacks.\n"
		"If their new ids are not known, nothing is written and the exit status is 3.",
	.examples = "vcs convert --hash=sha256 project project-sha256.git\n"
		    "# The repository that you work in\n"
		    "vcs convert --hash=sha256 --in-place\n"
		    "# A mirror without its pull requests\n"
		    "vcs convert --exclude='refs/pull/*' mirror.git new.git\n"
		    "# And back, to the original ids\n"
		    "vcs convert --hash=sha1 new.git old.git",
	.options = options,
	.operands = OPTION_DIRECTORY,
	.max_operands = 2,
	.run = run,
};
