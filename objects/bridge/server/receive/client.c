/* What a pushing client is told: messages, keepalives and the report. */

#include <stdlib.h>
#include <time.h>

#include "objects/bridge/server/receive/reception.h"
#include "objects/bridge/wire/sideband.h"

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec;
}

void client_note_contact(struct reception *self)
{
	self->last_contact = now();
}

static void send_on_band(struct reception *self, enum band band, struct span data)
{
	struct band_writer writer = { self->serving->client, band, false };

	if (!self->lost.code)
		self->lost.code = band_write(&writer, data, &self->lost);
	client_note_contact(self);
}

static void send_unsent(struct reception *self)
{
	if (!self->lost.code)
		self->lost.code = wire_send(self->serving->client, &self->lost);
}

void client_keep_alive(struct reception *self)
{
	if (self->has_side_band && self->keepalive_seconds > 0 &&
	    now() - self->last_contact >= self->keepalive_seconds)
		send_on_band(self, BAND_DATA, span_of_string(""));
}

int client_relay(void *context, struct span text, UNUSED struct vcs_error *err)
{
	struct reception *self = context;
	const struct bridge_output *output = &self->serving->output;

	if (self->has_side_band && text.size)
		send_on_band(self, BAND_MESSAGE, text);
	else if (output->relay && text.size)
		output->relay(output->context, text, NULL);
	return 0;
}

void client_say(struct reception *self, const char *format, ...)
{
	const struct bridge_output *output = &self->serving->output;
	struct buffer text = { 0 };
	va_list args;

	va_start(args, format);
	buffer_vprintf(&text, format, args);
	va_end(args);
	if (self->has_side_band) {
		buffer_append_byte(&text, '\n');
		client_relay(self, buffer_span(&text), NULL);
	} else if (output->warn) {
		const char *line = buffer_string(&text);

		output->warn(output->context, string_starts_with(line, "warning: ") ?
						      line + strlen("warning: ") :
						      line);
	}
	buffer_release(&text);
}

const char *client_reason(struct reception *self, const char *text)
{
	char *copy;

	if (string_list_add(&self->texts, text, NULL))
		return "out of memory";
	copy = self->texts.items[self->texts.count - 1];
	for (char *at = copy; (at = strchr(at, '\n'));)
		*at = ' ';
	return copy;
}

/* The hook may have made the object. Without an other id for it, the option is left out. */
static struct vcs_oid outcome_id(struct reception *self, const struct vcs_oid *own)
{
	struct vcs_oid tip = *own, other;

	if (oid_is_zero(own) ||
	    bridge_derive(&self->bridge, &(struct oid_list){ &tip, 1, 1 }, true, NULL) ||
	    !bridge_other_id(&other, &self->bridge, own))
		return (struct vcs_oid){ { 0 } };
	return other;
}

static int add_outcome(struct push_commands *results, struct reception *self,
		       const struct push_update *update, const struct push_command *outcome,
		       struct vcs_error *err)
{
	struct push_command result = { update->asked->name, outcome_id(self, &outcome->old_id),
				       outcome_id(self, &outcome->new_id),
				       .forced = outcome->forced };
	int rc = outcome->actual_name ? bridge_ref_name(&result.actual_name, &self->bridge,
							outcome->actual_name, MAP_OWN, err) :
					0;

	if (!rc)
		rc = push_commands_add(results, &result, err);
	free(result.actual_name);
	return rc;
}

static int add_result(struct push_commands *results, struct reception *self,
		      const struct push_update *update, struct vcs_error *err)
{
	struct push_command result = { .name = update->asked->name };
	int rc = 0;

	if (!update->accepted)
		result.refusal = (char *)(update->refusal ? update->refusal : "failed");
	if (result.refusal || !update->outcomes.count || !client_asked(self, "report-status-v2"))
		return push_commands_add(results, &result, err);
	for (size_t i = 0; !rc && i < update->outcomes.count; i++)
		rc = add_outcome(results, self, update, &update->outcomes.items[i], err);
	return rc;
}

static int list_results(struct push_commands *results, struct reception *self,
			struct vcs_error *err)
{
	const struct push_commands *commands = &self->request.commands;
	int rc = 0;

	for (size_t i = 0; !rc && i < self->count; i++)
		rc = add_result(results, self, &self->updates[i], err);
	for (size_t i = 0; !rc && !self->count && i < commands->count; i++)
		rc = push_commands_add(
			results,
			&(struct push_command){ commands->items[i].name,
						.refusal = (char *)"unpacker error" },
			err);
	return rc;
}

static bool wants_report(const struct reception *self)
{
	return client_asked(self, "report-status") || client_asked(self, "report-status-v2");
}

void client_report(struct reception *self)
{
	struct band_writer writer = { self->serving->client, BAND_DATA, false };
	struct wire inner = { self->serving->client->peer, .write = band_write,
			      .write_context = &writer };
	struct wire *wire = self->has_side_band ? &inner : self->serving->client;
	struct push_report report = { .unpack_failure = (char *)self->unpack_failure };

	if (self->reported || !wants_report(self) || self->lost.code)
		return;
	self->reported = true;
	self->lost.code = list_results(&report.results, self, &self->lost);
	if (!self->lost.code) {
		push_report_put(wire, &report, client_asked(self, "report-status-v2"),
				self->serving->hash);
		self->lost.code = wire_send(wire, &self->lost);
	}
	push_commands_release(&report.results);
	wire_release(&inner);
}

/* Where no report can tell of it. */
static void send_fatal(struct reception *self, const char *reason)
{
	if (self->has_side_band) {
		send_on_band(self, BAND_ERROR, span_of_string(reason));
	} else if (!self->reported) {
		wire_printf(self->serving->client, "ERR %s\n", reason);
		send_unsent(self);
	}
}

void client_finish(struct reception *self, const struct vcs_error *failure)
{
	const char *reason = failure ? client_reason(self, failure->message) : NULL;

	if (reason && (self->outcome_unknown || !wants_report(self))) {
		send_fatal(self, reason);
		return;
	}
	if (reason && self->reported)
		client_say(self, "error: %s", reason);
	else if (reason && !self->count)
		self->unpack_failure = reason;
	else if (reason)
		updates_refuse(self, reason);
	client_report(self);
	if (self->has_side_band)
		wire_put_flush(self->serving->client);
	send_unsent(self);
}
