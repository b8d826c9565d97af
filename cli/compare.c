#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/compare_folders.h"
#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/output.h"
#include "cli/support/progress.h"
#include "lib/file.h"
#include "objects/statement/statement.h"

static struct {
	struct compare_options compare;
	const char *statement, *check, *check_tag;
	bool detect_collisions;
	bool verbose, json, quiet;
} opts = { .detect_collisions = true };

static const struct option options[] = {
	{ 0, "refs", OPTION_TEXT, .list = &opts.compare.refs, .value_name = "GLOB",
	  .help = "take only these refs and what they reach" },
	{ 0, "exclude", OPTION_TEXT, .list = &opts.compare.excludes, .value_name = "GLOB",
	  .help = "leave out these refs and what only they reach" },
	{ 0, "old-submodule", OPTION_DIRECTORY, .list = &opts.compare.old_submodules,
	  .value_name = "REPO", .help = "follow gitlinks into this submodule of OLD" },
	{ 0, "new-submodule", OPTION_DIRECTORY, .list = &opts.compare.new_submodules,
	  .value_name = "REPO", .help = "and into this one of NEW; repeat in pairs" },
	{ 0, "statement", OPTION_FILE, .text = &opts.statement,
	  .help = "write the old and new refs there, to be signed" },
	{ 0, "check", OPTION_FILE, .text = &opts.check,
	  .help = "check such a statement against NEW alone" },
	{ 0, "check-tag", OPTION_REVISION, .text = &opts.check_tag, .value_name = "TAG",
	  .help = "check the statement in this tag of NEW" },
	{ 0, "detect-collisions", OPTION_FLAG, .flag = &opts.detect_collisions,
	  .help = "refuse SHA-1 collision attacks (default; --no-detect-collisions)" },
	{ 'v', "verbose", OPTION_FLAG, .flag = &opts.verbose,
	  .help = "list in full also what is no difference" },
	THREADS_OPTION(&opts.compare.threads),
	JSON_OPTION(&opts.json),
	{ 'q', "quiet", OPTION_FLAG, .flag = &opts.quiet, .help = "print only the differences" },
	{ 0 },
};

static bool statement_is_output(void)
{
	return opts.statement && !strcmp(opts.statement, "-");
}

static enum compare_detail detail(void)
{
	if (opts.quiet || statement_is_output())
		return DETAIL_DIFFERENCES;
	return opts.verbose ? DETAIL_ALL : DETAIL_USUAL;
}

/* It may be a pipe, so it is not replaced by a rename. A statement that is cut short says so. */
static int write_file(const char *path, struct span text, struct vcs_error *err)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	int rc;

	if (fd < 0)
		return error_from_errno(err, "cannot write the statement to %s", path);
	rc = fd_write(fd, text.data, text.size, path, err);
	if (close(fd) && !rc)
		rc = error_from_errno(err, "cannot write the statement to %s", path);
	return rc;
}

static int write_statement(const struct compare_report *report, struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc;

	statement_format(&text, report);
	rc = buffer_check(&text, err);
	if (!rc)
		rc = statement_is_output() ? output_buffer(&text, err) :
					     write_file(opts.statement, buffer_span(&text), err);
	buffer_release(&text);
	return rc;
}

static void print_comparison(const struct compare_report *report)
{
	struct json json = { 0 };

	if (opts.json) {
		json_begin_object(&json, NULL);
		compare_json_findings(&json, report);
		compare_json_summary(&json, report);
		json_end_object(&json);
		return;
	}
	compare_print_findings(report, detail());
	if (detail() != DETAIL_DIFFERENCES)
		compare_print_summary(report);
}

static int compare(struct compare_report *report, char *const *paths, struct vcs_error *err)
{
	struct vcs_repo *old = NULL, *new = NULL;
	int rc = repo_open(&old, paths[OLD], err);

	if (!rc)
		rc = repo_open(&new, paths[NEW], err);
	if (!rc && !strcmp(old->git_dir, new->git_dir))
		rc = usage_error(
			err,
			"OLD and NEW are one repository; after a conversion in place, OLD is "
			"in %s/vcs/backups",
			new->common_dir);
	if (!rc) {
		message_if_steerable(new->hash);
		opts.compare.progress = progress_start(opts.quiet);
		rc = compare_run(report, old, new, &opts.compare, err);
		progress_clear();
	}
	if (!rc)
		print_comparison(report);
	if (!rc && opts.statement && report->counts[COMPARE_DIFFERENCE])
		message_note("no statement was written, since the repositories differ");
	else if (!rc && opts.statement)
		rc = write_statement(report, err);
	repo_free(old);
	repo_free(new);
	return rc;
}

/* A repository too damaged to be found must not pass for the folder of its submodules. */
static bool is_folder(const char *path)
{
	static const char *const signs[] = { ".git", "HEAD" };
	struct path sign;

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (path_join(&sign, path, signs[i], NULL) || path_exists(sign.text))
			return false;
	return path_is_directory(path);
}

static int compare_any(struct compare_report *report, char *const *paths, struct vcs_error *err)
{
	if (!is_folder(paths[OLD]) || !is_folder(paths[NEW]))
		return compare(report, paths, err);
	if (opts.statement)
		return usage_error(err, "--statement is for one repository, not a folder");
	opts.compare.progress = progress_start(opts.quiet);
	return compare_folders(paths, &opts.compare, detail(), opts.json, err);
}

static int read_statement(struct compare_report *out, struct vcs_repo *repo, struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc;

	if (opts.check_tag)
		return statement_read_tag(out, repo, opts.check_tag, err);
	rc = file_read_input(&text, opts.check, err);
	if (!rc && ((rc = text_decode(&text, err)) ||
		    (rc = statement_parse(out, buffer_span(&text), err))))
		error_prepend(err, "%s", opts.check);
	buffer_release(&text);
	return rc;
}

static void print_check(const struct compare_report *report, size_t proved)
{
	struct json json = { 0 };

	if (opts.json) {
		json_begin_object(&json, NULL);
		compare_json_findings(&json, report);
		json_uint(&json, "refs", proved);
		json_end_object(&json);
		return;
	}
	compare_print_findings(report, detail());
	if (opts.quiet)
		return;
	printf("The objects here give the stated %s id of %s ref%s.\n", report->hashes[OLD]->name,
	       human_count(proved).text, plural(proved));
	if (report->counts[COMPARE_DIFFERENCE])
		puts("The statement is not confirmed.");
	else if (opts.check_tag)
		output_line("The statement holds. `git verify-tag %s` says who made it.",
			    opts.check_tag);
	else
		puts("The statement holds.");
}

static int check(struct compare_report *report, const char *path, struct vcs_error *err)
{
	struct vcs_repo *repo = NULL;
	size_t proved;
	int rc = path ? repo_open(&repo, path, err) : repo_discover(&repo, err);

	if (!rc)
		rc = read_statement(report, repo, err);
	if (!rc) {
		message_if_steerable(report->hashes[OLD]);
		rc = statement_check(&proved, report, repo, &opts.compare, err);
	}
	if (!rc)
		print_check(report, proved);
	repo_free(repo);
	return rc;
}

static int check_usage(const struct arguments *args, struct vcs_error *err)
{
	const size_t submodules = opts.compare.old_submodules.count;

	if (submodules != opts.compare.new_submodules.count)
		return usage_error(err, "each --old-submodule needs a --new-submodule");
	if (opts.check && opts.check_tag)
		return usage_error(err, "--check does not go with --check-tag");
	if (statement_is_output() && opts.json)
		return usage_error(err, "--statement=- does not go with --json");
	if (!opts.check && !opts.check_tag)
		return args->count == 2 ? 0 : usage_error(err, "too few arguments");
	if (opts.statement || submodules || !opts.detect_collisions)
		return usage_error(err, "a check takes no --statement, submodules or "
					"--no-detect-collisions");
	return args->count < 2 ? 0 : usage_error(err, "a check takes NEW alone");
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct compare_report report = { 0 };
	int rc = check_usage(args, err);

	opts.compare.skip_detection = !opts.detect_collisions;
	if (!rc)
		rc = opts.check || opts.check_tag ? check(&report, args->operands[0], err) :
						    compare_any(&report, args->operands, err);
	if (!rc && report.counts[COMPARE_DIFFERENCE])
		rc = STATUS_NO;
	compare_report_release(&report);
	return rc;
}

const struct command compare_command = {
	.name = "compare",
	.topic = TOPIC_CONVERT,
	.summary = "Prove that two repositories hold the same history",
	.usage = "[--refs=GLOB] [--exclude=GLOB] [--statement=FILE] OLD NEW\n"
		 "(--check=FILE | --check-tag=TAG) [NEW]",
	.description =
		"Walks OLD and NEW in step, and checks every ref, every object's hash, and every\n"
		"byte outside ids and moved signatures. It reads no translation table and uses\n"
		"none of the code that converts. It lists each difference, and exits 1 if there\n"
		"is one. It also lists padded ids, what it cannot check, and what a conversion\n"
		"changes by design. After `vcs convert --in-place`, OLD is the backup.\n"
		"\n"
		"If OLD and NEW are folders, it compares every repository under them, and follows\n"
		"gitlinks from one into another.\n"
		"\n"
		"--statement writes the old and new id of each ref as text for `git tag -s -F`.\n"
		"Any later clone of NEW can check that, by deriving the old ids from its objects.",
	.examples = "vcs compare project.git project-sha256.git\n"
		    "# After a conversion in place\n"
		    "vcs compare .git/vcs/backups/1 .\n"
		    "# After `vcs migrate`\n"
		    "vcs compare /srv/git /srv/git-sha256\n"
		    "# Put the result on record, and check it in a clone\n"
		    "vcs compare --statement=statement.txt old.git new.git\n"
		    "git -C new.git tag -s -F ../statement.txt conversion\n"
		    "vcs compare --check-tag=conversion",
	.options = options,
	.operands = OPTION_DIRECTORY,
	.max_operands = 2,
	.run = run,
};
