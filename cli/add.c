#include "cli/support/command.h"
#include "cli/support/output.h"
#include "cli/support/progress.h"
#include "objects/worktree/add/stage.h"

static struct {
	bool all;
	bool update;
	bool force;
	bool dry_run;
	bool verbose;
	unsigned threads;
} opts;

static const struct option options[] = {
	{ 'A', "all", OPTION_FLAG, .flag = &opts.all,
	  .help = "without a PATH, take the whole work tree" },
	{ 'u', "update", OPTION_FLAG, .flag = &opts.update,
	  .help = "the same, but only files that are already tracked" },
	{ 'f', "force", OPTION_FLAG, .flag = &opts.force, .help = "add ignored files too" },
	{ 'n', "dry-run", OPTION_FLAG, .flag = &opts.dry_run,
	  .help = "only list what would be added and removed" },
	{ 'v', "verbose", OPTION_FLAG, .flag = &opts.verbose,
	  .help = "list what is added and removed" },
	THREADS_OPTION(&opts.threads),
	{ 0 },
};

static void report(void *left_out, enum stage_event event, const char *path)
{
	if (event == STAGE_IGNORED) {
		message_error("%s is ignored, and was left out; -f adds it all the same", path);
		*(bool *)left_out = true;
	} else if (event == STAGE_EMBEDDED) {
		message_warning("%s is an embedded repository; only the id of its commit is added",
				path);
	} else if (event == STAGE_UNREADABLE) {
		message_warning("cannot list %s, so no new file in it is added", path);
	} else if (opts.verbose || opts.dry_run) {
		progress_clear();
		output_line("%s '%s'", event == STAGE_ADDED ? "add" : "remove", path);
	}
}

static int add(struct vcs_repo *repo, const struct arguments *args, struct vcs_error *err)
{
	struct pathspec pathspec = { 0 };
	struct worktree tree = { 0 };
	bool left_out = false;
	const struct stage_options staging = {
		.pathspec = &pathspec,
		.tracked_only = opts.update,
		.with_ignored = opts.force,
		.dry_run = opts.dry_run,
		.progress = progress_start(false),
		.report = report,
		.context = &left_out,
	};
	int rc = worktree_open(&tree, repo, !opts.dry_run, opts.threads, err);

	if (!rc)
		rc = pathspec_parse(&pathspec, repo, args->operands, args->count, err);
	if (!rc)
		rc = stage_changes(&tree, &staging, err);
	progress_clear();
	if (!rc && !opts.dry_run)
		rc = worktree_save_index(&tree, err);
	pathspec_release(&pathspec);
	worktree_release(&tree);
	return !rc && left_out ? STATUS_NO : rc;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct vcs_repo *repo = NULL;
	int rc;

	if (opts.all && opts.update)
		return usage_error(err, "-A does not go with -u");
	if (!args->count && !opts.all && !opts.update)
		return usage_error(err,
				   "nothing specified; name a path, or add everything with -A");
	rc = repo_discover(&repo, err);
	if (!rc)
		rc = add(repo, args, err);
	repo_free(repo);
	return rc;
}

const struct command add_command = {
	.name = "add",
	.topic = TOPIC_EVERYDAY,
	.summary = "Stage new, changed and deleted files for the next commit",
	.usage = "[-f] [-n] [-v] [--] PATH...\n"
		 "(-A | -u) [-f] [-n] [-v] [[--] PATH...]",
	.description =
		"Makes git's index match the work tree at each PATH, which is a file, a directory\n"
		"or a glob. That also marks a conflict as resolved. Ignored files are passed\n"
		"over; naming one is an error, though the other paths are still added.\n"
		"\n"
		"Files are stored byte for byte. If attributes or config ask for a filter or for\n"
		"line-end conversion, nothing is staged.",
	.examples = "vcs add README.md src\n"
		    "# See what staging everything would do\n"
		    "vcs add -A -n",
	.options = options,
	.operands = OPTION_FILE,
	.max_operands = ANY_NUMBER,
	.run = run,
};
