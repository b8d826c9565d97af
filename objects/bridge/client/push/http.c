#include "objects/bridge/client/push/http.h"

#include <stdlib.h>

#include "lib/quote.h"
#include "objects/bridge/client/push/local_git.h"
#include "objects/bridge/wire/url.h"

#define READ_SIZE (64 * KIB)
#define CAPABILITIES "report-status report-status-v2 delete-refs atomic push-options ofs-delta"
/*
 * Each lease becomes an argument of send-pack. Larger pushes are forced, and are still checked by
 * the remote against the old ids that the helper listed.
 */
#define MAX_LEASES 256

static bool is_complete(struct span answer, bool is_list)
{
	if (!answer.size || answer.data[answer.size - 1] != '\n')
		return false;
	return !is_list || answer.size == 1 || answer.data[answer.size - 2] == '\n';
}

/* The answer is one line, or a list that ends with an empty one. VCS_EIO if the helper has died. */
static int ask(struct http_push *http, const char *command, bool is_list, struct vcs_error *err)
{
	struct buffer *answer = &http->answer;
	int rc = wire_write_raw(&http->wire, span_of_string(command), err);

	buffer_clear(answer);
	while (!rc && !is_complete(buffer_span(answer), is_list)) {
		size_t got = 0;

		if (answer->size > WIRE_SERVER_LIMIT)
			return error_set(err, VCS_ELIMIT, "%s listed over %u MiB of refs",
					 http->shown_url, (unsigned)(WIRE_SERVER_LIMIT / MIB));
		if (!buffer_reserve(answer, READ_SIZE))
			return error_no_memory(err);
		rc = wire_read_raw(&got, &http->wire, answer->data + answer->size, READ_SIZE, err);
		answer->size += got;
		if (!rc && !got)
			rc = error_set(err, VCS_EIO, "the push to %s broke off", http->shown_url);
	}
	return rc;
}

static int set_option(struct http_push *http, const char *name, const char *value,
		      struct vcs_error *err)
{
	struct buffer command = { 0 };
	int rc;

	buffer_printf(&command, "option %s ", name);
	quote_path(&command, span_of_string(value), false);
	buffer_append_byte(&command, '\n');
	rc = buffer_check(&command, err);
	if (!rc)
		rc = ask(http, buffer_string(&command), false, err);
	if (!rc && !span_is(buffer_span(&http->answer), "ok\n"))
		rc = error_set(err, VCS_EUNSUPPORTED,
			       "git's HTTP helper refused the option '%s'; use git 2.39 or later",
			       name);
	buffer_release(&command);
	return rc;
}

static int start_helper(struct http_push *http, const struct remote *remote, struct vcs_error *err)
{
	const char *argv[] = {
		"git", string_starts_with(remote->url, "https:") ? "remote-https" : "remote-http",
		*remote->name == '-' ? remote->url : remote->name, remote->url, NULL
	};
	struct string_list *env = &http->skeleton.env;
	int rc =
		remote->from_repository ? string_list_add(env, "GIT_PROTOCOL_FROM_USER=0", err) : 0;

	if (!rc)
		rc = child_start(&http->helper,
				 &(struct process){ argv, .env = string_list_argv(env) }, err);
	if (rc)
		return rc;
	wire_open(&http->wire, http->helper.from, http->helper.to, http->shown_url,
		  WIRE_SERVER_LIMIT);
	rc = set_option(http, "object-format", "true", err);
	if (!rc)
		rc = set_option(http, "progress", remote->shows_progress ? "true" : "false", err);
	if (!rc && !remote->verbosity)
		rc = set_option(http, "verbosity", "0", err);
	if (!rc && remote->ip_version)
		rc = set_option(http, "family", remote->ip_version == 4 ? "ipv4" : "ipv6", err);
	return rc;
}

static int take_ref(struct http_push *http, struct span line, struct vcs_error *err)
{
	struct advert *advert = &http->advert;
	struct span value, name = line;
	struct ref ref = { 0 };
	int rc = 0;

	if (!cursor_take_until(&value, &name, ' '))
		value = span_of_string("");
	if (span_is(value, ":object-format")) {
		rc = string_list_adopt(&advert->capabilities,
				       string_format("object-format=%.*s", SPAN_ARG(name)), err);
		return rc ? rc :
			    capabilities_hash(&advert->hash, &advert->capabilities, &http->wire,
					      err);
	}
	/* No receive-pack lists it. */
	if (span_is(name, "HEAD"))
		return error_set(
			err, VCS_EUNSUPPORTED,
			"%s speaks dumb HTTP, over which vcs cannot push; use ssh, or serve it with git http-backend",
			http->shown_url);
	if (!oid_parse(&ref.id, value, advert->hash))
		return wire_unexpected(&http->wire, (struct packet){ PACKET_DATA, line }, "a ref",
				       err);
	if (!wire_refname_is_valid(name) || oid_is_zero(&ref.id))
		return 0;
	ref.name = string_from_span(name);
	rc = ref.name ? ref_list_add(&advert->refs, &ref, err) : error_no_memory(err);
	free(ref.name);
	return rc;
}

static int list_refs(struct http_push *http, struct vcs_error *err)
{
	int rc = ask(http, "list for-push\n", true, err);
	struct span rest = buffer_span(&http->answer), line;

	/* The helper has said why. */
	if (rc == VCS_EIO)
		return error_set(
			err, rc,
			"cannot push to %s; check that the repository exists and that you have access",
			http->shown_url);
	http->advert.hash = hash_sha1();
	while (!rc && cursor_take_line(&line, &rest) && line.size)
		rc = take_ref(http, line, err);
	return rc ? rc :
		    capabilities_add(&http->advert.capabilities, span_of_string(CAPABILITIES), err);
}

int http_push_open(struct http_push *http, const struct vcs_repo *repo, const struct remote *remote,
		   struct vcs_error *err)
{
	int rc = remote_check_policy(remote, err);

	if (!rc && !(http->shown_url = url_shown(remote->url)))
		rc = error_no_memory(err);
	if (!rc)
		rc = skeleton_create(&http->skeleton, repo, err);
	if (!rc)
		rc = start_helper(http, remote, err);
	if (!rc)
		rc = list_refs(http, err);
	return rc ? rc : skeleton_set_hash(&http->skeleton, http->advert.hash, err);
}

static int set_lease(struct http_push *http, const struct push_command *command,
		     struct vcs_error *err)
{
	char *lease = string_format("%s:%s", command->name,
				    oid_is_zero(&command->old_id) ?
					    "" :
					    oid_hex(&command->old_id, http->advert.hash).text);
	int rc = lease ? set_option(http, "cas", lease, err) : error_no_memory(err);

	free(lease);
	return rc;
}

static int send_commands(struct http_push *http, const struct push_request *request,
			 struct vcs_error *err)
{
	const struct push_commands *commands = &request->commands;
	bool has_leases = commands->count <= MAX_LEASES;
	struct buffer batch = { 0 };
	int rc = request_asks(request, "atomic") ? set_option(http, "atomic", "true", err) : 0;

	for (size_t i = 0; !rc && i < request->options.count; i++)
		rc = set_option(http, "push-option", request->options.items[i], err);
	for (size_t i = 0; !rc && i < commands->count; i++) {
		const struct push_command *command = &commands->items[i];

		buffer_printf(&batch, "push %s%s:%s\n", has_leases ? "" : "+",
			      oid_is_zero(&command->new_id) ?
				      "" :
				      oid_hex(&command->new_id, http->advert.hash).text,
			      command->name);
		rc = has_leases ? set_lease(http, command, err) : 0;
	}
	buffer_append_byte(&batch, '\n');
	if (!rc)
		rc = buffer_check(&batch, err);
	http->was_sent = !rc;
	if (!rc)
		rc = ask(http, buffer_string(&batch), true, err);
	buffer_release(&batch);
	return rc;
}

/* Rewrites "error NAME REASON" as receive-pack would have said it. */
static void put_refusal(struct buffer *out, struct span rest)
{
	struct span name;

	if (!cursor_take_until(&name, &rest, ' ')) {
		buffer_printf(out, "ng %.*s", SPAN_ARG(rest));
		return;
	}
	/* The remote's other refs are listed too. */
	if (span_is(rest, "no match"))
		return;
	buffer_printf(out, "ng %.*s ", SPAN_ARG(name));
	if (span_is(rest, "expecting report"))
		buffer_append_string(out, REASON_UNKNOWN);
	else if (!span_starts_with(rest, "\"") || !unquote_path(out, rest))
		buffer_append_span(out, rest);
}

static int read_report(struct push_report *out, struct http_push *http, struct vcs_error *err)
{
	struct span rest = buffer_span(&http->answer), line;
	struct buffer text = { 0 };
	int rc = 0;

	while (!rc && cursor_take_line(&line, &rest) && line.size) {
		buffer_clear(&text);
		if (cursor_skip_prefix(&line, "error "))
			put_refusal(&text, line);
		else
			buffer_append_span(&text, line);
		line = span_of_string(buffer_string(&text));
		rc = buffer_check(&text, err);
		if (!rc && line.size)
			rc = push_results_take_line(&out->results, &http->wire,
						    (struct packet){ PACKET_DATA, line },
						    http->advert.hash, err);
	}
	buffer_release(&text);
	if (!rc && !out->results.count)
		rc = error_set(err, VCS_EIO, "the push to %s broke off", http->shown_url);
	return rc;
}

int http_push_send(struct push_report *out, struct http_push *http,
		   const struct push_request *request, struct vcs_error *err)
{
	int rc = send_commands(http, request, err);

	return rc ? rc : read_report(out, http, err);
}

void http_push_close(struct http_push *http)
{
	struct span quit = span_of_string("\n");

	if (http->helper.pid)
		pipe_write_some(http->helper.to, &quit);
	/* Its status adds nothing to the report. */
	child_finish(&http->helper);
	skeleton_release(&http->skeleton);
	wire_release(&http->wire);
	buffer_release(&http->answer);
	advert_release(&http->advert);
	free(http->shown_url);
	*http = (struct http_push){ 0 };
}
