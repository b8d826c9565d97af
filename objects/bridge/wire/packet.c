#include "objects/bridge/wire/packet.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "lib/process.h"
#include "lib/text.h"

#define LENGTH_SIZE 4
#define READ_SIZE (128 * KIB)

static int await(const struct wire *wire, int fd, short event, struct vcs_error *err)
{
	struct pollfd end = { fd, event, 0 };
	int ms = (int)MIN_OF(wire->timeout_seconds, INT32_MAX / 1000) * 1000;

	if (ms && !poll(&end, 1, ms))
		return error_set(err, VCS_ELIMIT, "%s did not respond for %u seconds", wire->peer,
				 wire->timeout_seconds);
	return 0;
}

static int read_descriptor(size_t *got, void *context, void *data, size_t size,
			   struct vcs_error *err)
{
	const struct wire *wire = context;
	int rc = await(wire, wire->in, POLLIN, err);
	ssize_t count = 0;

	while (!rc && (count = read(wire->in, data, size)) < 0)
		if (errno != EINTR)
			rc = error_from_errno(err, "cannot read from %s", wire->peer);
	*got = rc ? 0 : (size_t)count;
	return rc;
}

static int write_descriptor(void *context, struct span chunk, struct vcs_error *err)
{
	const struct wire *wire = context;
	int rc = 0;

	while (!rc && chunk.size) {
		rc = await(wire, wire->out, POLLOUT, err);
		if (!rc && (errno = pipe_write_some(wire->out, &chunk)) && errno != EINTR)
			rc = error_from_errno(err, "cannot write to %s", wire->peer);
	}
	return rc;
}

void wire_open(struct wire *wire, int in, int out, const char *peer, uint64_t limit)
{
	*wire = (struct wire){ peer, limit,    read_descriptor, wire, write_descriptor,
			       wire, .in = in, .out = out };
}

void wire_release(struct wire *wire)
{
	buffer_release(&wire->received);
	buffer_release(&wire->line);
	buffer_release(&wire->unsent);
}

struct peer_text peer_text(struct span text)
{
	struct peer_text out = { { 0 } };

	/* git's upload-pack ends its last error with a NUL. */
	if (text.size && (text.data[text.size - 1] == '\n' || !text.data[text.size - 1]))
		text.size--;
	for (size_t i = 0; i < MIN_OF(text.size, sizeof(out.text) - 1); i++)
		out.text[i] =
			(char)(text.data[i] >= ' ' && text.data[i] <= '~' ? text.data[i] : '?');
	return out;
}

static struct span unread(const struct wire *wire)
{
	struct span rest = buffer_span(&wire->received);

	cursor_skip(&rest, wire->taken);
	return rest;
}

/* Stops short of @size unread bytes only at the end of the input. */
static int fill(struct wire *wire, size_t size, struct vcs_error *err)
{
	struct buffer *received = &wire->received;
	size_t got = 1;
	int rc = 0;

	while (!rc && got && unread(wire).size < size) {
		if (wire->taken)
			memmove(received->data, received->data + wire->taken, unread(wire).size);
		received->size -= wire->taken;
		wire->taken = 0;
		if (!buffer_reserve(received, READ_SIZE))
			return error_no_memory(err);
		rc = wire->read(&got, wire->read_context, received->data + received->size,
				READ_SIZE, err);
		received->size += rc ? 0 : got;
	}
	return rc;
}

static int hung_up(const struct wire *wire, struct vcs_error *err)
{
	return error_set(err, VCS_EIO, "%s hung up unexpectedly", wire->peer);
}

static int read_length(size_t *out, struct wire *wire, struct vcs_error *err)
{
	struct span rest = unread(wire), digits;
	uint8_t length[2];

	if (!cursor_take(&digits, &rest, LENGTH_SIZE))
		return hung_up(wire, err);
	*out = hex_decode(length, digits.data, sizeof(length)) ? load_be16(length) : SIZE_MAX;
	if (*out == PACKET_DATA || *out > LENGTH_SIZE + PACKET_MAX_DATA)
		return error_set(err, VCS_ECORRUPT,
				 "%s does not speak git's protocol: it sent '%.40s'", wire->peer,
				 peer_text(unread(wire)).text);
	wire->taken += LENGTH_SIZE;
	wire->spent += MAX_OF(*out, LENGTH_SIZE);
	if (wire->spent > wire->limit)
		return error_set(err, VCS_ELIMIT, "%s sent over %u MiB of protocol messages",
				 wire->peer, (unsigned)(wire->limit / MIB));
	return 0;
}

int wire_read(struct packet *out, struct wire *wire, struct vcs_error *err)
{
	struct span rest;
	size_t length = 0;
	int rc = wire_send(wire, err);

	*out = (struct packet){ .kind = PACKET_HANGUP };
	if (!rc)
		rc = fill(wire, LENGTH_SIZE, err);
	if (rc || !unread(wire).size)
		return rc;
	rc = read_length(&length, wire, err);
	out->kind = (enum packet_kind)MIN_OF(length, PACKET_DATA);
	if (rc || out->kind != PACKET_DATA)
		return rc;
	rc = fill(wire, length - LENGTH_SIZE, err);
	rest = unread(wire);
	if (rc || !cursor_take(&out->data, &rest, length - LENGTH_SIZE))
		return rc ? rc : hung_up(wire, err);
	wire->taken += out->data.size;
	rest = out->data;
	if (cursor_skip_prefix(&rest, "ERR "))
		return error_set(err, VCS_ECONFLICT, "%s: %s", wire->peer, peer_text(rest).text);
	return 0;
}

int wire_read_line(struct packet *out, struct wire *wire, struct vcs_error *err)
{
	int rc = wire_read(out, wire, err);

	if (rc || out->kind == PACKET_HANGUP)
		return rc ? rc : hung_up(wire, err);
	if (out->data.size && out->data.data[out->data.size - 1] == '\n')
		out->data.size--;
	buffer_clear(&wire->line);
	buffer_append_span(&wire->line, out->data);
	out->data.data = (const uint8_t *)buffer_string(&wire->line);
	return buffer_check(&wire->line, err);
}

int wire_read_raw(size_t *got, void *context, void *data, size_t size, struct vcs_error *err)
{
	struct wire *wire = context;
	struct span rest = unread(wire);
	int rc = wire_send(wire, err);

	if (rc || !rest.size)
		return rc ? rc : wire->read(got, wire->read_context, data, size, err);
	*got = MIN_OF(size, rest.size);
	memcpy(data, rest.data, *got);
	wire->taken += *got;
	return 0;
}

int wire_unexpected(const struct wire *wire, struct packet packet, const char *wanted,
		    struct vcs_error *err)
{
	static const char *const markers[] = { "a flush", "a delimiter", "the end of a response" };

	if (packet.kind == PACKET_HANGUP)
		return hung_up(wire, err);
	if (packet.kind != PACKET_DATA)
		return error_set(err, VCS_ECORRUPT, "protocol error: expected %s, but %s sent %s",
				 wanted, wire->peer, markers[packet.kind]);
	return error_set(err, VCS_ECORRUPT, "protocol error: expected %s, but %s sent '%s'", wanted,
			 wire->peer, peer_text(packet.data).text);
}

/* Fills in the length of the packet that begins at @start. */
static void end_packet(struct wire *wire, size_t start)
{
	size_t size = wire->unsent.size - start;
	uint8_t length[2];

	wire->overlong |= size > LENGTH_SIZE + PACKET_MAX_DATA;
	store_be16(length, (uint16_t)size);
	if (!wire->unsent.failed)
		hex_encode((char *)wire->unsent.data + start, length, sizeof(length));
}

void wire_put(struct wire *wire, struct span data)
{
	size_t start = wire->unsent.size;

	wire_put_flush(wire);
	buffer_append_span(&wire->unsent, data);
	end_packet(wire, start);
}

void wire_printf(struct wire *wire, const char *format, ...)
{
	size_t start = wire->unsent.size;
	va_list args;

	wire_put_flush(wire);
	va_start(args, format);
	buffer_vprintf(&wire->unsent, format, args);
	va_end(args);
	end_packet(wire, start);
}

void wire_put_marker(struct wire *wire, enum packet_kind kind)
{
	buffer_append(&wire->unsent, (char[]){ '0', '0', '0', (char)('0' + kind) }, LENGTH_SIZE);
}

int wire_send(struct wire *wire, struct vcs_error *err)
{
	int rc = buffer_check(&wire->unsent, err);

	if (!rc && wire->overlong)
		rc = error_set(err, VCS_ELIMIT, "a line for %s is over %d bytes long", wire->peer,
			       PACKET_MAX_DATA);
	if (!rc && wire->unsent.size)
		rc = wire->write(wire->write_context, buffer_span(&wire->unsent), err);
	buffer_clear(&wire->unsent);
	wire->overlong = false;
	return rc;
}

int wire_write_raw(void *context, struct span chunk, struct vcs_error *err)
{
	struct wire *wire = context;
	int rc = wire_send(wire, err);

	return rc ? rc : wire->write(wire->write_context, chunk, err);
}
