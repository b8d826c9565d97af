#include "cli/support/command.h"
#include "cli/support/output.h"
#include "cli/support/signals.h"
#include "cli/support/status_text.h"
#include "objects/revision/revision.h"

static struct {
	bool is_short;
	bool is_long;
	bool branch;
	bool nul_ended;
	bool no_renames;
	const char *porcelain;
	int untracked;
} opts = { .untracked = -1 };

/* In the order of enum untracked_mode. */
static const char *const untracked_modes[] = { "no", "normal", "all", NULL };

static const struct option options[] = {
	{ 's', "short", OPTION_FLAG, .flag = &opts.is_short, .help = "print one line a path" },
	{ 0, "porcelain", OPTION_TEXT, .text = &opts.porcelain, .implied = "v1", .value_name = "v1",
	  .help = "the same for scripts: paths start at the top" },
	{ 0, "long", OPTION_FLAG, .flag = &opts.is_long, .help = "print sections (the default)" },
	{ 'b', "branch", OPTION_FLAG, .flag = &opts.branch,
	  .help = "show the branch and its upstream in the short formats too" },
	{ 'z', "null", OPTION_FLAG, .flag = &opts.nul_ended,
	  .help = "end paths with NUL, unquoted; implies --porcelain" },
	{ 'u', "untracked-files", OPTION_CHOICE, .choice = &opts.untracked,
	  .choices = untracked_modes, .implied = "all",
	  .help = "list no untracked files, whole directories (normal), or all" },
	{ 0, "no-renames", OPTION_FLAG, .flag = &opts.no_renames,
	  .help = "show a rename as a deletion and a new file" },
	{ 0 },
};

static int check_options(struct vcs_error *err)
{
	if (opts.porcelain && strcmp(opts.porcelain, "v1") != 0 && strcmp(opts.porcelain, "1") != 0)
		return usage_error(err, "--porcelain: only version v1 is supported, not '%s'",
				   opts.porcelain);
	if (opts.is_long && (opts.is_short || opts.porcelain || opts.nul_ended))
		return usage_error(err, "--long does not go with --short, --porcelain or -z");
	return 0;
}

/* As in git, the config has no say in the shape of what scripts read. */
static int choose_format(struct status_text *text, const struct vcs_repo *repo,
			 struct vcs_error *err)
{
	bool relative = true;
	int rc;

	text->nul_ended = opts.nul_ended;
	text->porcelain = opts.porcelain || (opts.nul_ended && !opts.is_short);
	text->ascii_only = text->hints = true;
	rc = config_get_bool(&text->ascii_only, repo->config, "core.quotePath", err);
	if (!rc)
		rc = config_get_bool(&text->hints, repo->config, "advice.statusHints", err);
	if (!rc)
		rc = config_get_bool(&relative, repo->config, "status.relativePaths", err);
	text->prefix = relative && repo->prefix && !text->porcelain ? repo->prefix : "";
	if (rc || text->porcelain || text->nul_ended)
		return rc;
	if (!opts.is_short && !opts.is_long)
		rc = config_get_bool(&opts.is_short, repo->config, "status.short", err);
	if (!rc && !opts.branch)
		rc = config_get_bool(&opts.branch, repo->config, "status.branch", err);
	return rc;
}

static int print_status(struct status_text *text, const struct status *status,
			struct vcs_error *err)
{
	struct vcs_repo *repo = status->tree.repo;
	bool is_long = !opts.is_short && !text->porcelain;
	struct branch_status branch = { 0 };
	size_t digits = 0;
	int rc = is_long || opts.branch ? branch_status_read(&branch, repo, err) : 0;

	for (size_t i = 0; i < status->unreadable.count; i++)
		message_warning("no permission to list %s, which may hold untracked files",
				status->unreadable.items[i]);
	if (!rc && is_long && !branch.name)
		rc = revision_abbreviate(&digits, repo, repo->hash, &branch.tip, 0, err);
	if (!rc && is_long)
		status_text_long(text, status, &branch, digits);
	else if (!rc)
		status_text_short(text, status, opts.branch ? &branch : NULL);
	branch_status_release(&branch);
	return rc ? rc : output_buffer(&text->out, err);
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct pathspec pathspec = { 0 };
	struct status_options wanted = { .pathspec = &pathspec };
	struct status_text text = { 0 };
	struct status status = { 0 };
	struct vcs_repo *repo = NULL;
	int rc = check_options(err);

	if (!rc)
		rc = repo_discover(&repo, err);
	if (!rc)
		rc = choose_format(&text, repo, err);
	if (!rc)
		rc = status_options_read(&wanted, repo, err);
	if (opts.untracked >= 0)
		wanted.untracked = (enum untracked_mode)opts.untracked;
	if (opts.no_renames)
		wanted.renames = RENAMES_NO;
	text.lists_untracked = wanted.untracked != UNTRACKED_NO;
	if (!rc)
		rc = pathspec_parse(&pathspec, repo, args->operands, args->count, err);
	if (!rc)
		rc = status_collect(&status, repo, &wanted, err);
	if (!rc)
		rc = print_status(&text, &status, err);
	if (!rc)
		rc = output_flush(err);
	if (!rc) {
		signals_defer_interrupts(); /* which would leave the lock behind */
		status_refresh_index(&status);
	}
	buffer_release(&text.out);
	status_release(&status);
	pathspec_release(&pathspec);
	repo_free(repo);
	return rc;
}

const struct command status_command = {
	.name = "status",
	.topic = TOPIC_EVERYDAY,
	.summary = "Show what is staged, changed and untracked",
	.usage = "[-s | --porcelain] [-b] [-z] [-u[MODE]] [--] [PATH...]",
	.description =
		"Compares HEAD with the index and the index with the work tree, and lists the\n"
		"files that are neither tracked nor ignored.\n"
		"\n"
		"The short formats are git's. The first letter says what is staged, the second\n"
		"what is not: M modified, T type changed, A added, D deleted, R renamed,\n"
		"C copied. ?? is untracked; U, AA and DD are conflicts.",
	.examples = "vcs status\n"
		    "# Every untracked file under src, for a script\n"
		    "vcs status --porcelain -uall src",
	.options = options,
	.operands = OPTION_FILE,
	.max_operands = ANY_NUMBER,
	.run = run,
};
