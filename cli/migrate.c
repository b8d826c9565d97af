#include "cli/migrate/jobs.h"
#include "cli/migrate/plan.h"
#include "cli/migrate/report.h"
#include "cli/support/command.h"
#include "cli/support/output.h"
#include "cli/support/progress.h"

enum missing {
	MISSING_ERROR,
	MISSING_PAD,
};

static const char *const missing_choices[] = { "error", "pad", NULL };

static struct {
	struct convert_options convert;
	const char *export_map, *jobs;
	bool in_place, undo, fetch_submodules, detect_collisions, json, quiet;
	int missing;
	uint64_t memory;
} opts = { .detect_collisions = true };

static const struct option options[] = {
	{ 0, "hash", OPTION_FORMAT, .hash = &opts.convert.hash, .alias = "object-format",
	  .help = "the new object format (default: sha256)" },
	{ 0, "in-place", OPTION_FLAG, .flag = &opts.in_place,
	  .help = "convert each repository where it stands" },
	{ 0, "undo", OPTION_FLAG, .flag = &opts.undo, .help = "put back what --in-place replaced" },
	{ 'n', "dry-run", OPTION_FLAG, .flag = &opts.convert.dry_run,
	  .help = "show the order, all problems and the cost; write nothing" },
	{ 'f', "force", OPTION_FLAG, .flag = &opts.convert.force,
	  .help = "catch up or undo even over newer work" },
	{ 0, "export-map", OPTION_FILE, .text = &opts.export_map,
	  .help = "write the old and new ids of all repositories to FILE" },
	{ 0, "jobs", OPTION_DIRECTORY, .text = &opts.jobs,
	  .help = "convert nothing; write job lists for GNU parallel to DIR" },
	{ 0, "map", OPTION_FILE, .list = &opts.convert.map_files,
	  .help = "take absent commits' ids from a `vcs map export`" },
	{ 0, "submodule", OPTION_DIRECTORY, .list = &opts.convert.submodules, .value_name = "REPO",
	  .help = "take absent commits' ids from this outside repository" },
	{ 0, "fetch-submodules", OPTION_FLAG, .flag = &opts.fetch_submodules,
	  .help = "download the submodules that are not under the folder" },
	{ 0, "missing", OPTION_CHOICE, .choice = &opts.missing, .choices = missing_choices,
	  .help = "stop at absent commits with no new id, or pad the old" },
	{ 0, "exclude", OPTION_TEXT, .list = &opts.convert.excludes, .value_name = "GLOB",
	  .help = "leave out these refs and what only they reach" },
	{ 0, "all-refs", OPTION_FLAG, .flag = &opts.convert.all_refs,
	  .help = "forget an earlier --exclude" },
	{ 0, "detect-collisions", OPTION_FLAG, .flag = &opts.detect_collisions,
	  .help = "refuse SHA-1 collision attacks (default; --no-detect-collisions)" },
	{ 0, "memory", OPTION_SIZE, .number = &opts.memory,
	  .help = "bound each conversion's caches (default: 256M)" },
	THREADS_OPTION(&opts.convert.threads),
	JSON_OPTION(&opts.json),
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

static int check_usage(const struct arguments *args, struct vcs_error *err)
{
	const struct convert_options *convert = &opts.convert;

	if (opts.in_place && opts.undo)
		return usage_error(err, "--in-place and --undo exclude each other");
	if (convert->all_refs && convert->excludes.count)
		return usage_error(err, "--all-refs and --exclude exclude each other");
	if (opts.jobs && (opts.in_place || opts.undo || convert->dry_run || opts.export_map ||
			  opts.fetch_submodules))
		return usage_error(
			err,
			"--jobs takes no --in-place, --undo, --dry-run, --export-map or --fetch-submodules");
	if (!opts.in_place && !opts.undo)
		return args->count == 2 ?
			       0 :
			       usage_error(err, "give OLD_DIR and NEW_DIR, or --in-place");
	if (args->count != 1)
		return usage_error(err, "%s takes one folder", opts.undo ? "--undo" : "--in-place");
	if (convert->excludes.count || convert->all_refs)
		return usage_error(
			err,
			"--in-place and --undo keep every ref, so they take no --exclude or --all-refs");
	if (opts.in_place && convert->force)
		return usage_error(err, "--force does not go with --in-place");
	if (opts.undo && (opts.export_map || opts.fetch_submodules))
		return usage_error(err, "--undo takes no --export-map or --fetch-submodules");
	return 0;
}

static enum migration_mode mode(void)
{
	if (opts.undo)
		return MIGRATION_UNDO;
	return opts.in_place ? MIGRATION_IN_PLACE : MIGRATION_COPY;
}

static int tell(const struct migration *migration, struct vcs_error *err)
{
	bool shows_plan = opts.convert.dry_run && !opts.undo && !opts.json && !opts.quiet;
	int rc = shows_plan ? plan_print(&migration->plan, err) : 0;

	if (!rc)
		rc = output_flush(err);
	if (!rc)
		rc = migration_print_problems(migration, err);
	if (!rc && opts.json)
		migration_print_json(migration);
	else if (!rc && !opts.quiet)
		migration_print_summary(migration);
	return rc;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct migration migration = {
		.mode = mode(),
		.old_dir = args->operands[0],
		.new_dir = args->count == 2 ? args->operands[1] : NULL,
		.options = &opts.convert,
		.fetch_submodules = opts.fetch_submodules,
		.export_map = opts.export_map,
	};
	int rc = check_usage(args, err);

	if (rc)
		return rc;
	if (!opts.convert.hash && !opts.undo)
		opts.convert.hash = hash_sha256();
	opts.convert.pad_missing = opts.missing == MISSING_PAD;
	opts.convert.skip_detection = !opts.detect_collisions;
	opts.convert.memory = opts.memory;
	opts.convert.progress = progress_start(opts.quiet);
	if (opts.jobs)
		return jobs_run(&migration, opts.jobs, opts.json, opts.quiet, err);
	rc = migration_run(&migration, err);
	progress_clear();
	/* Even if the last steps failed, the repositories have had their turn. */
	if (migration.repos && rc && tell(&migration, NULL))
		message_error("cannot write the report");
	else if (!rc)
		rc = tell(&migration, err);
	if (!rc) {
		err->message[0] = '\0';
		rc = migration_verdict(&migration);
	}
	migration_release(&migration);
	return rc;
}

const struct command migrate_command = {
	.name = "migrate",
	.topic = TOPIC_CONVERT,
	.summary = "Convert every repository under a folder",
	.usage = "[--hash=ALG] [--dry-run] [OPTIONS] OLD_DIR NEW_DIR\n"
		 "[--hash=ALG] --in-place [OPTIONS] DIR\n"
		 "--undo [--force] DIR\n"
		 "--jobs=DIR [OPTIONS] OLD_DIR NEW_DIR",
	.description =
		"Finds the repositories under OLD_DIR and converts each to the same place under\n"
		"NEW_DIR, with its config, hooks, LFS objects, modes and owners. Submodules go\n"
		"first, and forks keep sharing objects. OLD_DIR is only read.\n"
		"\n"
		"Run it again to catch up in new commits, repositories and LFS objects, or after\n"
		"an interruption. A repository that fails holds up only those that need it.\n"
		"\n"
		"--in-place and --undo do for the whole folder what they do in `vcs convert`.\n"
		"\n"
		"The exit status is 1 if a repository failed, and otherwise 3 if one names\n"
		"commits whose new ids are not known.",
	.examples = "vcs migrate --dry-run /srv/git /srv/git-sha256\n"
		    "vcs migrate /srv/git /srv/git-sha256\n"
		    "# At the cutover, with pushes stopped\n"
		    "vcs migrate --export-map=ids.txt /srv/git /srv/git-sha256",
	.options = options,
	.operands = OPTION_DIRECTORY,
	.max_operands = 2,
	.run = run,
};
