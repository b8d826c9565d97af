#include "objects/bridge/client/fetch/upstream.h"

#include "objects/bridge/wire/sideband.h"

#define FIRST_ROUND 16
/* In version 0 the answers to a round must fit a pipe, as we read none until it is sent. */
#define LARGEST_ROUND 256
/* Like git, give up after so many haves since the last one in common. */
#define MAX_IN_VAIN 256

static const char *capability(const struct upstream *upstream, const char *name)
{
	return capability_value(&upstream->connection.advert.capabilities, name);
}

/* Whether the version 2 @command lists @feature. */
static bool has_feature(const struct upstream *upstream, const char *command, const char *feature)
{
	const char *words = capability(upstream, command);
	struct span rest = span_of_string(words ? words : ""), word;

	while (cursor_take_until(&word, &rest, ' '))
		if (span_is(word, feature))
			return true;
	return span_is(rest, feature);
}

static unsigned version_of(const struct upstream *upstream)
{
	return upstream->connection.advert.version;
}

int upstream_open(struct upstream *upstream, const struct remote *remote, struct vcs_error *err)
{
	int rc = connection_open(&upstream->connection, remote, SERVICE_UPLOAD_PACK, err);

	upstream->remote = remote;
	upstream->hash = upstream->connection.advert.hash;
	upstream->is_spent = false;
	return rc;
}

int upstream_close(struct upstream *upstream, int rc, struct vcs_error *err)
{
	struct connection *connection = &upstream->connection;

	/* Without this farewell, version 0 complains. The remote may have left already. */
	if (connection->advert.hash && !connection->stateless && !upstream->is_spent) {
		wire_put_flush(&connection->wire);
		upstream->is_spent = !wire_send(&connection->wire, NULL);
	}
	return connection_close(connection, rc, err);
}

static int reconnect_if_spent(struct upstream *upstream, struct vcs_error *err)
{
	const struct vcs_hash *hash = upstream->hash;
	int rc;

	if (!upstream->is_spent)
		return 0;
	rc = upstream_close(upstream, 0, err);
	if (!rc)
		rc = upstream_open(upstream, upstream->remote, err);
	if (!rc && upstream->hash != hash)
		rc = error_set(err, VCS_ECONFLICT, "%s has just changed its hash; try again",
			       upstream->connection.shown_url);
	return rc;
}

static void put_command(struct upstream *upstream, const char *name)
{
	const struct string_list *options = upstream->server_options;
	struct wire *wire = &upstream->connection.wire;

	wire_printf(wire, "command=%s\n", name);
	if (capability(upstream, "agent"))
		wire_printf(wire, AGENT "\n");
	if (capability(upstream, "object-format"))
		wire_printf(wire, "object-format=%s\n", upstream->hash->name);
	for (size_t i = 0; options && i < options->count; i++)
		wire_printf(wire, "server-option=%s\n", options->items[i]);
	wire_put_marker(wire, PACKET_DELIMITER);
}

static int end_response(struct upstream *upstream, struct vcs_error *err)
{
	struct wire *wire = &upstream->connection.wire;
	struct packet packet;
	int rc;

	if (!upstream->connection.stateless)
		return 0;
	rc = wire_read(&packet, wire, err);
	if (rc || packet.kind == PACKET_RESPONSE_END)
		return rc;
	return wire_unexpected(wire, packet, "the end of the response", err);
}

int upstream_list(struct ref_list *out, struct upstream *upstream,
		  const struct string_list *prefixes, struct vcs_error *err)
{
	const struct ref_list *advertised = &upstream->connection.advert.refs;
	struct wire *wire = &upstream->connection.wire;
	int rc = reconnect_if_spent(upstream, err);

	for (size_t i = 0; !rc && i < advertised->count; i++)
		if (prefixes_match(prefixes, advertised->refs[i].name))
			rc = ref_list_add(out, &advertised->refs[i], err);
	if (rc || version_of(upstream) < 2)
		return rc;

	put_command(upstream, "ls-refs");
	wire_printf(wire, "peel\n");
	wire_printf(wire, "symrefs\n");
	if (has_feature(upstream, "ls-refs", "unborn"))
		wire_printf(wire, "unborn\n");
	for (size_t i = 0; i < prefixes->count; i++)
		wire_printf(wire, "ref-prefix %s\n", prefixes->items[i]);
	wire_put_flush(wire);
	rc = ls_refs_read(out, wire, upstream->hash, prefixes, err);
	return rc ? rc : end_response(upstream, err);
}

/* Each of the @ids from number @first on. */
static void put_ids(struct upstream *upstream, const char *verb, const struct oid_list *ids,
		    size_t first)
{
	for (size_t i = first; i < ids->count; i++)
		wire_printf(&upstream->connection.wire, "%s %s\n", verb,
			    oid_hex(&ids->ids[i], upstream->hash).text);
}

/* An argument in version 2; before that a capability, which goes on the line of the first want. */
static void put_option(struct upstream *upstream, struct buffer *first_line, const char *name)
{
	if (version_of(upstream) == 2)
		wire_printf(&upstream->connection.wire, "%s\n", name);
	else if (capability(upstream, name))
		buffer_printf(first_line, " %s", name);
}

static void put_old_capabilities(struct upstream *upstream, struct buffer *line)
{
	put_option(upstream, line,
		   capability(upstream, "multi_ack_detailed") ? "multi_ack_detailed" : "multi_ack");
	put_option(upstream, line,
		   capability(upstream, "side-band-64k") ? "side-band-64k" : "side-band");
	if (capability(upstream, "agent"))
		buffer_append_string(line, " " AGENT);
	if (capability(upstream, "object-format"))
		buffer_printf(line, " object-format=%s", upstream->hash->name);
}

static void put_wants(struct upstream *upstream, const struct download *download)
{
	struct wire *wire = &upstream->connection.wire;
	struct buffer line = { 0 };

	buffer_printf(&line, "want %s", oid_hex(download->wants->ids, upstream->hash).text);
	if (version_of(upstream) == 2)
		put_command(upstream, "fetch");
	else
		put_old_capabilities(upstream, &line);
	put_option(upstream, &line, "ofs-delta");
	if (download->offer)
		put_option(upstream, &line, "thin-pack");
	if (download->include_tags)
		put_option(upstream, &line, "include-tag");
	if (!upstream->remote->shows_progress)
		put_option(upstream, &line, "no-progress");
	wire_printf(wire, "%s\n", buffer_string(&line));
	wire->unsent.failed |= line.failed;
	buffer_release(&line);

	put_ids(upstream, "want", download->wants, 1);
	if (download->shallow)
		put_ids(upstream, "shallow", &download->shallow->list, 0);
	if (version_of(upstream) < 2)
		wire_put_flush(wire);
}

/* Offers the haves from number @first on, or ends the negotiation if there are none. */
static int play_round(struct upstream *upstream, const struct download *download, struct acks *acks,
		      size_t first, struct vcs_error *err)
{
	struct wire *wire = &upstream->connection.wire;
	bool is_last = first == acks->offered.list.count, is_v2 = version_of(upstream) == 2;
	int rc;

	/* In version 2 the server remembers nothing. */
	if (is_v2 || !first)
		put_wants(upstream, download);
	if (is_v2)
		put_ids(upstream, "have", &acks->common.list, 0);
	put_ids(upstream, "have", &acks->offered.list, first);
	if (is_last)
		wire_printf(wire, "done\n");
	if (is_v2 || !is_last)
		wire_put_flush(wire);
	if (is_last)
		return wire_send(wire, err);
	rc = acks_read(acks, wire, version_of(upstream), err);
	return rc || acks->ready ? rc : end_response(upstream, err);
}

static int negotiate(struct upstream *upstream, const struct download *download,
		     struct vcs_error *err)
{
	bool is_v2 = version_of(upstream) == 2;
	bool offers = download->offer && (is_v2 || capability(upstream, "multi_ack_detailed") ||
					  capability(upstream, "multi_ack"));
	struct acks acks = { .hash = upstream->hash };
	size_t count = FIRST_ROUND, in_vain = 0;
	int rc = 0;

	while (!rc && !(is_v2 && acks.ready)) {
		size_t offered = acks.offered.list.count, common = acks.common.list.count;

		if (offers && !acks.ready && (!common || in_vain < MAX_IN_VAIN))
			rc = download->offer(download->context, &acks, count, err);
		if (!rc)
			rc = play_round(upstream, download, &acks, offered, err);
		if (offered == acks.offered.list.count)
			break;
		in_vain = common == acks.common.list.count ? in_vain + count : 0;
		count = is_v2 ? count + MIN_OF(count, 1024) : MIN_OF(2 * count, LARGEST_ROUND);
	}
	acks_release(&acks);
	return rc;
}

static int check_boundaries(const struct upstream *upstream, const struct oid_set *ours,
			    struct vcs_error *err)
{
	const struct connection *connection = &upstream->connection;
	int rc = 0;

	if (ours && ours->list.count && !capability(upstream, "shallow") &&
	    !has_feature(upstream, "fetch", "shallow"))
		return error_set(err, VCS_EUNSUPPORTED, "%s does not serve shallow clones",
				 connection->shown_url);
	for (size_t i = 0; !rc && i < connection->advert.shallow.count; i++)
		rc = boundary_check(&connection->advert.shallow.ids[i], ours, &connection->wire,
				    err);
	return rc;
}

static int receive_pack(struct upstream *upstream, const struct download *download,
			struct vcs_error *err)
{
	const struct bridge_output *output = &upstream->remote->output;
	struct connection *connection = &upstream->connection;
	struct band_reader bands = { &connection->wire, output->relay, .context = output->context };
	struct pack_stream pack = { band_read, &bands, .name = connection->shown_url };
	int rc;

	if (version_of(upstream) < 2 && !capability(upstream, "side-band-64k") &&
	    !capability(upstream, "side-band")) {
		pack.read = wire_read_raw;
		pack.context = &connection->wire;
	}
	/* The server need not wait while we work on the pack. */
	if (!connection->stateless)
		child_close_input(&connection->child);
	rc = download->take_pack(download->context, &pack, err);
	return rc ? rc : end_response(upstream, err);
}

int upstream_download(struct upstream *upstream, const struct download *download,
		      struct vcs_error *err)
{
	int rc = reconnect_if_spent(upstream, err);

	if (!rc)
		rc = check_boundaries(upstream, download->shallow, err);
	if (rc)
		return rc;
	upstream->is_spent = !upstream->connection.stateless;
	rc = negotiate(upstream, download, err);
	if (!rc)
		rc = pack_preamble_read(&upstream->connection.wire, version_of(upstream),
					upstream->hash, download->shallow, err);
	return rc ? rc : receive_pack(upstream, download, err);
}
