/* The proc-receive hook, which carries out some commands in its own way. See githooks(5). */

#include <stdlib.h>

#include "objects/bridge/server/receive/direct.h"

#define KEY "receive.procReceiveRefs"
#define HOOK "proc-receive"
#define PEER "the " HOOK " hook"

enum progress_of_update {
	NOT_GIVEN,
	GIVEN,
	TAKEN,
	FALLS_THROUGH,
};

struct exchange {
	struct direct *direct;
	uint8_t *states; /* for each update */
	struct buffer input;
	struct buffer output;
	struct span unread;
	bool ran;
};

/* "[amd!]:PREFIX", or a prefix for all three kinds of change. */
static bool selects(const char *pattern, const struct push_update *update)
{
	struct span prefix = span_of_string(pattern), flags = span_of_string("amd");
	char kind = (char)(oid_is_zero(&update->old_id) ? 'a' : 'm');
	bool inside;

	cursor_take_until(&flags, &prefix, ':');
	while (prefix.size && prefix.data[prefix.size - 1] == '/')
		prefix.size--;
	inside = !strncmp(update->name, (const char *)prefix.data, prefix.size) &&
		 (!update->name[prefix.size] || update->name[prefix.size] == '/');
	return memchr(flags.data, update_deletes(update) ? 'd' : kind, flags.size) &&
	       inside == !memchr(flags.data, '!', flags.size);
}

static int select_updates(bool *any, struct exchange *self, struct vcs_error *err)
{
	const struct reception *reception = self->direct->reception;
	const struct config_entry *entry = NULL;
	const char *pattern = NULL;
	int rc = 0;

	while (!rc && (entry = config_next(reception->repo->config, KEY, entry))) {
		rc = config_entry_string(&pattern, entry, err);
		for (size_t i = 0; !rc && i < reception->count; i++) {
			if (update_is_pending(&reception->updates[i]) &&
			    selects(pattern, &reception->updates[i])) {
				self->states[i] = GIVEN;
				*any = true;
			}
		}
	}
	return rc;
}

/*
 * Our side does not depend on the hook's, so it is written in one piece. The push options come
 * last, and a hook that does not ask for them never reads that far.
 */
static int write_input(struct exchange *self, struct vcs_error *err)
{
	const struct reception *reception = self->direct->reception;
	const struct vcs_hash *hash = reception->repo->hash;
	bool atomic = client_asked(reception, "atomic");
	bool options = client_asked(reception, "push-options");
	struct wire wire = { .peer = PEER };

	wire_printf(&wire, "version=1%c%s%s%s\n", '\0', atomic ? "atomic" : "",
		    atomic && options ? " " : "", options ? "push-options" : "");
	wire_put_flush(&wire);
	for (size_t i = 0; i < reception->count; i++) {
		const struct push_update *update = &reception->updates[i];

		if (self->states[i] == GIVEN)
			wire_printf(&wire, "%s %s %s", oid_hex(&update->old_id, hash).text,
				    oid_hex(&update->new_id, hash).text, update->name);
	}
	wire_put_flush(&wire);
	for (size_t i = 0; i < reception->request.options.count; i++)
		wire_printf(&wire, "%s", reception->request.options.items[i]);
	wire_put_flush(&wire);
	self->input = wire.unsent;
	if (wire.overlong)
		return error_set(err, VCS_ELIMIT, "a ref's name is too long for " PEER);
	return buffer_check(&self->input, err);
}

static int launch(int *status, void *context, const struct process *process, struct vcs_error *err)
{
	struct exchange *self = context;
	struct string_list variables = { 0 };
	struct buffer messages = { 0 };
	struct process hosted = *process;
	int rc = push_hooks_variables(&variables, self->direct, err);

	hosted.env = string_list_argv(&variables);
	hosted.output = &self->output;
	hosted.errors = &messages;
	if (!rc)
		rc = process_run(status, &hosted, err);
	client_relay(self->direct->reception, buffer_span(&messages), NULL);
	buffer_release(&messages);
	string_list_release(&variables);
	return rc;
}

static int read_output(size_t *got, void *context, void *data, size_t size,
		       UNUSED struct vcs_error *err)
{
	struct span *unread = context;

	*got = MIN_OF(size, unread->size);
	if (*got)
		memcpy(data, unread->data, *got);
	cursor_skip(unread, *got);
	return 0;
}

static int read_version(struct wire *wire, struct vcs_error *err)
{
	struct packet line;
	int rc;

	while (!(rc = wire_read_line(&line, wire, err)) && line.kind == PACKET_DATA) {
		const char *text = (const char *)line.data.data;

		if (string_starts_with(text, "version=") && strcmp(text, "version=1") != 0 &&
		    strcmp(text, "version=0") != 0)
			return wire_unexpected(wire, line, "version 1", err);
	}
	return rc;
}

/* *@last is the update that an option would be about. False if the line makes no sense. */
static bool take_option(struct exchange *self, struct push_update *last, struct span text)
{
	struct reception *reception = self->direct->reception;

	if (!last || last->refusal || !last->outcomes.count)
		return false;
	if (span_is(text, "fall-through"))
		self->states[last - reception->updates] = FALLS_THROUGH;
	return push_result_take_option(&last->outcomes.items[last->outcomes.count - 1], text,
				       reception->repo->hash);
}

static int take_line(struct push_update **last, struct exchange *self, const struct wire *wire,
		     struct packet line, struct vcs_error *err)
{
	struct reception *reception = self->direct->reception;
	struct span rest = line.data, name;
	bool refused = cursor_skip_prefix(&rest, "ng "), has_reason;
	char *copy;

	if (!refused && cursor_skip_prefix(&rest, "option "))
		return take_option(self, *last, rest) ?
			       0 :
			       wire_unexpected(wire, line, "a status", err);
	if (!refused && !cursor_skip_prefix(&rest, "ok "))
		return wire_unexpected(wire, line, "a status", err);
	has_reason = cursor_take_until(&name, &rest, ' ');
	copy = string_from_span(has_reason ? name : rest);
	if (!copy)
		return error_no_memory(err);
	*last = updates_find(reception, copy);
	free(copy);
	if (!*last || self->states[*last - reception->updates] == NOT_GIVEN)
		return wire_unexpected(wire, line, "the status of a ref that it was given", err);
	self->states[*last - reception->updates] = TAKEN;
	if (!refused)
		return push_commands_add(&(*last)->outcomes, &(struct push_command){ 0 }, err);
	(*last)->refusal =
		client_reason(reception, has_reason ? (const char *)rest.data : "failed");
	return 0;
}

static int read_results(struct exchange *self, struct vcs_error *err)
{
	struct span unread = buffer_span(&self->output);
	struct wire wire = { PEER, UINT64_MAX, read_output, .read_context = &unread };
	struct push_update *last = NULL;
	struct packet line;
	int rc = read_version(&wire, err);

	while (!rc && !(rc = wire_read_line(&line, &wire, err)) && line.kind == PACKET_DATA)
		rc = take_line(&last, self, &wire, line, err);
	wire_release(&wire);
	return rc;
}

/* What the hook has reported as done is done, however it ended. */
static int consult(struct exchange *self, struct vcs_error *err)
{
	const struct hook_host host = { "", launch, self };
	struct hook hook = { HOOK, .host = &host };
	bool exists = false;
	int rc = hook_exists_for(&exists, self->direct->repo, HOOK, &host, err);

	if (!rc && !exists)
		rc = error_set(err, VCS_ENOTFOUND, KEY " is set, but there is no " HOOK " hook");
	if (!rc)
		rc = write_input(self, err);
	/* It is going to point refs at them. */
	if (!rc)
		rc = direct_publish(self->direct, err);
	hook.input = buffer_span(&self->input);
	if (!rc)
		rc = hook_run(self->direct->repo, &hook, err);
	return rc && rc != VCS_ECONFLICT ? rc : read_results(self, err);
}

int proc_receive_run(struct direct *direct, struct vcs_error *err)
{
	struct reception *reception = direct->reception;
	struct exchange self = { direct, .states = array_new(reception->count, 1) };
	struct vcs_error cause;
	bool any = false;
	int rc = self.states ? select_updates(&any, &self, err) : error_no_memory(err);

	if (!rc && any && consult(&self, &cause))
		client_say(reception, "error: %s", cause.message);
	for (size_t i = 0; !rc && i < reception->count; i++) {
		struct push_update *update = &reception->updates[i];

		if (self.states[i] == GIVEN)
			update->refusal = "fail to run proc-receive hook";
		else if (self.states[i] == TAKEN)
			update->accepted = !update->refusal;
	}
	free(self.states);
	buffer_release(&self.input);
	buffer_release(&self.output);
	return rc;
}
