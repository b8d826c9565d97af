#include <stdlib.h>

#include "cli/convert_report.h"
#include "cli/support/command.h"
#include "cli/support/progress.h"
#include "objects/bridge/wire/url.h"

enum missing {
	MISSING_ERROR,
	MISSING_PAD,
};

static const char *const missing_choices[] = { "error", "pad", NULL };

static struct {
	const struct vcs_hash *hash;
	struct string_list map_files, submodules, left_submodules, refs, excludes;
	const char *reference;
	bool preserve, two_way, force, all_refs, detect_collisions, dry_run;
	unsigned threads;
	bool in_place;
	bool undo;
	bool update;
	int missing;
	uint64_t memory;
	bool stats;
	bool json;
	bool quiet;
} opts = { .detect_collisions = true };

static const struct option options[] = {
	{ 0, "hash", OPTION_FORMAT, .hash = &opts.hash, .alias = "object-format",
	  .help = "the new object format (default: sha256)" },
	{ 0, "in-place", OPTION_FLAG, .flag = &opts.in_place,
	  .help = "convert a whole repository where it stands" },
	{ 0, "undo", OPTION_FLAG, .flag = &opts.undo, .help = "put back what --in-place replaced" },
	{ 0, "update", OPTION_FLAG, .flag = &opts.update,
	  .help = "bring DST level with SRC, converting only what is new" },
	{ 0, "two-way", OPTION_FLAG, .flag = &opts.two_way,
	  .help = "have --update carry changes in DST back to SRC too" },
	{ 0, "preserve", OPTION_FLAG, .flag = &opts.preserve,
	  .help = "bring config, hooks, info/, LFS objects, modes and owners" },
	{ 0, "reference", OPTION_DIRECTORY, .text = &opts.reference, .value_name = "REPO",
	  .help = "borrow objects and table from this converted repository" },
	{ 'f', "force", OPTION_FLAG, .flag = &opts.force,
	  .help = "update or undo even over newer work" },
	{ 0, "map", OPTION_FILE, .list = &opts.map_files,
	  .help = "take absent commits' ids from a `vcs map export`" },
	{ 0, "submodule", OPTION_DIRECTORY, .list = &opts.submodules, .value_name = "REPO",
	  .help = "take absent commits' ids from their repository" },
	{ 0, "leave-submodule", OPTION_TEXT, .list = &opts.left_submodules, .value_name = "NAME",
	  .help = "have --in-place leave this submodule on its hash" },
	{ 0, "missing", OPTION_CHOICE, .choice = &opts.missing, .choices = missing_choices,
	  .help = "stop at absent commits with no new id, or pad the old" },
	{ 0, "refs", OPTION_TEXT, .list = &opts.refs, .value_name = "GLOB",
	  .help = "take only these refs and what they reach" },
	{ 0, "exclude", OPTION_TEXT, .list = &opts.excludes, .value_name = "GLOB",
	  .help = "leave out these refs and what only they reach" },
	{ 0, "all-refs", OPTION_FLAG, .flag = &opts.all_refs,
	  .help = "have --update forget an earlier --refs or --exclude" },
	{ 0, "detect-collisions", OPTION_FLAG, .flag = &opts.detect_collisions,
	  .help = "refuse SHA-1 collision attacks (default; --no-detect-collisions)" },
	{ 'n', "dry-run", OPTION_FLAG, .flag = &opts.dry_run,
	  .help = "check, and report sizes, but write nothing" },
	{ 0, "memory", OPTION_SIZE, .number = &opts.memory,
	  .help = "bound the caches (default: 256M)" },
	{ 0, "stats", OPTION_FLAG, .flag = &opts.stats,
	  .help = "show time and memory by phase, and the serial share" },
	THREADS_OPTION(&opts.threads),
	JSON_OPTION(&opts.json),
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

static void tell(const struct conversion *conversion)
{
	const struct convert_report *report = &conversion->report->inner;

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
	if (opts.in_place + opts.undo + opts.update > 1)
		return usage_error(err, "--in-place, --undo and --update exclude each other");
	if (opts.force && !opts.update && !opts.undo)
		return usage_error(err, "--force goes with --update or --undo");
	if (opts.all_refs && (!opts.update || opts.refs.count || opts.excludes.count))
		return usage_error(
			err, "--all-refs goes with --update, and without --refs or --exclude");
	if (!opts.in_place && !opts.undo)
		return args->count == 2 ? 0 : usage_error(err, "give SRC and DST, or --in-place");
	if (args->count > 1)
		return usage_error(err, "%s takes one repository",
				   opts.undo ? "--undo" : "--in-place");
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

static const enum convert_mode library_modes[] = {
	[CONVERSION_COPY] = CONVERT_MODE_COPY,
	[CONVERSION_UPDATE] = CONVERT_MODE_UPDATE,
	[CONVERSION_IN_PLACE] = CONVERT_MODE_IN_PLACE,
	[CONVERSION_UNDO] = CONVERT_MODE_UNDO,
};

static uint64_t flags(void)
{
	return VCS_CONVERT_ALLOW_URL | (opts.dry_run ? VCS_CONVERT_DRY_RUN : 0) |
	       (opts.missing == MISSING_PAD ? VCS_CONVERT_PAD_MISSING : 0) |
	       (opts.force ? VCS_CONVERT_FORCE : 0) | (opts.all_refs ? VCS_CONVERT_ALL_REFS : 0) |
	       (opts.preserve ? VCS_CONVERT_PRESERVE : 0) |
	       (opts.two_way ? VCS_CONVERT_TWO_WAY : 0) |
	       (opts.detect_collisions ? 0 : VCS_CONVERT_NO_DETECT_COLLISIONS);
}

static int convert(struct conversion *conversion, const struct progress *progress,
		   struct vcs_error *err)
{
	struct vcs_convert_options how =
		progress_convert_options(progress, opts.hash, opts.threads);
	const char *source = conversion->source, *destination = conversion->destination;

	how.flags = flags();
	how.map_files = string_list_argv(&opts.map_files);
	how.submodules = string_list_argv(&opts.submodules);
	how.left_submodules = string_list_argv(&opts.left_submodules);
	how.reference = opts.reference;
	how.refs = string_list_argv(&opts.refs);
	how.excludes = string_list_argv(&opts.excludes);
	how.memory = opts.memory;
	if (convert_check_mode(&how, library_modes[conversion->mode], err))
		return STATUS_USAGE;
	if (opts.update)
		return vcs_convert_update(&conversion->report, source, destination, &how, err);
	if (destination)
		return vcs_convert_copy(&conversion->report, source, destination, &how, err);
	if (opts.undo)
		return vcs_convert_undo(&conversion->report, source, &how, err);
	return vcs_convert_in_place(&conversion->report, source, &how, err);
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct conversion conversion = { .source = args->operands[0] };
	double start = clock_seconds();
	const struct progress *progress;
	static struct stats stats;
	int rc = check_usage(args, err);

	if (rc)
		return rc;
	conversion.destination = args->count == 2 ? args->operands[1] : NULL;
	conversion.mode = mode();
	progress = progress_start(opts.quiet);
	if (opts.stats) {
		stats_start(&stats, progress);
		progress = &stats.progress;
		conversion.stats = &stats;
	}
	rc = convert(&conversion, progress, err);
	if (opts.stats)
		stats_stop(&stats, conversion.report ? &conversion.report->workload : NULL);
	conversion.seconds = clock_seconds() - start;
	progress_clear();
	if (conversion.report && (!rc || conversion_needs_choice(&conversion))) {
		char *shown = conversion.destination ? url_shown(conversion.source) : NULL;

		if (conversion.destination)
			conversion.source = shown ? shown : "the source";
		else
			conversion.source = conversion.destination =
				conversion.report->inner.repository;
		tell(&conversion);
		free(shown);
		err->message[0] = '\0';
	}
	vcs_report_free(conversion.report);
	return rc;
}

const struct command convert_command = {
	.name = "convert",
	.topic = TOPIC_CONVERT,
	.summary = "Convert a repository to another hash",
	.usage = "[--hash=ALG] [OPTIONS] SRC DST\n"
		 "--update [--force | --two-way] [OPTIONS] SRC DST\n"
		 "[--hash=ALG] --in-place [OPTIONS] [DIR]\n"
		 "--undo [--force] [--hash=ALG] [DIR]",
	.description =
		"Makes DST a new bare repository with SRC's objects, refs and HEAD under another\n"
		"hash, and a table that keeps every old id working. Every object is checked\n"
		"against its id. SRC is only read, and DST appears whole or not at all.\n"
		"SRC is a repository, a bundle with a whole history, or a URL as git takes it.\n"
		"\n"
		"--preserve makes DST a working server: config, hooks and other files come along.\n"
		"With --update it follows their changes, but keeps what was changed in DST.\n"
		"--reference has a fork share the objects and table of its converted lender.\n"
		"\n"
		"--update brings such a DST level with SRC again, in either direction. It\n"
		"remembers the last --refs and --exclude until it is given --all-refs.\n"
		"With --two-way each ref goes from the side that changed it, or that is ahead;\n"
		"if one has diverged, nothing is changed.\n"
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
		    "# A server's repository, and later what is new on either side\n"
		    "vcs convert --preserve old/app.git new/app.git\n"
		    "vcs convert --update --two-way --preserve old/app.git new/app.git\n"
		    "# Straight from a server\n"
		    "vcs convert https://example.com/project.git project-sha256.git\n"
		    "# And back, to the original ids\n"
		    "vcs convert --hash=sha1 new.git old.git",
	.options = options,
	.operands = OPTION_DIRECTORY,
	.max_operands = 2,
	.run = run,
};
