#include "objects/bridge/wire/push.h"

#include <stdlib.h>

static bool copy_string(char **text)
{
	return !*text || (*text = strdup(*text));
}

int push_commands_add(struct push_commands *list, const struct push_command *command,
		      struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(list->items, list->capacity, list->count + 1, err);
	struct push_command *copy;
	int copied;

	if (rc)
		return rc;
	copy = &list->items[list->count++];
	*copy = *command;
	copied = copy_string(&copy->name) + copy_string(&copy->refusal) +
		 copy_string(&copy->actual_name);
	return copied == 3 ? 0 : error_no_memory(err);
}

bool push_commands_need_pack(const struct push_commands *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (!oid_is_zero(&list->items[i].new_id))
			return true;
	return false;
}

void push_commands_release(struct push_commands *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->items[i].name);
		free(list->items[i].refusal);
		free(list->items[i].actual_name);
	}
	free(list->items);
	*list = (struct push_commands){ 0 };
}

static int take_capabilities(struct push_request *out, struct span words, const struct wire *wire,
			     const struct vcs_hash *hash, struct vcs_error *err)
{
	struct string_list all = { 0 };
	const struct vcs_hash *theirs = NULL;
	int rc = capabilities_add(&all, words, err);

	if (!rc)
		rc = capabilities_hash(&theirs, &all, wire, err);
	if (!rc && theirs != hash)
		rc = error_set(err, VCS_EUNSUPPORTED, "%s uses %s, but this URL serves %s",
			       wire->peer, theirs->name, hash->name);
	for (size_t i = 0; !rc && i < all.count; i++)
		if (!string_starts_with(all.items[i], "object-format="))
			rc = string_list_add(&out->capabilities, all.items[i], err);
	string_list_release(&all);
	return rc;
}

static int take_command(struct push_request *out, const struct wire *wire, struct packet line,
			const struct vcs_hash *hash, struct vcs_error *err)
{
	struct span rest = line.data, words = line.data;
	struct push_command command = { 0 };
	int rc = 0;

	if (cursor_take_until(&rest, &words, '\0') && !out->commands.count)
		rc = take_capabilities(out, words, wire, hash, err);
	if (rc)
		return rc;
	if (span_is(rest, "push-cert"))
		return error_set(
			err, VCS_EUNSUPPORTED,
			"a signed push cannot cross hashes, since it signs ids; push without --signed");
	if (cursor_skip_prefix(&rest, "shallow ") && oid_parse(&command.new_id, rest, hash))
		return oid_list_add(&out->shallow, &command.new_id, err);
	if (!cursor_take_oid(&command.old_id, &rest, hash) || !cursor_skip_prefix(&rest, " ") ||
	    !cursor_take_oid(&command.new_id, &rest, hash) || !cursor_skip_prefix(&rest, " "))
		return wire_unexpected(wire, line, "a command", err);
	command.name = (char *)rest.data;
	return push_commands_add(&out->commands, &command, err);
}

static int read_options(struct string_list *out, struct wire *wire, struct vcs_error *err)
{
	struct packet line;
	int rc = wire_read_line(&line, wire, err);

	while (!rc && line.kind != PACKET_FLUSH) {
		rc = line.kind == PACKET_DATA ?
			     string_list_add(out, (const char *)line.data.data, err) :
			     wire_unexpected(wire, line, "a push option", err);
		if (!rc)
			rc = wire_read_line(&line, wire, err);
	}
	return rc;
}

int push_request_read(struct push_request *out, struct wire *wire, const struct vcs_hash *hash,
		      struct vcs_error *err)
{
	struct packet line;
	int rc = wire_read_line(&line, wire, err);

	while (!rc && line.kind != PACKET_FLUSH) {
		rc = take_command(out, wire, line, hash, err);
		if (!rc)
			rc = wire_read_line(&line, wire, err);
	}
	if (rc || !out->commands.count || !capability_value(&out->capabilities, "push-options"))
		return rc;
	return read_options(&out->options, wire, err);
}

void push_request_put(struct wire *wire, const struct push_request *request,
		      const struct vcs_hash *hash)
{
	struct buffer words = { 0 };

	for (size_t i = 0; i < request->capabilities.count; i++)
		buffer_printf(&words, " %s", request->capabilities.items[i]);
	/* A server that is too old to know this capability passes over it. */
	buffer_printf(&words, " object-format=%s", hash->name);
	for (size_t i = 0; request->commands.count && i < request->shallow.count; i++)
		wire_printf(wire, "shallow %s\n", oid_hex(&request->shallow.ids[i], hash).text);
	for (size_t i = 0; !words.failed && i < request->commands.count; i++) {
		const struct push_command *command = &request->commands.items[i];

		wire_printf(wire, "%s %s %s%c%s", oid_hex(&command->old_id, hash).text,
			    oid_hex(&command->new_id, hash).text, command->name, i ? '\n' : '\0',
			    i ? "" : buffer_string(&words));
	}
	wire_put_flush(wire);
	if (request->commands.count && capability_value(&request->capabilities, "push-options")) {
		for (size_t i = 0; i < request->options.count; i++)
			wire_printf(wire, "%s\n", request->options.items[i]);
		wire_put_flush(wire);
	}
	wire->unsent.failed |= words.failed;
	buffer_release(&words);
}

void push_request_release(struct push_request *request)
{
	push_commands_release(&request->commands);
	string_list_release(&request->capabilities);
	string_list_release(&request->options);
	free(request->shallow.ids);
	*request = (struct push_request){ 0 };
}

bool push_result_take_option(struct push_command *result, struct span text,
			     const struct vcs_hash *hash)
{
	if (cursor_skip_prefix(&text, "old-oid "))
		return oid_parse(&result->old_id, text, hash);
	if (cursor_skip_prefix(&text, "new-oid "))
		return oid_parse(&result->new_id, text, hash);
	if (cursor_skip_prefix(&text, "refname "))
		return !result->actual_name && (result->actual_name = string_from_span(text));
	result->forced |= span_is(text, "forced-update");
	return true;
}

int push_results_take_line(struct push_commands *results, const struct wire *wire,
			   struct packet line, const struct vcs_hash *hash, struct vcs_error *err)
{
	struct span rest = line.data, name;
	struct push_command result = { 0 };
	int rc;

	if (results->count && cursor_skip_prefix(&rest, "option "))
		return push_result_take_option(&results->items[results->count - 1], rest, hash) ?
			       0 :
			       wire_unexpected(wire, line, "an option", err);
	if (cursor_skip_prefix(&rest, "ng "))
		result.refusal = (char *)"failed";
	else if (!cursor_skip_prefix(&rest, "ok "))
		return wire_unexpected(wire, line, "the status of a ref", err);
	if (!cursor_take_until(&name, &rest, ' '))
		name = rest;
	else if (result.refusal)
		result.refusal = (char *)rest.data;
	result.name = string_from_span(name);
	rc = result.name ? push_commands_add(results, &result, err) : error_no_memory(err);
	free(result.name);
	return rc;
}

int push_report_read(struct push_report *out, struct wire *wire, const struct vcs_hash *hash,
		     struct vcs_error *err)
{
	struct packet line;
	int rc = wire_read_line(&line, wire, err);
	struct span status = line.data;

	if (rc || !cursor_skip_prefix(&status, "unpack "))
		return rc ? rc : wire_unexpected(wire, line, "the status of the pack", err);
	if (!span_is(status, "ok") && !(out->unpack_failure = string_from_span(status)))
		return error_no_memory(err);
	while (!rc && !(rc = wire_read_line(&line, wire, err)) && line.kind != PACKET_FLUSH)
		rc = push_results_take_line(&out->results, wire, line, hash, err);
	return rc;
}

static void put_options(struct wire *wire, const struct push_command *result,
			const struct vcs_hash *hash)
{
	if (result->actual_name)
		wire_printf(wire, "option refname %s\n", result->actual_name);
	if (!oid_is_zero(&result->old_id))
		wire_printf(wire, "option old-oid %s\n", oid_hex(&result->old_id, hash).text);
	if (!oid_is_zero(&result->new_id))
		wire_printf(wire, "option new-oid %s\n", oid_hex(&result->new_id, hash).text);
	if (result->forced)
		wire_printf(wire, "option forced-update\n");
}

void push_report_put(struct wire *wire, const struct push_report *report, bool version_2,
		     const struct vcs_hash *hash)
{
	wire_printf(wire, "unpack %s\n", report->unpack_failure ? report->unpack_failure : "ok");
	for (size_t i = 0; i < report->results.count; i++) {
		const struct push_command *result = &report->results.items[i];

		if (result->refusal)
			wire_printf(wire, "ng %s %s\n", result->name, result->refusal);
		else
			wire_printf(wire, "ok %s\n", result->name);
		if (!result->refusal && version_2)
			put_options(wire, result, hash);
	}
	wire_put_flush(wire);
}

void push_report_release(struct push_report *report)
{
	free(report->unpack_failure);
	push_commands_release(&report->results);
	*report = (struct push_report){ 0 };
}
