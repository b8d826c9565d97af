/* The hooks of a push, with git's arguments, input and variables. See githooks(5). */

#include <stdlib.h>

#include "lib/quote.h"
#include "objects/bridge/server/receive/direct.h"
#include "objects/bridge/server/receive/program.h"
#include "objects/repo/refs/update.h"

#define ALLOW_KEY "vcs.receiveHooks"

int push_hooks_check(struct vcs_repo *repo, struct vcs_error *err)
{
	static const char *const events[] = {
		"pre-receive",	    "update",	    "proc-receive", REF_TRANSACTION_HOOK,
		"push-to-checkout", "post-receive", "post-update",
	};
	const struct hook_host host = { 0 };
	bool allowed = false, exists = false;
	int rc = config_get_bool(&allowed, repo->config, ALLOW_KEY, err);

	for (size_t i = 0; !rc && !allowed && i < ARRAY_SIZE(events); i++) {
		rc = hook_exists_for(&exists, repo, events[i], &host, err);
		if (!rc && exists)
			rc = error_set(
				err, VCS_EUNSUPPORTED,
				"%s has a %s hook, and git commands in it would fail on %s objects, perhaps unnoticed; make the hooks use vcs, then run `git config --file %s/config " ALLOW_KEY
				" true`",
				repo->common_dir, events[i], repo->hash->name, repo->common_dir);
	}
	return rc;
}

/* The scratch repository lists its own alternates. */
static int add_quarantine(struct string_list *out, const struct direct *self, struct vcs_error *err)
{
	const struct vcs_repo *view = self->reception->bridge.view;
	const char *dir = odb_store_path(view->odb, 0);
	int rc;

	if (self->published || view == self->repo)
		return 0;
	rc = string_list_adopt(out, string_format("GIT_QUARANTINE_PATH=%s", dir), err);
	return rc ? rc : string_list_adopt(out, string_format("GIT_OBJECT_DIRECTORY=%s", dir), err);
}

static int add_all(struct string_list *out, const struct string_list *more, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && more && i < more->count; i++)
		rc = string_list_add(out, more->items[i], err);
	return rc;
}

int push_hooks_variables(struct string_list *out, const struct direct *self, struct vcs_error *err)
{
	int rc = add_all(out, &self->reception->variables, err);

	if (!rc)
		rc = add_all(out, self->hook_variables, err);
	if (!rc && !capability_value(out, "GIT_DIR"))
		rc = string_list_add(out, "GIT_DIR=.", err);
	return rc ? rc : add_quarantine(out, self, err);
}

int push_hooks_launch(int *status, void *context, const struct process *process,
		      struct vcs_error *err)
{
	const struct direct *self = context;
	struct program program = { .reception = self->reception };
	struct string_list variables = { 0 };
	struct process hosted = *process;
	uint8_t output[4 * KIB];
	size_t got = 1;
	int rc = push_hooks_variables(&variables, self, err);

	hosted.env = string_list_argv(&variables);
	if (!rc)
		rc = program_start(&program, &hosted, err);
	if (!rc)
		rc = program_write(&program, process->input, err);
	child_close_input(&program.child);
	while (!rc && got && !(rc = program_read(&got, &program, output, sizeof(output), err)))
		client_relay(self->reception, span_of(output, got), NULL);
	*status = program_finish(&program);
	string_list_release(&variables);
	return rc;
}

/* @variables may be NULL. VCS_ECONFLICT if it declines. */
static int run(struct direct *self, struct hook hook, const struct string_list *variables,
	       struct vcs_error *err)
{
	int rc;

	hook.host = &self->host;
	self->hook_variables = variables;
	rc = hook_run(self->repo, &hook, err);
	self->hook_variables = NULL;
	return rc;
}

static int run_with_commands(struct direct *self, const char *name, const struct buffer *commands,
			     struct vcs_error *err)
{
	const struct string_list *options = &self->reception->request.options;
	struct string_list variables = { 0 };
	int rc = buffer_check(commands, err);

	if (!rc)
		rc = string_list_adopt(&variables,
				       string_format("GIT_PUSH_OPTION_COUNT=%zu", options->count),
				       err);
	for (size_t i = 0; !rc && i < options->count; i++)
		rc = string_list_adopt(
			&variables, string_format("GIT_PUSH_OPTION_%zu=%s", i, options->items[i]),
			err);
	if (!rc && commands->size)
		rc = run(self, (struct hook){ name, .input = buffer_span(commands) }, &variables,
			 err);
	string_list_release(&variables);
	return rc;
}

/* What @outcome does not say is as in @update. */
static void put_command(struct buffer *out, const struct push_update *update,
			const struct push_command *outcome, const struct vcs_hash *hash)
{
	const struct vcs_oid *old_id = &outcome->old_id, *new_id = &outcome->new_id;

	buffer_printf(out, "%s %s %s\n",
		      oid_hex(oid_is_zero(old_id) ? &update->old_id : old_id, hash).text,
		      oid_hex(oid_is_zero(new_id) ? &update->new_id : new_id, hash).text,
		      outcome->actual_name ? outcome->actual_name : update->name);
}

int push_hooks_pre_receive(struct direct *self, struct vcs_error *err)
{
	struct buffer commands = { 0 };
	int rc;

	for (size_t i = 0; i < self->count; i++)
		if (update_is_pending(self->steps[i].update))
			put_command(&commands, self->steps[i].update, &(struct push_command){ 0 },
				    self->repo->hash);
	rc = run_with_commands(self, "pre-receive", &commands, err);
	buffer_release(&commands);
	if (rc != VCS_ECONFLICT)
		return rc;
	updates_refuse(self->reception, "pre-receive hook declined");
	return 0;
}

static int ask_update_hook(struct direct *self, const struct push_update *update,
			   struct vcs_error *err)
{
	struct oid_hex old_id = oid_hex(&update->old_id, self->repo->hash);
	struct oid_hex new_id = oid_hex(&update->new_id, self->repo->hash);

	return run(self,
		   (struct hook){ "update", .args = { update->name, old_id.text, new_id.text } },
		   NULL, err);
}

int push_hooks_update(struct direct *self, struct push_step *step, struct vcs_error *err)
{
	int rc = ask_update_hook(self, step->update, err);

	if (rc != VCS_ECONFLICT)
		return rc;
	step->update->refusal = "hook declined";
	if (step->twin && !step->twin->update->refusal)
		step->twin->update->refusal = step->update->refusal;
	return 0;
}

int push_hooks_checkout(struct direct *self, struct push_step *step, struct vcs_error *err)
{
	struct oid_hex id = oid_hex(&step->update->new_id, self->repo->hash);
	const struct hook hook = { "push-to-checkout", .args = { id.text } };
	const struct vcs_repo *tree = step->work_tree;
	struct string_list variables = { 0 };
	bool exists = false;
	int rc = hook_exists_for(&exists, self->repo, hook.name, &self->host, err);

	if (rc || !exists)
		return rc;
	rc = string_list_adopt(&variables, string_format("GIT_DIR=%s", tree->git_dir), err);
	if (!rc)
		rc = string_list_adopt(&variables,
				       string_format("GIT_WORK_TREE=%s", tree->work_tree), err);
	/* The index that it writes will name the new objects. */
	if (!rc)
		rc = direct_publish(self, err);
	if (!rc && (rc = run(self, hook, &variables, err)) == VCS_ECONFLICT) {
		step->update->refusal = "push-to-checkout hook declined";
		rc = 0;
	}
	repo_free(step->work_tree);
	step->work_tree = NULL;
	string_list_release(&variables);
	return rc;
}

int push_hooks_announce(struct direct *self, struct vcs_error *err)
{
	struct string_list names = { 0 };
	struct buffer commands = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < self->count; i++) {
		const struct push_update *update = self->steps[i].update;

		if (!update->accepted || (update_deletes(update) && oid_is_zero(&update->old_id)))
			continue;
		if (!update->outcomes.count)
			put_command(&commands, update, &(struct push_command){ 0 },
				    self->repo->hash);
		for (size_t j = 0; j < update->outcomes.count; j++)
			put_command(&commands, update, &update->outcomes.items[j],
				    self->repo->hash);
		rc = string_list_add(&names, update->name, err);
	}
	if (!rc)
		rc = run_with_commands(self, "post-receive", &commands, err);
	if ((!rc || rc == VCS_ECONFLICT) && names.count)
		rc = run(self, (struct hook){ "post-update", .more_args = &names }, NULL, err);
	buffer_release(&commands);
	string_list_release(&names);
	return rc == VCS_ECONFLICT ? 0 : rc;
}
