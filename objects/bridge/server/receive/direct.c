#include "objects/bridge/server/receive/direct.h"

#include <stdlib.h>

#include "objects/gc/gc.h"
#include "objects/gc/repack.h"
#include "objects/repo/refs/update.h"
#include "objects/repo/shallow.h"

/* As in git. */
#define DEFAULT_AUTO_PACK_LIMIT 50

static int list_capabilities(struct string_list *out, const struct config *config,
			     struct vcs_error *err)
{
	static const char always[] =
		"report-status report-status-v2 delete-refs side-band-64k quiet";
	static const struct {
		const char *name;
		const char *key;
		bool by_default;
	} optional[] = {
		{ "atomic", "receive.advertiseAtomic", true },
		{ "ofs-delta", "repack.useDeltaBaseOffset", true },
		{ "push-options", "receive.advertisePushOptions", false },
	};
	int rc = capabilities_add(out, span_of_string(always), err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(optional); i++) {
		bool offered = optional[i].by_default;

		rc = config_get_bool(&offered, config, optional[i].key, err);
		if (!rc && offered)
			rc = string_list_add(out, optional[i].name, err);
	}
	return rc;
}

int direct_list(struct reception *self, struct vcs_error *err)
{
	struct ref_visibility visibility = { 0 };
	struct oid_set shallow = { 0 };
	struct ref_list refs = { 0 };
	int rc = push_hooks_check(self->repo, err);

	if (!rc)
		rc = list_capabilities(&self->own.capabilities, self->repo->config, err);
	if (!rc)
		rc = ref_visibility_load(&visibility, self->repo, "receive", err);
	if (!rc)
		rc = visible_refs_list(&refs, NULL, &visibility, self->repo, err);
	for (size_t i = 0; !rc && i < refs.count; i++)
		if (string_starts_with(refs.refs[i].name, "refs/"))
			rc = ref_list_add(&self->own.refs,
					  &(struct ref){ refs.refs[i].name, .id = refs.refs[i].id },
					  err);
	if (!rc)
		rc = shallow_read(&shallow, self->repo, err);
	for (size_t i = 0; !rc && i < shallow.list.count; i++)
		rc = oid_list_add(&self->own.shallow, &shallow.list.ids[i], err);
	oid_set_release(&shallow);
	ref_list_release(&refs);
	ref_visibility_release(&visibility);
	return rc;
}

int direct_publish(struct direct *self, struct vcs_error *err)
{
	int rc = self->published ? 0 : bridge_publish(&self->reception->bridge, err);

	self->published = !rc;
	return rc;
}

/* Some of the steps, as one transaction. */
struct step_batch {
	struct direct *direct;
	struct push_step **steps;
	size_t count;
};

/* The refs are locked and as expected, so only the disk can fail from here on. */
static int on_prepared(void *context, struct vcs_error *err)
{
	const struct step_batch *batch = context;
	int rc = 0;

	for (size_t i = 0; !rc && i < batch->count; i++) {
		const struct push_step *step = batch->steps[i];

		if (!update_deletes(step->update))
			rc = direct_publish(batch->direct, err);
		if (!rc && step->work_tree)
			rc = work_tree_update(step, err);
	}
	return rc;
}

static int commit_batch(struct step_batch batch, struct vcs_error *err)
{
	struct direct *self = batch.direct;
	struct ref_update *updates = array_new(batch.count, sizeof(*updates));
	const struct ref_transaction transaction = {
		updates,
		batch.count,
		.message = "push",
		.hook_host = &self->host,
		.objects = self->reception->bridge.view->odb,
		.on_prepared = on_prepared,
		.context = &batch,
	};
	int rc;

	if (!updates)
		return error_no_memory(err);
	for (size_t i = 0; i < batch.count; i++) {
		const struct push_step *step = batch.steps[i];

		updates[i] =
			(struct ref_update){ step->ref, .new_id = step->update->new_id,
					     .check_old = true, .old_id = step->update->old_id };
	}
	rc = refs_update(self->repo, &transaction, err);
	for (size_t i = 0; !rc && i < batch.count; i++)
		batch.steps[i]->update->accepted = true;
	free(updates);
	return rc;
}

/* A transaction that the disk failed may have moved some of its refs. */
static bool has_moved(const struct direct *self, const struct push_step *step)
{
	struct vcs_oid now;
	int rc = refs_resolve(&now, self->repo, step->ref, NULL);

	if (update_deletes(step->update))
		return rc == VCS_ENOTFOUND;
	return !rc && oid_equal(&now, &step->update->new_id);
}

/* Together if that works, since each transaction has its own syncs. */
static void commit_each(struct step_batch batch)
{
	struct vcs_error cause;
	int rc = batch.count > 1 ? commit_batch(batch, &cause) : VCS_ECONFLICT;

	for (size_t i = 0; rc && i < batch.count; i++) {
		struct push_update *update = batch.steps[i]->update;

		if (rc == VCS_EIO && has_moved(batch.direct, batch.steps[i]))
			update->accepted = true;
		else if (commit_batch((struct step_batch){ batch.direct, batch.steps + i, 1 },
				      &cause))
			update->refusal = client_reason(batch.direct->reception, cause.message);
	}
}

static void add_steps(struct step_batch *batch, bool deletions)
{
	struct direct *self = batch->direct;

	for (struct push_step *step = self->steps; step < self->steps + self->count; step++)
		if (update_is_pending(step->update) && !step->twin &&
		    update_deletes(step->update) == deletions)
			batch->steps[batch->count++] = step;
}

static int move_refs(struct direct *self, struct vcs_error *err)
{
	struct step_batch batch = {
		self, (struct push_step **)array_new(self->count, sizeof(struct push_step *)), 0
	};
	bool atomic = client_asked(self->reception, "atomic");
	struct vcs_error cause;

	if (!batch.steps)
		return error_no_memory(err);
	/* Deletions go first, to make room for "a/b" where "a" was. */
	add_steps(&batch, true);
	if (!atomic) {
		commit_each(batch);
		batch.count = 0;
	}
	add_steps(&batch, false);
	if (!atomic)
		commit_each(batch);
	else if (commit_batch(batch, &cause))
		updates_refuse(self->reception, client_reason(self->reception, cause.message));
	free((void *)batch.steps);
	return 0;
}

static void settle_twins(struct direct *self)
{
	for (struct push_step *step = self->steps; step < self->steps + self->count; step++) {
		if (!step->twin || !update_is_pending(step->update))
			continue;
		step->update->accepted = step->twin->update->accepted;
		step->update->refusal = step->twin->update->refusal;
	}
}

typedef int step_check(struct direct *self, struct push_step *step, struct vcs_error *err);

static int check_each(struct direct *self, step_check *check, struct vcs_error *err)
{
	bool atomic = client_asked(self->reception, "atomic");
	int rc = 0;

	for (size_t i = 0; !rc && i < self->count; i++) {
		struct push_step *step = &self->steps[i];

		if (!update_is_pending(step->update))
			continue;
		rc = check(self, step, err);
		if (atomic && step->update->refusal)
			break;
	}
	return rc;
}

static int follow_with_work_tree(struct direct *self, struct push_step *step, struct vcs_error *err)
{
	int rc;

	if (!step->work_tree || step->twin)
		return 0;
	rc = push_hooks_checkout(self, step, err);
	return rc || !step->work_tree ? rc : work_tree_check(self, step, err);
}

static int decide(struct direct *self, struct vcs_error *err)
{
	struct reception *reception = self->reception;
	int rc = 0;

	policy_check_hidden(self);
	if (updates_remain(reception))
		rc = push_hooks_pre_receive(self, err);
	if (!rc && updates_remain(reception))
		rc = proc_receive_run(self, err);
	if (!rc && updates_remain(reception))
		rc = policy_check(self, err);
	if (!rc && updates_remain(reception))
		rc = check_each(self, push_hooks_update, err);
	if (!rc && updates_remain(reception))
		rc = check_each(self, follow_with_work_tree, err);
	if (!rc && updates_remain(reception))
		rc = move_refs(self, err);
	settle_twins(self);
	return rc;
}

/* Each push leaves a pack. That of this one is still kept, and so is not counted. */
static int collect_garbage(struct direct *self, struct vcs_error *err)
{
	const struct config *config = self->repo->config;
	const struct gc_options options = { .progress = &self->reception->progress };
	int64_t limit = DEFAULT_AUTO_PACK_LIMIT, loose_limit = 1, own_packs = 0;
	bool after_push = true, at_all = true;
	struct odb_pack *packs = NULL;
	struct gc_report report = { 0 };
	size_t count = 0;
	int rc = config_get_bool(&after_push, config, "receive.autoGc", err);

	if (!rc)
		rc = config_get_bool(&at_all, config, "maintenance.auto", err);
	if (!rc)
		rc = config_get_int(&loose_limit, config, "gc.auto", err);
	if (!rc)
		rc = config_get_int(&limit, config, "gc.autoPackLimit", err);
	if (rc || !after_push || !at_all || loose_limit <= 0 || limit <= 0)
		return rc;
	rc = odb_list_packs(&packs, &count, self->repo->odb, NULL, NULL, err);
	for (size_t i = 0; !rc && i < count; i++)
		own_packs += !packs[i].store && !pack_is_kept(packs[i].pack);
	free(packs);
	if (rc || own_packs < limit || self->repo->precious_objects)
		return rc;
	rc = gc_run(&report, self->repo, &options, err);
	return rc == VCS_ELOCKED ? 0 : rc;
}

static int follow_up(struct direct *self, struct vcs_error *err)
{
	bool any = false;
	int rc;

	for (size_t i = 0; i < self->count; i++)
		any |= self->steps[i].update->accepted;
	if (!any)
		return 0;
	/* If refs were only deleted, there is nothing to keep in quarantine. */
	self->published = true;
	rc = push_hooks_announce(self, err);
	return rc ? rc : collect_garbage(self, err);
}

int direct_push(struct reception *reception, struct vcs_error *err)
{
	struct direct self = { reception, reception->repo,
			       .host = { "exec 2>&1; ", push_hooks_launch, &self } };
	struct vcs_error cause;
	int rc = ref_visibility_load(&self.visibility, self.repo, "receive", err);

	if (!rc && !(self.steps = array_new(reception->count, sizeof(*self.steps))))
		rc = error_no_memory(err);
	for (; !rc && self.count < reception->count; self.count++)
		self.steps[self.count].update = &reception->updates[self.count];
	if (!rc)
		rc = decide(&self, err);
	if (!rc)
		client_report(reception);
	/* The refs have moved, so the push has not failed. */
	if (!rc && follow_up(&self, &cause))
		client_say(reception, "warning: %s", cause.message);
	for (size_t i = 0; i < self.count; i++) {
		free(self.steps[i].ref);
		repo_free(self.steps[i].work_tree);
	}
	free(self.steps);
	ref_visibility_release(&self.visibility);
	return rc;
}
