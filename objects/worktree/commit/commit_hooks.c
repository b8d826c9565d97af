/* What each of a commit's hooks is given, and what is taken back from it. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/claim.h"
#include "objects/repo/hooks.h"
#include "objects/repo/refs/update.h"
#include "objects/worktree/commit/draft.h"

enum commit_hook {
	PRE_COMMIT,
	PREPARE_COMMIT_MSG,
	COMMIT_MSG,
	POST_COMMIT,
	POST_REWRITE,
	REFERENCE_TRANSACTION,
	COMMIT_HOOK_COUNT,
};

static const char *const names[COMMIT_HOOK_COUNT] = {
	[PRE_COMMIT] = "pre-commit",	 [PREPARE_COMMIT_MSG] = "prepare-commit-msg",
	[COMMIT_MSG] = "commit-msg",	 [POST_COMMIT] = "post-commit",
	[POST_REWRITE] = "post-rewrite", [REFERENCE_TRANSACTION] = REF_TRANSACTION_HOOK,
};

static bool has(const struct draft *draft, enum commit_hook which)
{
	return draft->hooks >> which & 1;
}

static bool applies(const struct commit_options *options, enum commit_hook which)
{
	if (which == PRE_COMMIT || which == COMMIT_MSG)
		return !options->skip_verification;
	return which != POST_REWRITE || options->amend;
}

int draft_find_hooks(struct draft *draft, struct vcs_error *err)
{
	int rc = 0;

	for (enum commit_hook which = 0; !rc && which < COMMIT_HOOK_COUNT; which++) {
		bool exists = false;

		if (applies(draft->options, which))
			rc = hook_exists(&exists, draft->repo, names[which], err);
		if (rc == VCS_EUNSUPPORTED && draft->options->skip_verification)
			rc = 0;
		draft->hooks |= (unsigned)exists << which;
	}
	draft->skips_ref_hook = !has(draft, REFERENCE_TRANSACTION);
	return rc == VCS_EUNSUPPORTED ? error_wrap(err, rc, "cannot commit without --no-verify") :
					rc;
}

static int index_path(struct path *out, const struct draft *draft, struct vcs_error *err)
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

static int run(const struct draft *draft, enum commit_hook which, struct hook hook,
	       struct vcs_error *err)
{
	struct string_list env = { 0 };
	struct path index;
	int rc;

	if (!has(draft, which))
		return 0;
	rc = index_path(&index, draft, err);
	if (!rc)
		rc = string_list_adopt(&env, string_format("GIT_INDEX_FILE=%s", index.text), err);
	if (!rc)
		rc = string_list_add(&env, "GIT_EDITOR=:", err);
	if (!rc)
		rc = describe_author(&env, draft->author, err);
	hook.name = names[which];
	for (size_t i = 0; i < env.count; i++)
		hook.env[i] = env.items[i];
	if (!rc)
		rc = hook_run(draft->repo, &hook, err);
	string_list_release(&env);
	return rc;
}

static int create_scratch(struct newfile *file, const struct draft *draft, struct vcs_error *err)
{
	file->skip_sync = true;
	file->sharing = &draft->repo->sharing;
	return newfile_create(file, draft->repo->git_dir, "tmp_commit_", 0666, err);
}

static int show_staged_index(struct draft *draft, struct vcs_error *err)
{
	int rc;

	/* A hook may replace this file, which ends its claim; the index's lock keeps others out. */
	claim_clear_dir(draft->repo->git_dir);
	rc = create_scratch(&draft->hook_index, draft, err);
	if (!rc)
		rc = index_write(&draft->hook_index, &draft->tree.index, err);
	return rc ? rc : newfile_close(&draft->hook_index, err);
}

int draft_review_index(struct draft *draft, struct vcs_error *err)
{
	struct path path;
	int rc;

	if (!has(draft, PRE_COMMIT) && !has(draft, PREPARE_COMMIT_MSG) && !has(draft, COMMIT_MSG))
		return 0;
	rc = draft->options->stage_tracked ? show_staged_index(draft, err) : 0;
	if (!rc)
		rc = run(draft, PRE_COMMIT, (struct hook){ 0 }, err);
	if (!rc)
		rc = index_path(&path, draft, err);
	if (rc)
		return rc;
	index_release(&draft->tree.index);
	rc = index_read(&draft->tree.index, path.text, draft->repo->hash, err);
	return rc == VCS_ENOTFOUND && !draft->hook_index.path ? 0 : rc;
}

static int write_message(const struct draft *draft, const char *path, struct vcs_error *err)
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

int draft_review_message(struct draft *draft, struct vcs_error *err)
{
	struct path path;
	const struct hook given = { .args = { path.text, "message" } };
	const struct hook reused = { .args = { path.text, "commit", "HEAD" } };
	int rc;

	if (!has(draft, PREPARE_COMMIT_MSG) && !has(draft, COMMIT_MSG))
		return 0;
	rc = path_join(&path, draft->repo->git_dir, "COMMIT_EDITMSG", err);
	if (!rc)
		rc = write_message(draft, path.text, err);
	if (!rc)
		rc = run(draft, PREPARE_COMMIT_MSG, draft->options->message ? given : reused, err);
	if (!rc)
		rc = run(draft, COMMIT_MSG, (struct hook){ .args = { path.text } }, err);
	return rc ? rc : file_read(&draft->message, path.text, err);
}

int draft_announce(const struct draft *draft, const struct vcs_oid *id, struct vcs_error *err)
{
	const struct vcs_hash *hash = draft->repo->hash;
	char line[2 * sizeof(struct oid_hex) + 1];
	struct hook rewrite = { .args = { "amend" } };
	int posted = run(draft, POST_COMMIT, (struct hook){ 0 }, err), rewritten;

	snprintf(line, sizeof(line), "%s %s\n", oid_hex(&draft->parentage.head, hash).text,
		 oid_hex(id, hash).text);
	rewrite.input = span_of_string(line);
	rewritten = run(draft, POST_REWRITE, rewrite, posted ? NULL : err);
	return posted ? posted : rewritten;
}
