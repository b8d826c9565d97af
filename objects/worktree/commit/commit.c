#include "objects/worktree/commit/commit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/claim.h"
#include "lib/lock.h"
#include "objects/format/headers.h"
#include "objects/repo/advice.h"
#include "objects/repo/hooks.h"
#include "objects/repo/identity.h"
#include "objects/repo/refs/update.h"
#include "objects/worktree/add/blobs.h"
#include "objects/worktree/add/stage.h"
#include "objects/worktree/commit/message.h"
#include "objects/worktree/commit/parents.h"
#include "objects/worktree/commit/trees.h"
#include "objects/worktree/worktree.h"

/* A commit in the making. */
struct commit_draft {
	struct vcs_repo *repo;
	const struct commit_options *options;
	struct parentage parentage;
	struct worktree tree;
	char *author;
	char *committer;
	const char *encoding; /* empty for UTF-8 */
	struct cleanup cleanup;
	struct buffer message;

	unsigned hooks;		   /* a bit for each that is to run */
	bool skips_ref_hook;	   /* as in struct ref_transaction */
	struct newfile hook_index; /* what the hooks see while the real index is locked */
};

enum commit_hook {
	PRE_COMMIT,
	PREPARE_COMMIT_MSG,
	COMMIT_MSG,
	POST_COMMIT,
	POST_REWRITE,
	REFERENCE_TRANSACTION,
	COMMIT_HOOK_COUNT,
};

static const char *const hook_names[COMMIT_HOOK_COUNT] = {
	[PRE_COMMIT] = "pre-commit",	 [PREPARE_COMMIT_MSG] = "prepare-commit-msg",
	[COMMIT_MSG] = "commit-msg",	 [POST_COMMIT] = "post-commit",
	[POST_REWRITE] = "post-rewrite", [REFERENCE_TRANSACTION] = REF_TRANSACTION_HOOK,
};

static bool has_hook(const struct commit_draft *draft, enum commit_hook which)
{
	return draft->hooks >> which & 1;
}

static bool applies(const struct commit_options *options, enum commit_hook which)
{
	if (which == PRE_COMMIT || which == COMMIT_MSG)
		return !options->skip_verification;
	return which != POST_REWRITE || options->amend;
}

/* Finds the hooks to run. Fails if there is one that can neither be run nor skipped. */
static int find_hooks(struct commit_draft *draft, struct vcs_error *err)
{
	int rc = 0;

	for (enum commit_hook which = 0; !rc && which < COMMIT_HOOK_COUNT; which++) {
		bool exists = false;

		if (applies(draft->options, which))
			rc = hook_exists(&exists, draft->repo, hook_names[which], err);
		if (rc == VCS_EUNSUPPORTED && draft->options->skip_verification)
			rc = 0;
		draft->hooks |= (unsigned)exists << which;
	}
	draft->skips_ref_hook = !has_hook(draft, REFERENCE_TRANSACTION);
	return rc == VCS_EUNSUPPORTED ? error_wrap(err, rc, "cannot commit without --no-verify") :
					rc;
}

static int index_path(struct path *out, const struct commit_draft *draft, struct vcs_error *err)
{
	const char *chosen =
		draft->hook_index.path ? draft->hook_index.path : getenv("GIT_INDEX_FILE");

	return chosen && *chosen ? path_join(out, draft->repo->work_tree, chosen, err) :
				   path_join(out, draft->repo->git_dir, "index", err);
}

static int describe_author(struct string_list *env, const char *line, struct vcs_error *err)
{
	struct identity author;
	int rc;

	if (!identity_parse(&author, span_of_string(line)))
		return 0;
	rc = string_list_adopt(env, string_format("GIT_AUTHOR_NAME=%.*s", SPAN_ARG(author.name)),
			       err);
	if (!rc)
		rc = string_list_adopt(
			env, string_format("GIT_AUTHOR_EMAIL=%.*s", SPAN_ARG(author.email)), err);
	if (!rc && author.zone.size)
		rc = string_list_adopt(env,
				       string_format("GIT_AUTHOR_DATE=@%" PRIu64 " %.*s",
						     author.time, SPAN_ARG(author.zone)),
				       err);
	return rc;
}

static int run_hook(const struct commit_draft *draft, enum commit_hook which, struct hook hook,
		    struct vcs_error *err)
{
	struct string_list env = { 0 };
	struct path index;
	int rc;

	if (!has_hook(draft, which))
		return 0;
	rc = index_path(&index, draft, err);
	if (!rc)
		rc = string_list_adopt(&env, string_format("GIT_INDEX_FILE=%s", index.text), err);
	if (!rc)
		rc = string_list_add(&env, "GIT_EDITOR=:", err);
	if (!rc)
		rc = describe_author(&env, draft->author, err);
	hook.name = hook_names[which];
	for (size_t i = 0; i < env.count; i++)
		hook.env[i] = env.items[i];
	if (!rc)
		rc = hook_run(draft->repo, &hook, err);
	string_list_release(&env);
	return rc;
}

static int create_scratch(struct newfile *file, const struct commit_draft *draft,
			  struct vcs_error *err)
{
	file->skip_sync = true;
	file->sharing = &draft->repo->sharing;
	return newfile_create(file, draft->repo->git_dir, "tmp_commit_", 0666, err);
}

static int show_staged_index(struct commit_draft *draft, struct vcs_error *err)
{
	int rc;

	/* A hook may replace this file, which ends its claim; the index's lock keeps others out. */
	claim_clear_dir(draft->repo->git_dir);
	rc = create_scratch(&draft->hook_index, draft, err);
	if (!rc)
		rc = index_write(&draft->hook_index, &draft->tree.index, err);
	return rc ? rc : newfile_close(&draft->hook_index, err);
}

/* Runs pre-commit, and takes in what it did to the index. */
static int run_pre_commit(struct commit_draft *draft, struct vcs_error *err)
{
	struct path path;
	int rc;

	if (!has_hook(draft, PRE_COMMIT) && !has_hook(draft, PREPARE_COMMIT_MSG) &&
	    !has_hook(draft, COMMIT_MSG))
		return 0;
	rc = draft->options->stage_tracked ? show_staged_index(draft, err) : 0;
	if (!rc)
		rc = run_hook(draft, PRE_COMMIT, (struct hook){ 0 }, err);
	if (!rc)
		rc = index_path(&path, draft, err);
	if (rc)
		return rc;
	index_release(&draft->tree.index);
	rc = index_read(&draft->tree.index, path.text, draft->repo->hash, err);
	return rc == VCS_ENOTFOUND && !draft->hook_index.path ? 0 : rc;
}

static int write_message(const struct commit_draft *draft, const char *path, struct vcs_error *err)
{
	struct newfile file = { 0 };
	int rc = create_scratch(&file, draft, err);

	if (!rc)
		rc = newfile_write(&file, draft->message.data, draft->message.size, err);
	if (!rc)
		rc = newfile_commit(&file, path, err);
	newfile_release(&file);
	return rc;
}

/* Runs prepare-commit-msg and commit-msg, and takes in what they did to the message. */
static int run_message_hooks(struct commit_draft *draft, struct vcs_error *err)
{
	struct path path;
	const struct hook supplied = { .args = { path.text, "message" } };
	const struct hook reused = { .args = { path.text, "commit", "HEAD" } };
	int rc;

	if (!has_hook(draft, PREPARE_COMMIT_MSG) && !has_hook(draft, COMMIT_MSG))
		return 0;
	rc = path_join(&path, draft->repo->git_dir, "COMMIT_EDITMSG", err);
	if (!rc)
		rc = write_message(draft, path.text, err);
	if (!rc)
		rc = run_hook(draft, PREPARE_COMMIT_MSG,
			      draft->options->message ? supplied : reused, err);
	if (!rc)
		rc = run_hook(draft, COMMIT_MSG, (struct hook){ .args = { path.text } }, err);
	return rc ? rc : file_read(&draft->message, path.text, err);
}

/* Runs post-commit and post-rewrite for the commit @id. */
static int run_post_hooks(const struct commit_draft *draft, const struct vcs_oid *id,
			  struct vcs_error *err)
{
	const struct vcs_hash *hash = draft->repo->hash;
	char line[2 * sizeof(struct oid_hex) + 1];
	struct hook rewrite = { .args = { "amend" } };
	int posted = run_hook(draft, POST_COMMIT, (struct hook){ 0 }, err), rewritten;

	snprintf(line, sizeof(line), "%s %s\n", oid_hex(&draft->parentage.head, hash).text,
		 oid_hex(id, hash).text);
	rewrite.input = span_of_string(line);
	rewritten = run_hook(draft, POST_REWRITE, rewrite, posted ? NULL : err);
	return posted ? posted : rewritten;
}

static int refuse_signing(const struct commit_draft *draft, struct vcs_error *err)
{
	bool sign = false;
	int rc = config_get_bool(&sign, draft->repo->config, "commit.gpgSign", err);

	if (!rc && sign && !draft->options->skip_signing)
		rc = error_set(err, VCS_EUNSUPPORTED,
			       "commit.gpgSign is set, but vcs does not sign; %spass --no-gpg-sign",
			       advice_for(draft->repo->hash, "commit with git, or ", ""));
	return rc;
}

static int check_amendable(const struct commit_draft *draft, struct vcs_error *err)
{
	struct span old = draft->parentage.head_fields.encoding;
	const char *named = getenv("GIT_NOTES_REWRITE_REF");
	bool configured = config_find(draft->repo->config, "notes.rewriteRef");
	bool copy_notes = true;
	int rc = config_get_bool(&copy_notes, draft->repo->config, "notes.rewrite.amend", err);

	if (!rc && copy_notes && (named ? *named != '\0' : configured))
		rc = error_set(err, VCS_EUNSUPPORTED,
			       "%s is set, but vcs does not carry notes over; %s",
			       named ? "GIT_NOTES_REWRITE_REF" : "notes.rewriteRef",
			       advice_for(draft->repo->hash, "amend with git", "unset it"));
	if (!rc && (*draft->encoding ? !span_is(old, draft->encoding) : !encoding_is_utf8(old)))
		rc = error_set(
			err, VCS_EUNSUPPORTED,
			"HEAD's encoding differs from i18n.commitEncoding, and vcs does not recode; %s",
			advice_for(
				draft->repo->hash, "amend with git",
				"set that to the encoding in `vcs cat-file -p HEAD`, or UTF-8 if it has none"));
	return rc;
}

static int read_settings(struct commit_draft *draft, struct vcs_error *err)
{
	const struct config *config = draft->repo->config;
	int rc = refuse_signing(draft, err);

	if (!rc)
		rc = cleanup_from_config(&draft->cleanup, config, err);
	if (!rc)
		rc = config_get_string(&draft->encoding, config, "i18n.commitEncoding", err);
	if (!rc && encoding_is_utf8(span_of_string(draft->encoding)))
		draft->encoding = "";
	if (!rc && strchr(draft->encoding, '\n'))
		rc = error_set(err, VCS_EINVALID, "i18n.commitEncoding must be one line");
	return rc ? rc : find_hooks(draft, err);
}

/* Keeps the date, which is what follows the address. */
static int replace_author(struct commit_draft *draft, const char *text, struct vcs_error *err)
{
	const char *date = strrchr(draft->author, '>');
	struct identity who;
	char *line;

	text += strspn(text, " \t");
	if (strchr(text, '\n') || !identity_parse(&who, span_of_string(text)) || !who.name.size ||
	    memchr(who.name.data, '>', who.name.size) ||
	    memchr(who.email.data, '<', who.email.size))
		return error_set(err, VCS_EINVALID, "the author '%s' is not 'Name <email>'", text);
	line = string_format("%.*s <%.*s>%s", SPAN_ARG(who.name), SPAN_ARG(who.email), date + 1);
	free(draft->author);
	draft->author = line;
	return line ? 0 : error_no_memory(err);
}

static int read_people(struct commit_draft *draft, struct vcs_error *err)
{
	const struct commit_options *options = draft->options;
	const struct config *config = draft->repo->config;
	int rc = identity_line(&draft->committer, config, IDENTITY_COMMITTER, true, err);

	if (!rc && options->amend) {
		draft->author = string_from_span(draft->parentage.head_fields.author);
		if (!draft->author)
			rc = error_no_memory(err);
		else if (!strchr(draft->author, '>'))
			rc = error_set(err, VCS_ECORRUPT, "HEAD has no author line to keep");
	} else if (!rc) {
		rc = identity_line(&draft->author, config, IDENTITY_AUTHOR, !options->author, err);
	}
	return !rc && options->author ? replace_author(draft, options->author, err) : rc;
}

static int prepare_index(struct commit_draft *draft, struct vcs_error *err)
{
	struct pathspec everything = { 0 };
	const struct stage_options staging = { &everything, .tracked_only = true,
					       .progress = draft->options->progress };
	int rc = draft->options->stage_tracked ? stage_changes(&draft->tree, &staging, err) :
						 index_check_merged(&draft->tree.index, err);

	return rc ? rc : run_pre_commit(draft, err);
}

static int prepare_message(struct commit_draft *draft, struct vcs_error *err)
{
	const struct span *supplied = draft->options->message;
	int rc;

	buffer_append_span(&draft->message,
			   supplied ? *supplied : draft->parentage.head_fields.message);
	rc = message_clean(&draft->message, (struct cleanup){ .verbatim = draft->cleanup.verbatim },
			   err);
	if (!rc)
		rc = run_message_hooks(draft, err);
	if (!rc)
		rc = message_clean(&draft->message, draft->cleanup, err);
	return rc ? rc : message_check(buffer_span(&draft->message), draft->cleanup, err);
}

/* Merged tags and unknown headers outlive an amendment; signatures would no longer hold. */
static void append_kept_headers(struct buffer *out, struct span old)
{
	struct header header;

	while (cursor_take_header(&header, &old))
		if (!span_is(header.name, "tree") && !span_is(header.name, "parent") &&
		    !span_is(header.name, "author") && !span_is(header.name, "committer") &&
		    !span_is(header.name, "encoding") && !span_starts_with(header.name, "gpgsig"))
			buffer_append_span(out, header.raw);
}

static void format_commit(struct buffer *out, const struct commit_draft *draft,
			  const struct vcs_oid *tree)
{
	const struct parentage *parentage = &draft->parentage;
	const struct vcs_hash *hash = draft->repo->hash;

	buffer_printf(out, "tree %s\n", oid_hex(tree, hash).text);
	for (size_t i = 0; i < parentage->parents.count; i++)
		buffer_printf(out, "parent %s\n", oid_hex(&parentage->parents.ids[i], hash).text);
	buffer_printf(out, "author %s\ncommitter %s\n", draft->author, draft->committer);
	if (*draft->encoding)
		buffer_printf(out, "encoding %s\n", draft->encoding);
	if (draft->options->amend)
		append_kept_headers(out, buffer_span(&parentage->head_body));
	buffer_append_byte(out, '\n');
	buffer_append_span(out, buffer_span(&draft->message));
}

static int compose(struct buffer *body, struct commit_result *result,
		   const struct commit_draft *draft, const struct vcs_oid *tree,
		   struct vcs_error *err)
{
	struct buffer typed = { 0 };
	struct commit_fields fields;
	int rc;

	format_commit(&typed, draft, tree);
	if (*draft->encoding)
		buffer_append_span(body, buffer_span(&typed));
	else
		append_as_utf8(body, buffer_span(&typed));
	result->recoded = body->size != typed.size;
	rc = typed.failed ? error_no_memory(err) : buffer_check(body, err);
	buffer_release(&typed);
	if (!rc)
		rc = commit_parse(&fields, buffer_span(body), draft->repo->hash, err);
	if (!rc)
		message_subject(&result->subject, fields.message);
	return rc ? rc : buffer_check(&result->subject, err);
}

static int store(struct commit_result *result, struct commit_draft *draft,
		 const struct tree_set *trees, struct vcs_error *err)
{
	const struct intake_options options = {
		.pack = trees->absent_count >= RECORD_PACK_THRESHOLD,
		.shelter = &draft->tree.shelter,
	};
	struct intake *intake = NULL;
	struct buffer body = { 0 };
	int rc = compose(&body, result, draft, &trees->root, err);
	const struct object_job job = { VCS_OBJECT_COMMIT, buffer_span(&body), &result->id };

	if (!rc)
		rc = intake_open(&intake, draft->repo, draft->repo->hash, &options, err);
	if (!rc)
		rc = tree_set_store(trees, intake, err);
	if (!rc)
		rc = intake_objects(intake, 0, &job, 1, err);
	if (!rc)
		rc = intake_flush(&result->unpaired, intake, err);
	intake_free(intake);
	buffer_release(&body);
	return rc;
}

static const char *reflog_action(const struct commit_draft *draft)
{
	const char *action = getenv("GIT_REFLOG_ACTION");

	if (action)
		return action;
	if (oid_is_zero(&draft->parentage.head))
		return "commit (initial)";
	if (draft->options->amend)
		return "commit (amend)";
	return draft->parentage.merging ? "commit (merge)" : "commit";
}

static int move_head(const struct commit_draft *draft, const struct vcs_oid *id,
		     struct vcs_error *err)
{
	const struct ref_update update = { draft->parentage.ref, .new_id = *id, .check_old = true,
					   .old_id = draft->parentage.head };
	struct ref_transaction transaction = { &update, 1, .who = draft->committer,
					       .skip_hook = draft->skips_ref_hook };
	struct span message = buffer_span(&draft->message), first_line = message;
	char *note;
	int rc;

	cursor_take_line(&first_line, &message);
	note = string_format("%s: %.*s", reflog_action(draft), SPAN_ARG(first_line));
	transaction.message = note;
	rc = note ? refs_update(draft->repo, &transaction, err) : error_no_memory(err);
	free(note);
	return rc;
}

/* The index goes first: stopped in between, the changes are merely staged. */
static int publish(struct commit_result *result, struct commit_draft *draft,
		   const struct tree_set *trees, struct vcs_error *err)
{
	struct meter last_chance = { draft->options->progress, "Committing", .total = 1 };
	int rc = prepare_message(draft, err);

	newfile_release(&draft->hook_index);
	if (!rc)
		rc = store(result, draft, trees, err);
	if (!rc)
		rc = meter_advance(&last_chance, 0, 1, err);
	if (!rc && draft->options->stage_tracked)
		rc = worktree_save_index(&draft->tree, err);
	if (!rc)
		rc = move_head(draft, &result->id, err);
	if (!rc)
		rc = shelter_restore(&draft->tree.shelter, draft->repo, err);
	if (rc)
		return rc;
	rc = parentage_conclude(draft->repo, &result->aftermath);
	if (!run_post_hooks(draft, &result->id, rc ? NULL : &result->aftermath) && !rc)
		result->aftermath.code = 0;
	result->is_first = oid_is_zero(&draft->parentage.head);
	result->ref = draft->parentage.ref;
	draft->parentage.ref = NULL;
	return 0;
}

/* A run killed just after moving the branch leaves locks, which an empty retry must clear too. */
static void clear_abandoned_locks(const struct commit_draft *draft)
{
	const struct vcs_repo *repo = draft->repo;
	struct path own;

	lock_clear_abandoned_in(repo->git_dir, LOCK_SUFFIX);
	if (repo->refs_dir && !refs_work_tree_dir(&own, repo, repo->git_dir, NULL))
		lock_clear_abandoned(own.text, "HEAD");
	lock_clear_abandoned(refs_common_dir(repo), draft->parentage.ref);
}

static int commit_index(struct commit_result *result, struct commit_draft *draft,
			struct vcs_error *err)
{
	const struct parentage *parentage = &draft->parentage;
	struct tree_set trees = { 0 };
	int rc = tree_set_build(&trees, draft->repo, &draft->tree.index, err);

	clear_abandoned_locks(draft);
	if (!rc && (draft->options->allow_empty || parentage->parents.count > 1 ||
		    !oid_equal(&trees.root, &parentage->base_tree)))
		rc = publish(result, draft, &trees, err);
	tree_set_release(&trees);
	return rc;
}

/* HEAD is read before the index, so that a commit made in between fails the ref's update. */
int commit_create(struct commit_result *out, struct vcs_repo *repo,
		  const struct commit_options *options, struct vcs_error *err)
{
	struct commit_draft draft = { .repo = repo, .options = options, .encoding = "" };
	int rc = repo_check_unquarantined(repo, "commit", err);

	if (!rc)
		rc = repo_check_accepts_objects(repo, err);
	if (!rc)
		rc = parentage_read(&draft.parentage, repo, options->amend, err);
	if (!rc)
		rc = worktree_open(&draft.tree, repo, options->stage_tracked, 0, err);
	if (!rc)
		rc = read_settings(&draft, err);
	if (!rc && options->amend)
		rc = check_amendable(&draft, err);
	if (!rc)
		rc = read_people(&draft, err);
	if (!rc)
		rc = prepare_index(&draft, err);
	if (!rc)
		rc = commit_index(out, &draft, err);
	newfile_release(&draft.hook_index);
	worktree_release(&draft.tree);
	parentage_release(&draft.parentage);
	buffer_release(&draft.message);
	free(draft.author);
	free(draft.committer);
	return rc;
}

void commit_result_release(struct commit_result *result)
{
	free(result->ref);
	buffer_release(&result->subject);
	*result = (struct commit_result){ 0 };
}
