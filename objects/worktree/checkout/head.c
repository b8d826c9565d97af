#include "objects/worktree/checkout/head.h"

#include <stdlib.h>

#include "objects/repo/advice.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/refs/store.h"
#include "objects/repo/refs/update.h"
#include "objects/revision/history.h"

#define MOVE_MESSAGE "checkout: moving from "

static int copy_string(char **out, const char *text, struct vcs_error *err)
{
	*out = strdup(text);
	return *out ? 0 : error_no_memory(err);
}

int head_read(struct head *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	int rc = refs_resolve_name(&out->branch, repo, "HEAD", err);

	if (rc)
		return rc;
	if (!strcmp(out->branch, "HEAD")) {
		free(out->branch);
		out->branch = NULL;
	}
	rc = refs_resolve(&out->commit, repo, "HEAD", err);
	if (rc != VCS_ENOTFOUND)
		return rc;
	out->commit = (struct vcs_oid){ { 0 } };
	return 0;
}

const char *head_branch_name(const struct head *head)
{
	bool is_usual = string_starts_with(head->branch, BRANCH_PREFIX);

	return head->branch + (is_usual ? strlen(BRANCH_PREFIX) : 0);
}

static bool find_last_origin(struct span *out, const struct reflog *log)
{
	for (size_t i = log->count; i--;) {
		const char *message = log->entries[i].message;
		struct span rest = span_of_string(message ? message : "");

		if (cursor_skip_prefix(&rest, MOVE_MESSAGE) && cursor_take_until(out, &rest, ' '))
			return true;
	}
	return false;
}

/* The branch or commit that the last switch left. */
static int read_previous(char **out, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct ref_store store = { 0 };
	struct span name;
	bool found = false;
	int rc = ref_store_read_work_tree(&store, repo, repo->git_dir, err);

	for (size_t i = 0; !rc && !found && i < store.logs.count; i++)
		found = !strcmp(store.logs.logs[i].name, "HEAD") &&
			find_last_origin(&name, &store.logs.logs[i]);
	if (found && !(*out = string_from_span(name)))
		rc = error_no_memory(err);
	if (!rc && !found)
		rc = error_set(err, VCS_EINVALID, "the reflog of HEAD records no earlier checkout");
	ref_store_release(&store);
	return rc;
}

static int add_use(struct branches_in_use *out, struct span branch, const char *dir,
		   struct vcs_error *err)
{
	int rc = string_list_add(&out->git_dirs, dir, err);

	return rc ? rc : string_list_adopt(&out->branches, string_from_span(branch), err);
}

/* @dir is the git directory of a work tree. A rebase detaches HEAD, but will move its branch. */
static int add_uses(struct branches_in_use *out, const struct vcs_repo *repo, const char *dir,
		    struct vcs_error *err)
{
	static const char *const rebases[] = { "rebase-merge/head-name", "rebase-apply/head-name" };
	const char *within = dir + strlen(repo->common_dir);
	struct buffer text = { 0 };
	struct ref head = { 0 };
	char *branch = NULL;
	struct path path;
	int rc = path_format(&path, err, "%s/HEAD", *within ? within + 1 : "main-worktree");

	if (!rc)
		rc = refs_read(&head, repo, path.text, err);
	if (!rc && head.target)
		rc = refs_resolve_name(&branch, repo, path.text, err);
	if (!rc && branch)
		rc = add_use(out, span_of_string(branch), dir, err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(rebases); i++) {
		struct span rest, line;

		rc = path_join(&path, dir, rebases[i], err);
		if (rc || !path_is_file(path.text))
			continue;
		rc = file_read(&text, path.text, err);
		rest = buffer_span(&text);
		if (!rc && cursor_take_line(&line, &rest))
			rc = add_use(out, line, dir, err);
	}
	buffer_release(&text);
	ref_release(&head);
	free(branch);
	return rc;
}

int branches_in_use_list(struct branches_in_use *out, const struct vcs_repo *repo,
			 const char *except, struct vcs_error *err)
{
	struct string_list dirs = { 0 };
	bool main_is_bare = repo->bare;
	int rc = config_get_bool(&main_is_bare, repo->config, "core.bare", err);

	if (!rc)
		rc = work_tree_git_dirs(&dirs, repo, err);
	for (size_t i = main_is_bare; !rc && i < dirs.count; i++)
		if (!except || strcmp(dirs.items[i], except) != 0)
			rc = add_uses(out, repo, dirs.items[i], err);
	string_list_release(&dirs);
	return rc;
}

const char *branches_in_use_find(const struct branches_in_use *in_use, const char *branch)
{
	for (size_t i = 0; i < in_use->branches.count; i++)
		if (!strcmp(in_use->branches.items[i], branch))
			return in_use->git_dirs.items[i];
	return NULL;
}

void branches_in_use_release(struct branches_in_use *in_use)
{
	string_list_release(&in_use->branches);
	string_list_release(&in_use->git_dirs);
}

static int check_unused(const struct head *to, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct branches_in_use in_use = { 0 };
	int rc = branches_in_use_list(&in_use, repo, repo->git_dir, err);
	const char *dir = rc ? NULL : branches_in_use_find(&in_use, to->branch);

	if (dir)
		rc = error_set(
			err, VCS_ECONFLICT,
			"'%s' is already checked out in the work tree of %s; work there, or use --detach",
			head_branch_name(to), dir);
	branches_in_use_release(&in_use);
	return rc;
}

/* Left behind, these would make the next commit on another branch conclude the operation. */
static int check_idle(const struct vcs_repo *repo, struct vcs_error *err)
{
	static const struct {
		const char *ref;
		const char *command;
	} operations[] = {
		{ "MERGE_HEAD", "merge" },
		{ "CHERRY_PICK_HEAD", "cherry-pick" },
		{ "REVERT_HEAD", "revert" },
	};
	struct vcs_oid id;
	struct path path;
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(operations); i++) {
		rc = path_join(&path, repo->git_dir, operations[i].ref, err);
		if (!rc &&
		    (path_exists(path.text) || !refs_resolve(&id, repo, operations[i].ref, NULL)))
			rc = error_set(err, VCS_ECONFLICT,
				       "a %s is in progress; finish it, or run %s`git %s --abort`",
				       operations[i].command, advice_before_git(repo->hash),
				       operations[i].command);
	}
	return rc;
}

static int name_new_branch(struct head *to, const struct vcs_repo *repo, const char *name,
			   struct vcs_error *err)
{
	struct vcs_oid id;
	int rc;

	free(to->branch);
	to->branch = string_format(BRANCH_PREFIX "%s", name);
	if (!to->branch)
		return error_no_memory(err);
	if (*name == '-' || !strcmp(name, "HEAD") || !refname_is_valid(span_of_string(to->branch)))
		return error_set(err, VCS_EINVALID, "'%s' is not a valid branch name", name);
	rc = refs_resolve(&id, repo, to->branch, err);
	if (!rc)
		return error_set(err, VCS_EEXISTS, "a branch named '%s' already exists", name);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

/* Here a branch wins over a tag of the same name. */
static int resolve(struct head *to, struct revision_parser *parser, const char *revision,
		   enum vcs_object_type type, struct vcs_error *err)
{
	struct path branch;
	int rc = path_format(&branch, err, BRANCH_PREFIX "%s", revision);

	if (!rc)
		rc = refs_resolve(&to->commit, parser->repo, branch.text, err);
	if (!rc)
		rc = copy_string(&to->branch, branch.text, err);
	else if (rc == VCS_ENOTFOUND)
		rc = revision_parse(&to->commit, parser, revision, err);
	return rc ? rc : revision_peel(&to->commit, parser, type, err);
}

bool head_means_previous(const char *revision)
{
	return !strcmp(revision, "-") || !strcmp(revision, "@{-1}");
}

static int expand(char **out, const struct vcs_repo *repo, const char *typed, struct vcs_error *err)
{
	return head_means_previous(typed) ? read_previous(out, repo, err) :
					    copy_string(out, typed, err);
}

int head_find_tree(struct vcs_oid *out, struct revision_parser *parser, const char *revision,
		   struct vcs_error *err)
{
	struct head found = { 0 };
	char *expanded = NULL;
	int rc = expand(&expanded, parser->repo, revision, err);

	if (!rc)
		rc = resolve(&found, parser, expanded, VCS_OBJECT_TREE, err);
	*out = found.commit;
	free(found.branch);
	free(expanded);
	return rc;
}

static int find_destination(struct head_move *move, struct revision_parser *parser,
			    const struct head_request *request, struct vcs_error *err)
{
	const char *typed = request->revision ? request->revision : "HEAD";
	int rc = expand(&move->revision, parser->repo, typed, err);

	move->creates_branch = request->new_branch;
	move->keeps_files = request->new_branch && !request->revision;
	move->stays = !request->new_branch && !request->detach &&
		      (!strcmp(typed, "HEAD") || !strcmp(typed, "@"));
	if (move->keeps_files)
		move->to.commit = move->from.commit;
	else if (!rc)
		rc = resolve(&move->to, parser, move->revision, VCS_OBJECT_COMMIT, err);
	if (request->detach) {
		free(move->to.branch);
		move->to.branch = NULL;
	}
	if (!rc && request->new_branch)
		rc = name_new_branch(&move->to, parser->repo, request->new_branch, err);
	return rc;
}

int head_move_prepare(struct head_move *out, struct revision_parser *parser,
		      const struct head_request *request, struct vcs_error *err)
{
	int rc = head_read(&out->from, parser->repo, err);

	if (!rc)
		rc = find_destination(out, parser, request, err);
	if (!rc)
		rc = check_idle(parser->repo, err);
	if (!rc && out->to.branch &&
	    (!out->from.branch || strcmp(out->from.branch, out->to.branch) != 0))
		rc = check_unused(&out->to, parser->repo, err);
	return rc;
}

/* Takes @message over. */
static int update_ref(const struct head_move *move, const struct vcs_repo *repo,
		      const struct ref_update *update, char *message, struct vcs_error *err)
{
	const struct ref_transaction transaction = { update, 1, .message = message,
						     .skip_hook = move->skips_hook };
	int rc = message ? refs_update(repo, &transaction, err) : error_no_memory(err);

	free(message);
	return rc;
}

int head_move_create_branch(const struct head_move *move, const struct vcs_repo *repo,
			    struct vcs_error *err)
{
	const struct ref_update update = { move->to.branch, .new_id = move->to.commit,
					   .check_old = true };

	if (!move->creates_branch || oid_is_zero(&move->to.commit))
		return 0;
	return update_ref(move, repo, &update,
			  string_format("branch: Created from %s", move->revision), err);
}

static char *move_message(const struct head_move *move, const struct vcs_hash *hash)
{
	const char *action = getenv("GIT_REFLOG_ACTION");
	struct oid_hex from = oid_hex(&move->from.commit, hash);

	if (action)
		return strdup(action);
	return string_format(MOVE_MESSAGE "%s to %s",
			     move->from.branch ? head_branch_name(&move->from) : from.text,
			     move->to.branch ? head_branch_name(&move->to) : move->revision);
}

int head_move_finish(const struct head_move *move, const struct vcs_repo *repo,
		     struct vcs_error *err)
{
	struct ref_update update = { "HEAD", .new_target = move->to.branch };

	if (move->stays)
		return 0;
	if (!move->to.branch)
		update.new_id = move->to.commit;
	return update_ref(move, repo, &update, move_message(move, repo->hash), err);
}

static int exclude_refs(struct history *history, struct revision_parser *parser,
			struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	int rc = refs_list(&refs, parser->repo, err);

	for (size_t i = 0; !rc && i < refs.count; i++) {
		struct ref *ref = &refs.refs[i];

		if (!ref->target && !revision_peel(&ref->id, parser, VCS_OBJECT_COMMIT, NULL))
			rc = history_add(history, &ref->id, true, err);
	}
	ref_list_release(&refs);
	return rc;
}

int head_move_count_orphans(size_t *out, const struct head_move *move,
			    struct revision_parser *parser, struct vcs_error *err)
{
	struct history *history = NULL;
	struct vcs_oid commit;
	int rc = history_open(&history, parser->repo, err);

	*out = 0;
	if (!rc)
		rc = history_add(history, &move->from.commit, false, err);
	if (!rc)
		rc = history_add(history, &move->to.commit, true, err);
	if (!rc)
		rc = exclude_refs(history, parser, err);
	while (!rc && !(rc = history_next(&commit, history, err)) && !oid_is_zero(&commit))
		++*out;
	history_free(history);
	return rc;
}

void head_move_release(struct head_move *move)
{
	free(move->from.branch);
	free(move->to.branch);
	free(move->revision);
	*move = (struct head_move){ 0 };
}
