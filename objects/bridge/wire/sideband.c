#include "objects/bridge/wire/sideband.h"

#define SMALL_PACKET_DATA 996

static int read_packet(struct band_reader *reader, struct vcs_error *err)
{
	struct wire *wire = reader->wire;
	struct packet packet;
	uint8_t band = 0;
	int rc = wire_read(&packet, wire, err);
	struct span text = packet.data;

	reader->ended = packet.kind == PACKET_FLUSH;
	if (rc || reader->ended)
		return rc;
	cursor_take_byte(&band, &text);
	switch (band) {
	case BAND_DATA:
		reader->rest = text;
		/* Keepalives still count, or they could go on for ever. */
		if (text.size)
			wire->spent -= 4 + packet.data.size;
		return 0;
	case BAND_MESSAGE:
		return reader->on_message ? reader->on_message(reader->context, text, err) : 0;
	case BAND_ERROR:
		return error_set(err, VCS_ECONFLICT, "%s: %s", wire->peer, peer_text(text).text);
	default:
		return wire_unexpected(wire, packet, "a side band", err);
	}
}

int band_read(size_t *got, void *context, void *data, size_t size, struct vcs_error *err)
{
	struct band_reader *reader = context;
	int rc = 0;

	while (!rc && !reader->rest.size && !reader->ended)
		rc = read_packet(reader, err);
	*got = rc ? 0 : MIN_OF(size, reader->rest.size);
	if (*got)
		memcpy(data, reader->rest.data, *got);
	cursor_skip(&reader->rest, *got);
	return rc;
}

int band_write(void *context, struct span chunk, struct vcs_error *err)
{
	const struct band_writer *writer = context;
	size_t most = (writer->small_packets ? SMALL_PACKET_DATA : PACKET_MAX_DATA) - 1;
	struct buffer *unsent = &writer->wire->unsent;
	int rc;

	do {
		struct span part = span_of(chunk.data, MIN_OF(chunk.size, most));

		buffer_printf(unsent, "%04zx%c", 5 + part.size, writer->band);
		buffer_append_span(unsent, part);
		cursor_skip(&chunk, part.size);
		rc = wire_send(writer->wire, err);
	} while (!rc && chunk.size);
	return rc;
}
