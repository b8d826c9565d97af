#include "objects/bridge/client/push/push.h"

#include <stdlib.h>

#include "objects/bridge/client/push/local_git.h"
#include "objects/bridge/client/push/relay.h"
#include "objects/bridge/client/push/remote_refs.h"
#include "objects/bridge/export/export.h"
#include "objects/bridge/wire/push.h"
#include "objects/bridge/wire/sideband.h"

struct push {
	struct wire *git;
	const struct advert *theirs;
	const char *peer;
	/* One of these is set. */
	struct channel *channel;
	struct http_push *http;

	struct bridge bridge;
	struct remote_refs refs;
	struct push_request own;   /* as git sent it */
	struct push_request other; /* the same commands, in the same order, for the remote */
	struct oid_list wants;
	struct push_report report;
	size_t signed_count;
	struct vcs_oid first_signed;
};

static bool remote_offers(const struct push *push, const char *capability)
{
	return capability_value(&push->theirs->capabilities, capability) != NULL;
}

/* The remote takes these ids natively. If it seems to have the refs, git does not push them. */
static int claim_aliases(struct ref_list *claimed, struct push *push, struct vcs_error *err)
{
	struct ref_list own = { 0 }, aliases = { 0 };
	int rc = refs_list(&own, push->bridge.repo, NULL) ?
			 0 :
			 bridge_drop_aliases(&own, &aliases, &push->bridge, err);

	for (size_t i = 0; !rc && i < aliases.count; i++) {
		const struct ref alias = { aliases.refs[i].name, .id = aliases.refs[i].id };

		if (!remote_refs_find(&push->refs, alias.name))
			rc = ref_list_add(claimed, &alias, err);
	}
	ref_list_sort(claimed);
	ref_list_release(&aliases);
	ref_list_release(&own);
	return rc;
}

static int read_request(struct push *push, struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	int rc = remote_refs_list(&refs, &push->refs, err);

	if (!rc)
		rc = claim_aliases(&refs, push, err);
	if (!rc)
		rc = local_git_ask(&push->own, push->git, push->bridge.repo, &refs,
				   &push->theirs->capabilities, err);
	ref_list_release(&refs);
	return rc;
}

/* @shown is NULL for a deletion. */
static int add_command(struct push *push, const struct push_command *own,
		       const struct shown_ref *shown, struct vcs_error *err)
{
	const struct remote_ref *present = remote_refs_find(&push->refs, own->name);
	struct push_command command = { .name = own->name };
	int rc = shown ? oid_list_add(&push->wants, &shown->source, err) : 0;

	if (shown) {
		command.name = shown->ref.name;
		command.new_id = shown->ref.id;
	}
	if (present) {
		command.name = present->theirs->name;
		command.old_id = present->theirs->id;
	}
	return rc ? rc : push_commands_add(&push->other.commands, &command, err);
}

static int translate_commands(struct push *push, struct vcs_error *err)
{
	const struct push_commands *own = &push->own.commands;
	struct ref *updates = array_new(own->count, sizeof(*updates));
	struct shown_ref *shown = array_new(own->count, sizeof(*shown));
	size_t count = 0;
	int rc = updates && shown ? 0 : error_no_memory(err);

	for (size_t i = 0; !rc && i < own->count; i++)
		if (!oid_is_zero(&own->items[i].new_id))
			updates[count++] =
				(struct ref){ own->items[i].name, .id = own->items[i].new_id };
	if (!rc)
		rc = bridge_show_refs(shown, &push->bridge, updates, count, false, err);
	for (size_t i = 0, next = 0; !rc && i < own->count; i++)
		rc = add_command(push, &own->items[i],
				 oid_is_zero(&own->items[i].new_id) ? NULL : &shown[next++], err);
	for (size_t i = 0; i < count; i++)
		ref_release(&shown[i].ref);
	free(shown);
	free(updates);
	return rc;
}

static int translate_request(struct push *push, struct vcs_error *err)
{
	const struct push_request *own = &push->own;
	struct push_request *other = &push->other;
	struct vcs_oid id;
	int rc = translate_commands(push, err);

	for (size_t i = 0; !rc && i < own->capabilities.count; i++)
		rc = string_list_add(&other->capabilities, own->capabilities.items[i], err);
	if (!rc && remote_offers(push, "agent"))
		rc = string_list_add(&other->capabilities, AGENT, err);
	for (size_t i = 0; !rc && i < own->options.count; i++)
		rc = string_list_add(&other->options, own->options.items[i], err);
	/* Whatever the wants reach has an id by now. */
	for (size_t i = 0; !rc && i < own->shallow.count; i++)
		if (bridge_other_id(&id, &push->bridge, &own->shallow.ids[i]))
			rc = oid_list_add(&other->shallow, &id, err);
	return rc;
}

static int note_signed(void *context, const struct vcs_oid *id, struct vcs_error *err)
{
	struct push *push = context;

	(void)err;
	if (!push->signed_count++)
		push->first_signed = *id;
	return 0;
}

static struct export_request what_to_export(struct push *push)
{
	return (struct export_request){
		.wants = &push->wants,
		.haves = &push->refs.haves.list,
		.thin = !remote_offers(push, "no-thin"),
		.no_offset_deltas = !remote_offers(push, "ofs-delta"),
		.on_signed = note_signed,
		.context = push,
	};
}

/* The commands leave with the start of the pack, so an early failure sends nothing. */
static int send_request(struct push *push, struct vcs_error *err)
{
	struct wire *remote = &push->channel->connection.wire;
	const struct export_request request = what_to_export(push);
	int rc = 0;

	push_request_put(remote, &push->other, push->bridge.other);
	if (push->wants.count)
		rc = bridge_export(&push->bridge, &request, wire_write_raw, remote, err);
	return rc ? rc : channel_end_request(push->channel, err);
}

/* git shows these as it does any remote's. */
static int pass_message(void *context, struct span text, struct vcs_error *err)
{
	return band_write(&(struct band_writer){ context, BAND_MESSAGE, false }, text, err);
}

static int read_response(struct push *push, struct vcs_error *err)
{
	struct wire *remote = &push->channel->connection.wire;
	struct band_reader band = { remote, pass_message, push->git, .ended = false };
	struct wire inner = { remote->peer, WIRE_SERVER_LIMIT, band_read, .read_context = &band };
	bool has_band = request_asks(&push->own, "side-band-64k");
	struct packet rest = { .kind = PACKET_HANGUP };
	int rc = 0;

	if (request_asks_report(&push->own))
		rc = push_report_read(&push->report, has_band ? &inner : remote, push->bridge.other,
				      err);
	/* The hooks that run after the report still speak. */
	if (!rc && has_band)
		rc = wire_read(&rest, &inner, err);
	if (!rc && rest.kind != PACKET_HANGUP)
		rc = wire_unexpected(&inner, rest, "the end of the report", err);
	wire_release(&inner);
	return rc;
}

static int replace_name(char **name, char *new_name, struct vcs_error *err)
{
	if (!new_name)
		return error_no_memory(err);
	free(*name);
	*name = new_name;
	return 0;
}

/* Reports keep the order of the commands, so the search starts where the last one ended. */
static const char *own_name_of(const struct push *push, size_t *at, const char *name)
{
	const struct push_commands *sent = &push->other.commands;

	for (size_t tried = 0; tried < sent->count; tried++, *at = (*at + 1) % sent->count)
		if (!strcmp(sent->items[*at].name, name))
			return push->own.commands.items[*at].name;
	return NULL;
}

/* A proc-receive hook may say that it changed another ref, or to other values. */
static int translate_options(struct push *push, struct push_command *result, struct vcs_error *err)
{
	const char *name = result->actual_name ? result->actual_name : result->name;
	struct vcs_oid *ids[] = { &result->old_id, &result->new_id };
	char *own_name = NULL;
	int rc = 0;

	if (!wire_refname_is_valid(span_of_string(name)))
		return error_set(err, VCS_ECORRUPT, "%s reported on '%s', which is no ref's name",
				 push->peer, peer_text(span_of_string(name)).text);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(ids); i++) {
		const struct vcs_oid other_id = *ids[i];

		if (!oid_is_zero(&other_id))
			rc = remote_value_translate(ids[i], &push->bridge, name, &other_id, err);
	}
	if (rc || !result->actual_name)
		return rc;
	rc = bridge_ref_name(&own_name, &push->bridge, name, MAP_OTHER, err);
	return rc ? rc : replace_name(&result->actual_name, own_name, err);
}

static int translate_report(struct push *push, bool *any_accepted, struct vcs_error *err)
{
	size_t at = 0;
	int rc = 0;

	*any_accepted = !request_asks_report(&push->own);
	for (size_t i = 0; !rc && i < push->report.results.count; i++) {
		struct push_command *result = &push->report.results.items[i];
		const char *name = own_name_of(push, &at, result->name);

		if (!name)
			return error_set(err, VCS_ECORRUPT,
					 "%s reported on '%s', which was not pushed", push->peer,
					 peer_text(span_of_string(result->name)).text);
		*any_accepted |= !result->refusal;
		rc = result->refusal ? 0 : translate_options(push, result, err);
		if (!rc)
			rc = replace_name(&result->name, strdup(name), err);
	}
	return rc;
}

/* The remote has changed, and git has to learn that whatever happens here. */
static void settle(struct push *push)
{
	struct bridge *bridge = &push->bridge;
	struct vcs_error failure;

	/* The objects are those that re-key notes, by which the remote's tip is known next time. */
	if (bridge_publish(bridge, &failure))
		bridge_warn(bridge, "the push went through, but its ids were not recorded: %s",
			    failure.message);
	if (push->signed_count)
		bridge_warn(
			bridge,
			"%s will show %zu pushed commit%s as unsigned, such as %s: the signature is over the %s form, and verifies only in %s clones",
			push->peer, push->signed_count, push->signed_count == 1 ? "" : "s",
			oid_hex(&push->first_signed, bridge->repo->hash).text,
			bridge->repo->hash->name, bridge->repo->hash->name);
}

static int exchange(struct push *push, struct vcs_error *err)
{
	int rc = send_request(push, err);

	if (!rc || (push->channel->cut_off && request_asks_report(&push->own)))
		rc = read_response(push, err);
	return rc;
}

static int exchange_over_http(struct push *push, struct vcs_error *err)
{
	const struct export_request request = what_to_export(push);
	int rc = skeleton_fill(&push->http->skeleton, &push->bridge, &request, err);

	return rc ? rc : http_push_send(&push->report, push->http, &push->other, err);
}

static bool was_sent(const struct push *push)
{
	return push->http ? push->http->was_sent : !push->channel->awaits_request;
}

static int forward(struct push *push, struct vcs_error *err)
{
	bool any_accepted = false;
	int rc = translate_request(push, err);

	if (!rc)
		rc = push->http ? exchange_over_http(push, err) : exchange(push, err);
	if (!rc)
		rc = translate_report(push, &any_accepted, err);
	if (rc) {
		local_git_refuse(push->git, &push->own,
				 was_sent(push) ? REASON_UNKNOWN : REASON_UNSENT);
		return rc;
	}
	if (any_accepted)
		settle(push);
	return local_git_report(push->git, &push->own, &push->report, push->bridge.repo->hash, err);
}

static int translate_push(struct push *push, struct vcs_repo *repo, const struct remote *remote,
			  struct vcs_error *err)
{
	int rc;

	if (push->theirs->shallow.count)
		return error_set(
			err, VCS_EUNSUPPORTED,
			"%s is shallow, and an id under another hash depends on the whole history; run `git fetch --unshallow` there",
			push->peer);
	rc = bridge_open(&push->bridge, repo, push->theirs->hash, &remote->output, err);
	if (!rc)
		rc = remote_refs_translate(&push->refs, &push->bridge, push->theirs, err);
	if (!rc)
		rc = read_request(push, err);
	if (!rc && push->own.commands.count)
		rc = forward(push, err);
	push_report_release(&push->report);
	free(push->wants.ids);
	push_request_release(&push->other);
	push_request_release(&push->own);
	remote_refs_release(&push->refs);
	bridge_release(&push->bridge);
	return rc;
}

static int serve_over_http(struct wire *git, struct vcs_repo *repo, const struct remote *remote,
			   struct vcs_error *err)
{
	struct http_push http = { 0 };
	int rc = http_push_open(&http, repo, remote, err);
	struct push push = { git, &http.advert, http.shown_url, .http = &http };

	if (!rc)
		rc = push.theirs->hash == repo->hash ? push_relay_http(git, &http, repo, err) :
						       translate_push(&push, repo, remote, err);
	http_push_close(&http);
	return rc;
}

static int serve_over_channel(struct wire *git, struct vcs_repo *repo, const struct remote *remote,
			      struct vcs_error *err)
{
	struct channel channel = { 0 };
	int rc = channel_open(&channel, remote, err);
	struct push push = { git, &channel.connection.advert, channel.connection.shown_url,
			     .channel = &channel };

	if (!rc)
		rc = push.theirs->hash == repo->hash ? push_relay(git, &channel, err) :
						       translate_push(&push, repo, remote, err);
	return channel_close(&channel, rc, err);
}

int helper_serve_push(struct wire *git, struct vcs_repo *repo, const struct remote *remote,
		      struct vcs_error *err)
{
	return remote_is_http(remote) ? serve_over_http(git, repo, remote, err) :
					serve_over_channel(git, repo, remote, err);
}
