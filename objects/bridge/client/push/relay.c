#include "objects/bridge/client/push/relay.h"

#include "objects/bridge/client/push/local_git.h"

/* What follows the commands. */
struct outline {
	bool has_commands;
	bool has_options;
	bool has_pack;
};

static int advertise(struct wire *git, const struct advert *theirs, struct vcs_error *err)
{
	struct advert advert = *theirs;
	int rc = 0;

	advert.capabilities = (struct string_list){ 0 };
	for (size_t i = 0; !rc && i < theirs->capabilities.count; i++) {
		const char *item = theirs->capabilities.items[i];

		if (!string_starts_with(item, "object-format=") &&
		    !string_starts_with(item, "symref="))
			rc = string_list_add(&advert.capabilities, item, err);
	}
	if (!rc)
		advert_put(git, &advert);
	string_list_release(&advert.capabilities);
	return rc;
}

/* A command looks the same inside a push certificate. */
static int study_line(struct outline *outline, struct span line, const struct vcs_hash *hash,
		      struct vcs_error *err)
{
	struct string_list capabilities = { 0 };
	struct span words = line;
	struct vcs_oid id;
	int rc = cursor_take_until(&line, &words, '\0') ?
			 capabilities_add(&capabilities, words, err) :
			 0;

	outline->has_options |= capability_value(&capabilities, "push-options") != NULL;
	if (cursor_take_oid(&id, &line, hash) && cursor_skip_prefix(&line, " ") &&
	    cursor_take_oid(&id, &line, hash)) {
		outline->has_commands = true;
		outline->has_pack |= !oid_is_zero(&id);
	}
	string_list_release(&capabilities);
	return rc;
}

/* Gathers packets up to a flush. A git that gives up has said why. @outline may be NULL. */
static int copy_section(struct outline *outline, struct connection *connection, struct wire *git,
			struct vcs_error *err)
{
	struct packet packet;
	int rc;

	while (!(rc = wire_read(&packet, git, err)) && packet.kind == PACKET_DATA) {
		wire_put(&connection->wire, packet.data);
		if (outline &&
		    (rc = study_line(outline, packet.data, connection->advert.hash, err)))
			return rc;
	}
	wire_put_flush(&connection->wire);
	if (rc || packet.kind == PACKET_FLUSH || (outline && !outline->has_commands))
		return rc;
	return wire_unexpected(git, packet, "a flush", err);
}

/* After a hangup git must still finish its pack, or it would not listen to the reason. */
static int write_pack(void *context, struct span chunk, struct vcs_error *err)
{
	struct channel *channel = context;
	int rc = channel->cut_off ? 0 : wire_write_raw(&channel->connection.wire, chunk, err);

	return channel->cut_off ? 0 : rc;
}

static int copy_response(struct wire *git, struct wire *remote, struct vcs_error *err)
{
	struct packet packet;
	int rc;

	while (!(rc = wire_read(&packet, remote, err)) && packet.kind != PACKET_HANGUP) {
		if (packet.kind == PACKET_DATA)
			wire_put(git, packet.data);
		else
			wire_put_marker(git, packet.kind);
		if ((rc = wire_send(git, err)) || packet.kind == PACKET_FLUSH)
			break;
	}
	return rc;
}

int push_relay(struct wire *git, struct channel *channel, struct vcs_error *err)
{
	struct connection *connection = &channel->connection;
	struct outline outline = { 0 };
	int rc = advertise(git, &connection->advert, err);

	if (!rc)
		rc = copy_section(&outline, connection, git, err);
	if (rc || !outline.has_commands)
		return rc;
	if (outline.has_options)
		rc = copy_section(NULL, connection, git, err);
	if (!rc && outline.has_pack)
		rc = local_git_pass_pack(git, connection->advert.hash, write_pack, channel, err);
	if (!rc && !channel->cut_off)
		rc = channel_end_request(channel, err);
	return rc && !channel->cut_off ? rc : copy_response(git, &connection->wire, err);
}

int push_relay_http(struct wire *git, struct http_push *http, const struct vcs_repo *repo,
		    struct vcs_error *err)
{
	const struct advert *theirs = &http->advert;
	struct push_request request = { 0 };
	struct push_report report = { 0 };
	int rc = local_git_ask(&request, git, repo, &theirs->refs, &theirs->capabilities, err);

	if (!rc && request.commands.count) {
		rc = skeleton_borrow(&http->skeleton, repo, err);
		if (!rc)
			rc = http_push_send(&report, http, &request, err);
		if (!rc)
			rc = local_git_report(git, &request, &report, repo->hash, err);
		else
			local_git_refuse(git, &request,
					 http->was_sent ? REASON_UNKNOWN : REASON_UNSENT);
	}
	push_report_release(&report);
	push_request_release(&request);
	return rc;
}
