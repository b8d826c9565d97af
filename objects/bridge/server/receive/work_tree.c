/* Keeps a work tree at its branch when that is pushed to. */

#include <stdlib.h>

#include "objects/bridge/server/receive/direct.h"
#include "objects/worktree/checkout/checkout.h"
#include "objects/worktree/status/status.h"

/* A linked work tree's git directory names its ".git" file; the main one is opened as it is. */
static int find_entrance(struct path *out, const struct vcs_repo *repo, const char *git_dir,
			 struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct path file;
	int rc;

	if (!strcmp(git_dir, repo->common_dir))
		return path_format(out, err, "%s", git_dir);
	rc = path_join(&file, git_dir, "gitdir", err);
	if (!rc)
		rc = file_read(&text, file.text, err);
	if (!rc && text.size && text.data[text.size - 1] == '\n')
		text.size--;
	if (!rc)
		rc = path_join(out, git_dir, buffer_string(&text), err);
	buffer_release(&text);
	return rc;
}

int work_tree_attach(struct direct *self, struct push_step *step, const char *git_dir,
		     struct vcs_error *err)
{
	struct head head = { 0 };
	struct path entrance;
	int rc = find_entrance(&entrance, self->repo, git_dir, err);

	if (!rc)
		rc = repo_open(&step->work_tree, entrance.text, err);
	if (!rc)
		rc = head_read(&head, step->work_tree, err);
	if (rc == VCS_ENOTFOUND || (!rc && (!step->work_tree->work_tree ||
					    strcmp(step->work_tree->git_dir, git_dir) != 0)))
		step->update->refusal = "denyCurrentBranch = updateInstead needs a worktree";
	else if (!rc && (!head.branch || strcmp(head.branch, step->ref) != 0))
		step->update->refusal = "branch is being rebased";
	free(head.branch);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int check_clean(struct push_step *step, struct vcs_error *err)
{
	const struct status_options options = { .pathspec = &(struct pathspec){ 0 } };
	struct status status = { 0 };
	int rc = status_collect(&status, step->work_tree, &options, err);

	for (size_t i = 0; !rc && !step->update->refusal && i < status.count; i++) {
		const struct status_change *change = &status.changes[i];

		if (change->codes[SIDE_UNSTAGED] != ' ' && !change->submodule)
			step->update->refusal = "Working directory has unstaged changes";
		else if (change->codes[SIDE_STAGED] != ' ')
			step->update->refusal = "Working directory has staged changes";
	}
	status_release(&status);
	return rc;
}

static struct head_move move_of(const struct push_step *step)
{
	return (struct head_move){ { step->ref, step->update->old_id },
				   { step->ref, step->update->new_id },
				   .stays = true };
}

int work_tree_check(struct direct *self, struct push_step *step, struct vcs_error *err)
{
	const struct head_move move = move_of(step);
	struct checkout_report report = { 0 };
	struct odb *stored = step->work_tree->odb;
	int rc = check_clean(step, err);

	if (rc || step->update->refusal)
		return rc;
	/* The new tree is still in quarantine. */
	step->work_tree->odb = self->reception->bridge.view->odb;
	rc = checkout_check_switch(&report, step->work_tree, &move, err);
	step->work_tree->odb = stored;
	if (rc) {
		client_say(self->reception, "error: %s", err->message);
		for (size_t i = 0; i < report.untracked.count; i++)
			client_say(self->reception, "\t%s", report.untracked.items[i]);
		step->update->refusal = "Could not update working tree to new HEAD";
	}
	checkout_report_release(&report);
	return 0;
}

int work_tree_update(const struct push_step *step, struct vcs_error *err)
{
	const struct head_move move = move_of(step);
	struct checkout_report report = { 0 };
	int rc = checkout_switch(&report, step->work_tree, &move, false, err);

	checkout_report_release(&report);
	return rc;
}
