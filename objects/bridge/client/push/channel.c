#include "objects/bridge/client/push/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

#define READ_SIZE (64 * KIB)
#define BACKLOG_LIMIT (64 * MIB)

static int note_hangup(struct channel *channel, struct vcs_error *err)
{
	channel->cut_off = true;
	return error_set(err, VCS_EIO, "%s hung up during the push", channel->connection.wire.peer);
}

static int keep_backlog(struct channel *channel, struct vcs_error *err)
{
	struct wire *wire = &channel->connection.wire;
	struct buffer *backlog = &wire->received;
	size_t got = 0;
	int rc;

	if (backlog->size > BACKLOG_LIMIT)
		return error_set(err, VCS_ELIMIT, "%s sent over %u MiB before it had read the push",
				 wire->peer, (unsigned)(BACKLOG_LIMIT / MIB));
	if (!buffer_reserve(backlog, READ_SIZE))
		return error_no_memory(err);
	rc = wire->read(&got, wire->read_context, backlog->data + backlog->size, READ_SIZE, err);
	backlog->size += got;
	return rc || got ? rc : note_hangup(channel, err);
}

static int write_request(void *context, struct span data, struct vcs_error *err)
{
	struct channel *channel = context;
	const struct wire *wire = &channel->connection.wire;
	int rc = 0;

	channel->awaits_request = false;
	while (!rc && data.size) {
		struct pollfd ends[] = { { wire->out, POLLOUT, 0 }, { wire->in, POLLIN, 0 } };
		int failure = pipe_write_some(wire->out, &data);

		if (failure == EAGAIN)
			failure = poll(ends, 2, -1) < 0 ? errno : 0;
		if (failure == EPIPE)
			rc = note_hangup(channel, err);
		else if ((errno = failure) && failure != EINTR)
			rc = error_from_errno(err, "cannot write to %s", wire->peer);
		else if (ends[1].revents)
			rc = keep_backlog(channel, err);
	}
	return rc;
}

int channel_open(struct channel *channel, const struct remote *remote, struct vcs_error *err)
{
	struct connection *connection = &channel->connection;
	struct wire *wire = &connection->wire;
	int rc = connection_open(connection, remote, SERVICE_RECEIVE_PACK, err);

	if (rc)
		return rc;
	if (connection->advert.version == 2)
		return error_set(err, VCS_ECORRUPT,
				 "%s answered in protocol version 2, which has no push",
				 wire->peer);
	if (fcntl(wire->out, F_SETFL, O_NONBLOCK))
		return error_from_errno(err, "cannot write to %s", wire->peer);
	wire->write = write_request;
	wire->write_context = channel;
	channel->awaits_request = true;
	return 0;
}

int channel_end_request(struct channel *channel, struct vcs_error *err)
{
	struct connection *connection = &channel->connection;
	int rc = wire_send(&connection->wire, err);

	child_close_input(&connection->child);
	return rc;
}

int channel_close(struct channel *channel, int rc, struct vcs_error *err)
{
	if (channel->awaits_request)
		write_request(channel, span_of_string("0000"), NULL);
	return connection_close(&channel->connection, rc, err);
}
