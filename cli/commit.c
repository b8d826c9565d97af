#include <stdio.h>

#include "cli/support/command.h"
#include "cli/support/output.h"
#include "cli/support/progress.h"
#include "objects/revision/revision.h"
#include "objects/worktree/commit/commit.h"

static struct {
	struct string_list paragraphs;
	const char *file;
	bool no_edit;
	bool quiet;
	struct commit_options commit;
} opts;

static const struct option options[] = {
	{ 'm', "message", OPTION_TEXT, .list = &opts.paragraphs, .value_name = "TEXT",
	  .help = "the message; each further use adds a paragraph" },
	{ 'F', "file", OPTION_FILE, .text = &opts.file,
	  .help = "read the message from FILE; '-' is standard input" },
	{ 'a', "all", OPTION_FLAG, .flag = &opts.commit.stage_tracked,
	  .help = "first stage the changes to all tracked files" },
	{ 0, "amend", OPTION_FLAG, .flag = &opts.commit.amend,
	  .help = "replace the last commit, keeping its author" },
	{ 0, "no-edit", OPTION_FLAG, .flag = &opts.no_edit,
	  .help = "with --amend, keep the message too" },
	{ 0, "author", OPTION_TEXT, .text = &opts.commit.author, .value_name = "WHO",
	  .help = "the author, as 'Name <email>'" },
	{ 0, "allow-empty", OPTION_FLAG, .flag = &opts.commit.allow_empty,
	  .help = "commit even if nothing changed" },
	{ 'n', "no-verify", OPTION_FLAG, .flag = &opts.commit.skip_verification,
	  .help = "skip pre-commit, commit-msg and hooks vcs cannot run" },
	{ 0, "no-gpg-sign", OPTION_FLAG, .flag = &opts.commit.skip_signing,
	  .help = "commit unsigned although commit.gpgSign is set" },
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

static int read_message(struct buffer *out, struct vcs_error *err)
{
	if (opts.file)
		return file_read_input(out, opts.file, err);
	for (size_t i = 0; i < opts.paragraphs.count; i++) {
		buffer_append_string(out, out->size ? "\n" : "");
		buffer_append_string(out, opts.paragraphs.items[i]);
		if (out->size && out->data[out->size - 1] != '\n')
			buffer_append_byte(out, '\n');
	}
	return buffer_check(out, err);
}

/* The commit is made, so nothing here may fail the command: at worst the id is shown in full. */
static void print_summary(struct vcs_repo *repo, const struct commit_result *result)
{
	struct span branch = span_of_string(result->ref);
	size_t digits;

	if (revision_abbreviate(&digits, repo, repo->hash, &result->id, 0, NULL))
		digits = OID_MAX_HEX_SIZE;
	if (span_is(branch, "HEAD"))
		branch = span_of_string("detached HEAD");
	cursor_skip_prefix(&branch, "refs/heads/");
	output_line("[%.*s%s %.*s] %.*s", SPAN_ARG(branch),
		    result->is_first ? " (root-commit)" : "", (int)digits,
		    oid_hex(&result->id, repo->hash).text, (int)result->subject.size,
		    result->subject.size ? (char *)result->subject.data : "");
}

static int report(struct vcs_repo *repo, const struct commit_result *result)
{
	if (oid_is_zero(&result->id)) {
		puts(opts.commit.amend ?
			     "nothing to commit: amending would leave the commit empty (use --allow-empty)" :
			     "nothing to commit (stage changes with `vcs add`)");
		return STATUS_NO;
	}
	if (result->recoded)
		message_warning(
			"the commit was not in UTF-8 and was read as Latin-1; if that is wrong, set i18n.commitEncoding");
	if (result->unpaired.code)
		message_warning("%s", result->unpaired.message);
	if (result->aftermath.code)
		message_warning("after the commit: %s", result->aftermath.message);
	if (!opts.quiet)
		print_summary(repo, result);
	return 0;
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	bool has_message = opts.file || opts.paragraphs.count;
	struct commit_options commit = opts.commit;
	struct commit_result result = { 0 };
	struct vcs_repo *repo = NULL;
	struct buffer text = { 0 };
	struct span message;
	int rc;

	if (opts.file && opts.paragraphs.count)
		return usage_error(err, "-m does not go with -F");
	if (!has_message && !(commit.amend && opts.no_edit))
		return usage_error(err, "vcs opens no editor; give the message with -m or -F%s",
				   commit.amend ? ", or keep it with --no-edit" : "");
	rc = repo_discover(&repo, err);
	if (!rc)
		rc = read_message(&text, err);
	message = buffer_span(&text);
	commit.message = has_message ? &message : NULL;
	/* No meter is drawn, since hooks share the terminal. */
	commit.progress = progress_start(true);
	if (!rc)
		rc = commit_create(&result, repo, &commit, err);
	if (!rc)
		rc = report(repo, &result);
	commit_result_release(&result);
	buffer_release(&text);
	repo_free(repo);
	return rc;
}

const struct command commit_command = {
	.name = "commit",
	.topic = TOPIC_EVERYDAY,
	.summary = "Record the staged files as a new commit",
	.usage = "[-a] [--amend] [OPTION...] (-m TEXT... | -F FILE)\n"
		 "[-a] --amend --no-edit [OPTION...]",
	.description =
		"Commits the index to the current branch, with the identity from git's config and\n"
		"environment, and runs git's commit hooks. It concludes a merge of one commit\n"
		"that git began; other merges, cherry-picks and reverts are left to git.\n"
		"\n"
		"There is no editor and no signing. With nothing to commit, the exit status is 1.",
	.examples = "vcs commit -m 'Fix the parser' -m 'It read past the end.'\n"
		    "# Fold all changes to tracked files into the last commit\n"
		    "vcs commit -a --amend --no-edit",
	.options = options,
	.run = run,
};
