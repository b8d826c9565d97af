#include "objects/bridge/client/fetch/relay.h"

#include <errno.h>
#include <poll.h>

#define CHUNK_SIZE (64 * KIB)

/* A side that is gone has its own story, which git or the remote's program tells. */
static int pass_bytes(bool *open, struct wire *to, struct wire *from, struct vcs_error *err)
{
	uint8_t chunk[CHUNK_SIZE];
	size_t got = 0;
	int rc = wire_read_raw(&got, from, chunk, sizeof(chunk), err);

	*open = !rc && got && !wire_write_raw(to, span_of(chunk, got), NULL);
	return rc;
}

/* In version 0 both sides speak at once. */
static int relay_stream(struct wire *git, struct connection *connection, struct vcs_error *err)
{
	struct pollfd ends[] = { { git->in, POLLIN, 0 }, { connection->wire.in, POLLIN, 0 } };
	bool asking = true, answering = true;
	int rc = 0;

	while (!rc && answering) {
		if (poll(ends, ARRAY_SIZE(ends), -1) < 0) {
			rc = errno == EINTR ? 0 : error_from_errno(err, "cannot wait for git");
		} else if (ends[1].revents) {
			rc = pass_bytes(&answering, git, &connection->wire, err);
		} else if (!(rc = pass_bytes(&asking, &connection->wire, git, err)) && !asking) {
			child_close_input(&connection->child);
			ends[0].fd = -1;
		}
	}
	return rc;
}

/* Passes packets on, up to one of the kind @last, which is left out. */
static int pass_packets(size_t *count, struct wire *to, struct wire *from, enum packet_kind last,
			struct vcs_error *err)
{
	struct packet packet;
	int rc;

	for (*count = 0; !(rc = wire_read(&packet, from, err)) && packet.kind != last; ++*count) {
		if (packet.kind == PACKET_HANGUP)
			return *count || last != PACKET_FLUSH ?
				       wire_unexpected(from, packet, "more", err) :
				       0;
		if (packet.kind == PACKET_DATA)
			wire_put(to, packet.data);
		else
			wire_put_marker(to, packet.kind);
		if ((rc = wire_send(to, err)))
			break;
	}
	return rc;
}

/* git takes the connection for a lasting one, and expects no marker after a response. */
static int relay_requests(struct wire *git, struct wire *remote, struct vcs_error *err)
{
	size_t count;
	int rc;

	/* The pack counts too here, and git is the judge of it all. */
	remote->limit = UINT64_MAX;
	while (!(rc = pass_packets(&count, remote, git, PACKET_FLUSH, err)) && count) {
		wire_put_flush(remote);
		if ((rc = pass_packets(&count, git, remote, PACKET_RESPONSE_END, err)))
			break;
	}
	return rc;
}

int fetch_relay(struct wire *git, struct upstream *upstream, struct vcs_error *err)
{
	struct connection *connection = &upstream->connection;
	int rc;

	connection->advert.is_verbatim = true;
	advert_put(git, &connection->advert);
	rc = wire_send(git, err);
	if (rc)
		return rc;
	upstream->is_spent = true;
	return connection->stateless ? relay_requests(git, &connection->wire, err) :
				       relay_stream(git, connection, err);
}
