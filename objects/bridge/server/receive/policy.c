/* Which updates git's settings allow. */

#include <stdlib.h>
#include <strings.h>

#include "objects/bridge/server/receive/direct.h"
#include "objects/repo/refs/name.h"
#include "objects/repo/refs/update.h"
#include "objects/revision/history.h"
#include "objects/worktree/checkout/head.h"

enum denial {
	DENY_REFUSE,
	DENY_WARN,
	DENY_IGNORE,
	DENY_UPDATE_INSTEAD,
};

struct policy {
	bool deny_deletes;
	bool deny_non_fast_forwards;
	enum denial current_branch;
	enum denial delete_current;
	char *head; /* the ref that HEAD leads to */
	struct branches_in_use in_use;
};

static int read_denial(enum denial *out, const struct config *config, const char *key,
		       struct vcs_error *err)
{
	static const char *const names[] = { "refuse", "warn", "ignore", "updateInstead" };
	const struct config_entry *entry = config_find(config, key);
	bool refuse = true;
	int rc;

	for (size_t i = 0; entry && entry->value && i < ARRAY_SIZE(names); i++) {
		if (!strcasecmp(entry->value, names[i])) {
			*out = (enum denial)i;
			return 0;
		}
	}
	rc = config_get_bool(&refuse, config, key, err);
	*out = refuse ? DENY_REFUSE : DENY_IGNORE;
	return rc;
}

static int read_policy(struct policy *out, const struct vcs_repo *repo, struct vcs_error *err)
{
	const struct config *config = repo->config;
	int rc = config_get_bool(&out->deny_deletes, config, "receive.denyDeletes", err);

	if (!rc)
		rc = config_get_bool(&out->deny_non_fast_forwards, config,
				     "receive.denyNonFastForwards", err);
	if (!rc)
		rc = read_denial(&out->current_branch, config, "receive.denyCurrentBranch", err);
	if (!rc)
		rc = read_denial(&out->delete_current, config, "receive.denyDeleteCurrent", err);
	if (!rc)
		rc = refs_resolve_name(&out->head, repo, "HEAD", err);
	return rc ? rc : branches_in_use_list(&out->in_use, repo, NULL, err);
}

void policy_check_hidden(struct direct *self)
{
	for (size_t i = 0; i < self->count; i++) {
		struct push_update *update = self->steps[i].update;

		if (update_is_pending(update) && ref_is_hidden(&self->visibility, update->name))
			update->refusal = update_deletes(update) ? "deny deleting a hidden ref" :
								   "deny updating a hidden ref";
	}
}

static int find_ref(struct push_step *step, const struct direct *self, struct vcs_error *err)
{
	char *name = string_format("%s%s", self->visibility.prefix, step->update->name);
	int rc = name ? refs_resolve_name(&step->ref, self->repo, name, err) : error_no_memory(err);

	if (rc == VCS_ENOTFOUND) {
		step->ref = name;
		return 0;
	}
	free(name);
	if (rc == VCS_ENOMEM)
		return rc;
	if (rc)
		step->update->refusal = client_reason(self->reception, err->message);
	return 0;
}

static int compare_refs(const void *a, const void *b)
{
	return strcmp((*(struct push_step *const *)a)->ref, (*(struct push_step *const *)b)->ref);
}

/* A mirror pushes a symbolic ref as well as its target. */
static int find_twins(struct direct *self, struct vcs_error *err)
{
	struct push_step **order =
		(struct push_step **)array_new(self->count, sizeof(struct push_step *));
	size_t count = 0;

	if (!order)
		return error_no_memory(err);
	for (size_t i = 0; i < self->count; i++)
		if (update_is_pending(self->steps[i].update))
			order[count++] = &self->steps[i];
	qsort((void *)order, count, sizeof(struct push_step *), compare_refs);
	for (size_t first = 0, i = 1; i < count; i++) {
		struct push_update *a = order[first]->update, *b = order[i]->update;

		if (compare_refs(&order[first], &order[i]))
			first = i;
		else if (oid_equal(&a->old_id, &b->old_id) && oid_equal(&a->new_id, &b->new_id))
			order[i]->twin = order[first];
		else
			a->refusal = b->refusal = "inconsistent aliased update";
	}
	free((void *)order);
	return 0;
}

/* Under either name, so that a symbolic ref is no way round a rule. */
static bool is_branch(const struct direct *self, const struct push_step *step)
{
	const char *prefix = self->visibility.prefix;

	return string_starts_with(step->update->name, BRANCH_PREFIX) ||
	       string_starts_with(step->ref, BRANCH_PREFIX) ||
	       (string_starts_with(step->ref, prefix) &&
		string_starts_with(step->ref + strlen(prefix), BRANCH_PREFIX));
}

static int check_type(struct direct *self, struct push_step *step, struct odb_reader *reader,
		      struct vcs_error *err)
{
	struct object_info info;
	int rc;

	if (update_deletes(step->update) || !is_branch(self, step))
		return 0;
	rc = odb_read_info(&info, reader, &step->update->new_id, err);
	if (!rc && info.type != VCS_OBJECT_COMMIT)
		step->update->refusal = "a branch must name a commit";
	return rc;
}

static int check_current_branch(struct direct *self, struct push_step *step, const char *git_dir,
				const struct policy *policy, struct vcs_error *err)
{
	if (policy->current_branch == DENY_UPDATE_INSTEAD && !update_deletes(step->update))
		return work_tree_attach(self, step, git_dir, err);
	if (policy->current_branch == DENY_WARN)
		client_say(self->reception, "warning: updating the current branch");
	if (policy->current_branch != DENY_REFUSE)
		return 0;
	client_say(
		self->reception,
		"error: refusing to update checked out branch %s; push to another, or set receive.denyCurrentBranch to updateInstead there",
		step->update->name);
	step->update->refusal = "branch is currently checked out";
	return 0;
}

static void check_deletion(struct direct *self, struct push_step *step, bool is_current,
			   const struct policy *policy)
{
	struct push_update *update = step->update;

	if (oid_is_zero(&update->old_id))
		client_say(self->reception, "warning: deleting a non-existent ref");
	else if (policy->deny_deletes && is_branch(self, step))
		update->refusal = "deletion prohibited";
	else if (is_current && policy->delete_current == DENY_WARN)
		client_say(self->reception, "warning: deleting the current branch");
	else if (is_current && policy->delete_current != DENY_IGNORE)
		update->refusal = "deletion of the current branch prohibited";
}

static int check_step(struct direct *self, struct push_step *step, const struct policy *policy,
		      struct odb_reader *reader, struct vcs_error *err)
{
	const char *git_dir = branches_in_use_find(&policy->in_use, step->ref);
	int rc = check_type(self, step, reader, err);

	if (!rc && git_dir && update_is_pending(step->update))
		rc = check_current_branch(self, step, git_dir, policy, err);
	if (!rc && update_deletes(step->update) && update_is_pending(step->update))
		check_deletion(self, step, git_dir || !strcmp(step->ref, policy->head), policy);
	return rc;
}

static int check_fast_forwards(struct direct *self, struct vcs_error *err)
{
	struct ancestry_question *questions = array_new(self->count, sizeof(*questions));
	size_t count = 0;
	int rc;

	if (!questions)
		return error_no_memory(err);
	for (struct push_step *step = self->steps; step < self->steps + self->count; step++) {
		const struct push_update *update = step->update;

		step->fast_forward = !update_is_pending(update) || update_deletes(update) ||
				     oid_is_zero(&update->old_id) || !is_branch(self, step);
		if (!step->fast_forward)
			questions[count++] =
				(struct ancestry_question){ update->new_id, update->old_id,
							    &step->fast_forward };
	}
	rc = history_find_ancestors(questions, count, self->reception->bridge.view, err);
	for (size_t i = 0; !rc && i < self->count; i++)
		if (!self->steps[i].fast_forward)
			self->steps[i].update->refusal = "non-fast-forward";
	free(questions);
	return rc;
}

/* A rule that holds for one name of a ref holds for the change. */
static void share_refusals(struct direct *self)
{
	for (struct push_step *step = self->steps; step < self->steps + self->count; step++)
		if (step->twin && step->update->refusal && !step->twin->update->refusal)
			step->twin->update->refusal = step->update->refusal;
}

int policy_check(struct direct *self, struct vcs_error *err)
{
	struct odb_reader reader = { .odb = self->reception->bridge.view->odb };
	struct policy policy = { 0 };
	int rc = read_policy(&policy, self->repo, err);

	for (size_t i = 0; !rc && i < self->count; i++)
		if (update_is_pending(self->steps[i].update))
			rc = find_ref(&self->steps[i], self, err);
	if (!rc)
		rc = find_twins(self, err);
	for (size_t i = 0; !rc && i < self->count; i++)
		if (update_is_pending(self->steps[i].update))
			rc = check_step(self, &self->steps[i], &policy, &reader, err);
	if (!rc && policy.deny_non_fast_forwards)
		rc = check_fast_forwards(self, err);
	share_refusals(self);
	odb_reader_release(&reader);
	branches_in_use_release(&policy.in_use);
	free(policy.head);
	return rc;
}
