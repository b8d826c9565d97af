#include <stdlib.h>

#include "cli/support/command.h"
#include "cli/support/human.h"
#include "cli/support/output.h"
#include "cli/support/signals.h"
#include "cli/support/view.h"
#include "lib/quote.h"
#include "objects/format/fields.h"
#include "objects/repo/hooks.h"
#include "objects/repo/refs/update.h"
#include "objects/worktree/checkout/checkout.h"
#include "objects/worktree/commit/message.h"

#define HOOK_NAME "post-checkout"

static struct {
	const char *new_branch;
	bool detach;
	bool force;
	bool quiet;
	bool no_verify;
} opts;

static const struct option options[] = {
	{ 'b', NULL, OPTION_TEXT, .text = &opts.new_branch, .value_name = "NEW",
	  .help = "create the branch NEW and switch to it" },
	{ 0, "detach", OPTION_FLAG, .flag = &opts.detach,
	  .help = "go to the commit, not to its branch" },
	{ 'f', "force", OPTION_FLAG, .flag = &opts.force,
	  .help = "discard local changes, and files in the way" },
	{ 0, "no-verify", OPTION_FLAG, .flag = &opts.no_verify,
	  .help = "skip " HOOK_NAME " and " REF_TRANSACTION_HOOK },
	QUIET_OPTION(&opts.quiet),
	{ 0 },
};

static int list_obstacles(const char *what, const struct string_list *paths, struct vcs_error *err)
{
	struct buffer text = { 0 };
	int rc;

	for (size_t i = 0; i < paths->count; i++) {
		buffer_append_byte(&text, '\n');
		quote_path(&text, span_of_string(paths->items[i]), false);
	}
	rc = buffer_check(&text, err);
	if (!rc && paths->count)
		message_error("%s would be overwritten by checkout:%s", what, buffer_string(&text));
	buffer_release(&text);
	return rc;
}

static int explain_refusal(const struct checkout_report *report, struct vcs_error *err)
{
	int rc = list_obstacles("Your local changes to the following files", &report->changed, err);

	if (!rc)
		rc = list_obstacles("The following untracked working tree files",
				    &report->untracked, err);
	return rc ? rc : VCS_ECONFLICT;
}

static int list_carried(const struct vcs_repo *repo, const struct string_list *carried,
			struct vcs_error *err)
{
	struct buffer text = { 0 };
	bool ascii_only = true;
	int rc = config_get_bool(&ascii_only, repo->config, "core.quotePath", err);

	for (size_t i = 0; i < carried->count; i++) {
		buffer_printf(&text, "%c\t", carried->items[i][0]);
		quote_path(&text, span_of_string(carried->items[i] + 1), ascii_only);
		buffer_append_byte(&text, '\n');
	}
	if (!rc)
		rc = output_buffer(&text, err);
	buffer_release(&text);
	return rc;
}

static int abbreviate(struct oid_hex *out, struct view *view, const struct vcs_oid *id,
		      struct vcs_error *err)
{
	size_t digits;
	int rc = revision_abbreviate(&digits, view->repo, view->hash, id, 0, err);

	*out = oid_hex(id, view->hash);
	if (!rc)
		out->text[digits] = '\0';
	return rc;
}

static int describe(const char *lead, struct view *view, const struct vcs_oid *id,
		    struct vcs_error *err)
{
	struct buffer subject = { 0 };
	struct commit_fields commit;
	enum vcs_object_type type;
	struct oid_hex name;
	int rc = abbreviate(&name, view, id, err);

	if (!rc)
		rc = view_read(&type, view, id, err);
	if (!rc)
		rc = commit_parse(&commit, buffer_span(&view->body), view->hash, err);
	if (!rc) {
		message_subject(&subject, commit.message);
		rc = buffer_check(&subject, err);
	}
	if (!rc)
		message("%s %s %s", lead, name.text, buffer_string(&subject));
	buffer_release(&subject);
	return rc;
}

static int announce_detached(struct view *view, const struct head_move *move, struct vcs_error *err)
{
	bool advise = true;
	int rc = config_get_bool(&advise, view->repo->config, "advice.detachedHead", err);

	if (!rc && advise && move->from.branch && !opts.detach)
		message_note(
			"HEAD is detached; to keep commits made here, run `vcs checkout -b NAME`");
	return rc ? rc : describe("HEAD is now at", view, &move->to.commit, err);
}

/* The switch is done, so history that cannot be read is no reason to fail. */
static void announce_departure(struct view *view, const struct head_move *move)
{
	struct vcs_error fault = { 0 };
	size_t orphans;
	int rc = head_move_count_orphans(&orphans, move, &view->parser, &fault);

	if (!rc && orphans)
		message_warning(
			"you are leaving %zu commit%s behind, on no branch; to keep that work, run\n"
			"vcs checkout -b NAME %s",
			orphans, plural(orphans), oid_hex(&move->from.commit, view->hash).text);
	else if (!rc)
		rc = describe("Previous HEAD position was", view, &move->from.commit, &fault);
	if (rc)
		message_warning("cannot tell whether commits were left behind: %s", fault.message);
}

static int announce(struct view *view, const struct head_move *move, struct vcs_error *err)
{
	const struct head *from = &move->from, *to = &move->to;

	if (!from->branch && !oid_equal(&from->commit, &to->commit))
		announce_departure(view, move);
	if (move->stays)
		return 0;
	if (!to->branch)
		return announce_detached(view, move, err);
	if (move->creates_branch)
		message("Switched to a new branch '%s'", head_branch_name(to));
	else if (from->branch && !strcmp(from->branch, to->branch))
		message("Already on '%s'", head_branch_name(to));
	else
		message("Switched to branch '%s'", head_branch_name(to));
	return 0;
}

static int run_hook(const struct vcs_repo *repo, const struct vcs_oid *from,
		    const struct vcs_oid *to, bool switched, struct vcs_error *err)
{
	struct oid_hex old = oid_hex(from, repo->hash), now = oid_hex(to, repo->hash);
	const struct hook hook = { HOOK_NAME,
				   .args = { old.text, now.text, switched ? "1" : "0" } };
	int rc = opts.no_verify ? 0 : hook_run(repo, &hook, err);

	return rc ? error_wrap(err, rc, "the checkout is done") : 0;
}

static int switch_to(struct view *view, const char *revision, struct vcs_error *err)
{
	const struct head_request request = { revision, opts.new_branch, opts.detach };
	struct checkout_report report = { 0 };
	struct head_move move = { 0 };
	int rc = head_move_prepare(&move, &view->parser, &request, err);
	bool has_hook;

	move.skips_hook = opts.no_verify;
	if (!rc)
		rc = repo_check_unquarantined(view->repo, "switch", err);
	if (!rc && !opts.no_verify)
		rc = hook_exists(&has_hook, view->repo, REF_TRANSACTION_HOOK, err);
	if (!rc)
		rc = checkout_switch(&report, view->repo, &move, opts.force, err);
	if (rc == VCS_ECONFLICT)
		rc = explain_refusal(&report, err);
	if (!rc && !opts.quiet)
		rc = list_carried(view->repo, &report.carried, err);
	if (!rc && !opts.quiet)
		rc = announce(view, &move, err);
	if (!rc && !oid_is_zero(&move.to.commit))
		rc = run_hook(view->repo, &move.from.commit, &move.to.commit, true, err);
	head_move_release(&move);
	checkout_report_release(&report);
	return rc;
}

static int count_restored(struct view *view, const struct vcs_oid *tree, size_t count,
			  struct vcs_error *err)
{
	struct oid_hex source = { "the index" };
	int rc = tree ? abbreviate(&source, view, tree, err) : 0;

	if (!rc)
		message("Updated %zu path%s from %s", count, plural(count), source.text);
	return rc;
}

static int restore(struct view *view, const char *revision, const struct arguments *args,
		   struct vcs_error *err)
{
	size_t skipped = revision ? 1 : 0;
	struct checkout_report report = { 0 };
	struct pathspec pathspec = { 0 };
	struct head head = { 0 };
	struct vcs_oid tree, *source = revision ? &tree : NULL;
	int rc = pathspec_parse(&pathspec, view->repo, args->operands + skipped,
				args->count - skipped, err);

	if (!rc)
		rc = head_read(&head, view->repo, err);
	if (!rc && source)
		rc = head_find_tree(source, &view->parser, revision, err);
	if (!rc)
		rc = checkout_paths(&report, view->repo, source, &pathspec, opts.force, err);
	if (rc == VCS_ECONFLICT)
		rc = explain_refusal(&report, err);
	if (!rc && !opts.quiet && !args->has_dashes)
		rc = count_restored(view, source, report.written, err);
	if (!rc)
		rc = run_hook(view->repo, &head.commit, &head.commit, false, err);
	free(head.branch);
	pathspec_release(&pathspec);
	checkout_report_release(&report);
	return rc;
}

/* *@out is the first operand, unless that is a path. */
static int find_revision(const char **out, struct view *view, const struct arguments *args,
			 struct vcs_error *err)
{
	const char *first = args->operands[0];
	struct vcs_oid id;
	int rc;

	*out = args->before_dashes ? first : NULL;
	if (!*out || args->has_dashes || opts.new_branch || opts.detach ||
	    head_means_previous(first))
		return 0;
	rc = revision_parse(&id, &view->parser, first, err);
	if (rc == VCS_ENOTFOUND || rc == VCS_EINVALID) {
		*out = NULL;
		return 0;
	}
	if (!rc && args->count > 1 && path_exists(first))
		return usage_error(err, "'%s' is both a revision and a file; put -- before paths",
				   first);
	return rc;
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct view view = { 0 };
	const char *revision = NULL;
	bool has_hook;
	int rc;

	if (opts.new_branch && opts.detach)
		return usage_error(err, "-b does not go with --detach");
	if (args->has_dashes && args->before_dashes > 1)
		return usage_error(err, "only one revision may come before --");
	if ((opts.new_branch || opts.detach) && args->count > MIN_OF(args->before_dashes, 1))
		return usage_error(err, "-b and --detach do not go with paths");
	signals_defer_interrupts();
	rc = view_open(&view, NULL, err);
	if (!rc && !opts.no_verify)
		rc = hook_exists(&has_hook, view.repo, HOOK_NAME, err);
	if (!rc)
		rc = find_revision(&revision, &view, args, err);
	if (!rc && args->count > (revision ? 1 : 0))
		rc = restore(&view, revision, args, err);
	else if (!rc)
		rc = switch_to(&view, revision, err);
	view_release(&view);
	return rc;
}

const struct command checkout_command = {
	.name = "checkout",
	.topic = TOPIC_EVERYDAY,
	.summary = "Switch to a branch or commit, or restore files",
	.usage = "[-q] [-f] [--detach] BRANCH|COMMIT|-\n"
		 "[-q] [-f] -b NEW [START]\n"
		 "[-q] [-f] [REV] [--] PATH...",
	.description =
		"A switch carries local changes along. If changed, untracked or ignored files\n"
		"are in its way, it lists them and changes nothing. '-' is where the last\n"
		"switch came from.\n"
		"\n"
		"With paths, it discards the changes to those files, taking them from REV or\n"
		"else from the index. Untracked files are replaced only with -f.",
	.examples = "vcs checkout -b topic\n"
		    "vcs checkout main\n"
		    "vcs checkout HEAD~2 -- README.md",
	.options = options,
	.operands = OPTION_REVISION,
	.max_operands = ANY_NUMBER,
	.run = run,
};
