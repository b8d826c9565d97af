#include <stdio.h>
#include <stdlib.h>

#include "cli/support/command.h"
#include "cli/support/output.h"
#include "cli/support/values.h"
#include "cli/support/view.h"
#include "objects/repo/config/config.h"
#include "objects/revision/shorthand.h"

static struct {
	const struct vcs_hash *as;
	bool verify;
	bool quiet;
	const char *digits;
	bool abbrev_ref;
} opts;

static const struct option options[] = {
	{ 0, "as", OPTION_FORMAT, .hash = &opts.as,
	  .help = "print names under ALG, which needs a table" },
	{ 0, "verify", OPTION_FLAG, .flag = &opts.verify, .help = "take exactly one revision" },
	{ 'q', "quiet", OPTION_FLAG, .flag = &opts.quiet,
	  .help = "exit 1 without a message if a revision names nothing" },
	{ 0, "short", OPTION_TEXT, .text = &opts.digits, .value_name = "N", .implied = "",
	  .help = "print the shortest unique prefix of at least N digits (default: core.abbrev)" },
	{ 0, "abbrev-ref", OPTION_FLAG, .flag = &opts.abbrev_ref,
	  .help = "print the short name of the ref instead of an id" },
	{ 0, "git-dir", OPTION_IN_ORDER, .help = "print the git directory" },
	{ 0, "git-common-dir", OPTION_IN_ORDER, .help = "print the one that work trees share" },
	{ 0, "show-toplevel", OPTION_IN_ORDER, .help = "print the top of the work tree" },
	{ 0, "is-bare-repository", OPTION_IN_ORDER, .help = "print true or false" },
	{ 0, "show-object-format", OPTION_IN_ORDER, .help = "print the repository's own hash" },
	{ 0 },
};

/* What follows @dir in @path, if @path is @dir or below it: "" or "/...". Otherwise NULL. */
static const char *path_below(const char *path, const char *dir)
{
	size_t size = strlen(dir);

	return string_starts_with(path, dir) && (!path[size] || path[size] == '/') ? path + size :
										     NULL;
}

/* Git prints these relative in just a few cases; only the common directory climbs with "../". */
static int print_git_dir(const struct vcs_repo *repo, bool common, struct vcs_error *err)
{
	const char *dir = common ? repo->common_dir : repo->git_dir;
	const char *given = getenv("GIT_DIR");
	const char *dir_in_tree, *cwd_in_tree;
	struct path cwd;
	int rc = path_resolve(&cwd, ".", err);

	if (rc)
		return rc;
	dir_in_tree = repo->work_tree ? path_below(dir, repo->work_tree) : NULL;
	cwd_in_tree = repo->work_tree ? path_below(cwd.text, repo->work_tree) : NULL;
	if (!strcmp(dir, repo->git_dir)) {
		if (given && !path_is_file(given)) {
			dir = given;
		} else if (!strcmp(dir, cwd.text)) {
			dir = ".";
		} else if (dir_in_tree && !strcmp(dir_in_tree, "/.git") && cwd_in_tree &&
			   (common || !*cwd_in_tree)) {
			for (; *cwd_in_tree; cwd_in_tree++)
				fputs(*cwd_in_tree == '/' ? "../" : "", stdout);
			dir = ".git";
		}
	}
	output_line("%s", dir);
	return 0;
}

static int print_is_bare(const struct vcs_repo *repo, struct vcs_error *err)
{
	bool bare = true;
	int rc = config_get_bool(&bare, repo->config, "core.bare", err);

	if (!rc)
		puts(bare && !repo->work_tree ? "true" : "false");
	return rc;
}

static int answer_query(const struct vcs_repo *repo, const char *query, struct vcs_error *err)
{
	if (!strcmp(query, "--git-dir"))
		return print_git_dir(repo, false, err);
	if (!strcmp(query, "--git-common-dir"))
		return print_git_dir(repo, true, err);
	if (!strcmp(query, "--is-bare-repository"))
		return print_is_bare(repo, err);
	if (!strcmp(query, "--show-object-format"))
		puts(repo->hash->name);
	else if (repo->work_tree)
		output_line("%s", repo->work_tree);
	else
		return error_set(err, VCS_EINVALID, "%s must be run in a work tree", query);
	return 0;
}

static int count_digits(size_t *digits, struct view *view, const struct vcs_oid *shown,
			struct vcs_error *err)
{
	uint64_t minimum = 0;
	int rc = 0;

	if (*opts.digits) {
		rc = parse_number(&minimum, opts.digits, err);
		minimum = MIN_OF(MAX_OF(minimum, OID_MIN_ABBREV), *digits);
	}
	return rc ? error_wrap(err, rc, "--short") :
		    revision_abbreviate(digits, view->repo, view->hash, shown, minimum, err);
}

static int print_id(struct view *view, const char *prefix, const struct vcs_oid *id,
		    struct vcs_error *err)
{
	size_t digits = 2 * view->hash->digest_size;
	struct vcs_oid shown;
	int rc = view_id(&shown, view, id, err);

	if (!rc && opts.digits)
		rc = count_digits(&digits, view, &shown, err);
	if (!rc)
		printf("%s%.*s\n", prefix, (int)digits, oid_hex(&shown, view->hash).text);
	return rc;
}

/* As in git, a revision that is no ref prints nothing. */
static int print_ref(const struct vcs_repo *repo, const char *prefix, const char *text,
		     struct vcs_error *err)
{
	struct path name;
	int rc = ref_shorthand_canonical(&name, repo, text, err);

	if (!rc)
		output_line("%s%s", prefix, name.text);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int print_revision(struct view *view, const char *prefix, const char *text,
			  struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = revision_parse(&id, &view->parser, text, err);

	if (opts.quiet && (rc == VCS_ENOTFOUND || rc == VCS_EAMBIGUOUS || rc == VCS_EINVALID))
		return STATUS_NO;
	if (rc)
		return rc;
	return opts.abbrev_ref ? print_ref(view->repo, prefix, text, err) :
				 print_id(view, prefix, &id, err);
}

/* "A", "^A" or "A..B". Dots after a colon are part of a path. */
static int print_range(struct view *view, char *text, struct vcs_error *err)
{
	char *dots = strstr(text, "..");
	int rc;

	if (text[0] == '^')
		return print_revision(view, "^", text + 1, err);
	if (opts.verify || !dots || dots[2] == '.' || dots > text + strcspn(text, ":"))
		return print_revision(view, "", text, err);
	*dots = '\0';
	rc = print_revision(view, "", dots[2] ? dots + 2 : "HEAD", err);
	return rc ? rc : print_revision(view, "^", *text ? text : "HEAD", err);
}

static bool is_query(const char *operand)
{
	return string_starts_with(operand, "--");
}

static int check_single(const struct arguments *args, struct vcs_error *err)
{
	size_t revisions = 0;

	for (size_t i = 0; i < args->before_dashes; i++)
		revisions += !is_query(args->operands[i]);
	if (revisions == 1)
		return 0;
	return opts.quiet ? STATUS_NO :
			    error_set(err, VCS_EINVALID, "--verify needs exactly one revision");
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct view view = { 0 };
	int rc = view_open(&view, opts.as, err);

	if (!rc && opts.verify)
		rc = check_single(args, err);
	for (size_t i = 0; !rc && i < args->before_dashes; i++) {
		char *operand = args->operands[i];

		rc = is_query(operand) ? answer_query(view.repo, operand, err) :
					 print_range(&view, operand, err);
	}
	/* Paths pass through, for the command that the output is meant for. */
	if (!rc && args->has_dashes && !opts.verify) {
		puts("--");
		for (size_t i = args->before_dashes; i < args->count; i++)
			output_line("%s", args->operands[i]);
	}
	view_release(&view);
	return rc;
}

const struct command rev_parse_command = {
	.name = "rev-parse",
	.topic = TOPIC_PLUMBING,
	.summary = "Print the id of a revision, under any hash",
	.usage = "[--as=ALG] [--verify] [-q] [--short[=N]] [OPTION...] REV...",
	.description =
		"Prints the id of each REV: a ref or an id, in full or abbreviated, followed by\n"
		"any of ~N, ^N, ^{TYPE} and ^{}, and perhaps by :PATH. ^A and A..B work too.\n"
		"\n"
		"An id may be one from before a conversion. Where an abbreviation fits both, the\n"
		"repository's own id wins; ID^{sha1} asks for the old one.",
	.examples = "# What became of an old commit\n"
		    "vcs rev-parse e83c5163\n"
		    "# What this one was called\n"
		    "vcs rev-parse --as=sha1 HEAD",
	.options = options,
	.operands = OPTION_REVISION,
	.max_operands = ANY_NUMBER,
	.run = run,
};
