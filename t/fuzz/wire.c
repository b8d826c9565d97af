/* git's wire protocol. The variant hands the input over a byte at a time. */

#include "objects/bridge/wire/push.h"
#include "objects/bridge/wire/sideband.h"
#include "t/fuzz/fuzz.h"

static int read_input(size_t *got, void *context, void *data, size_t size, struct vcs_error *err)
{
	struct fuzz_peer *peer = context;

	(void)err;
	*got = MIN_OF(MIN_OF(size, peer->unread.size), peer->trickles ? 1 : SIZE_MAX);
	if (*got)
		memcpy(data, peer->unread.data, *got);
	cursor_skip(&peer->unread, *got);
	return 0;
}

void fuzz_peer_open(struct fuzz_peer *peer, struct span says, bool trickles)
{
	*peer = (struct fuzz_peer){ .unread = says, .trickles = trickles };
	peer->wire = (struct wire){ .peer = "the peer",
				    .limit = WIRE_CLIENT_LIMIT,
				    .read = read_input,
				    .read_context = peer,
				    .write = collect,
				    .write_context = &peer->heard };
}

void fuzz_peer_release(struct fuzz_peer *peer)
{
	wire_release(&peer->wire);
	buffer_release(&peer->heard);
}

bool accepted_from_peer(int rc)
{
	return accepted(rc == VCS_EIO && strstr(fuzz_error.message, "hung up") ? VCS_ECORRUPT : rc);
}

/* Packets that are read and written again are the same, but for the case of their lengths. */
bool fuzz_packets(const struct fuzz_input *input)
{
	struct fuzz_peer peer;
	struct packet packet;
	bool valid;

	fuzz_peer_open(&peer, input->bytes, input->variant);
	while ((valid = accepted_from_peer(wire_read(&packet, &peer.wire, &fuzz_error))) &&
	       packet.kind != PACKET_HANGUP) {
		if (packet.kind == PACKET_DATA)
			wire_put(&peer.wire, packet.data);
		else
			wire_put_marker(&peer.wire, packet.kind);
	}
	REQUIRE(valid ? peer.heard.size == input->bytes.size : peer.heard.size < input->bytes.size);
	for (size_t i = 0; i < peer.heard.size; i++)
		REQUIRE((peer.heard.data[i] | 0x20) == (input->bytes.data[i] | 0x20));
	fuzz_peer_release(&peer);
	return valid;
}

static bool read_band(struct buffer *data, struct wire *wire, size_t step)
{
	struct buffer messages = { 0 };
	struct band_reader reader = { wire, collect, .context = &messages };
	uint8_t chunk[256];
	size_t got;
	bool valid;

	while ((valid = accepted_from_peer(band_read(&got, &reader, chunk, step, &fuzz_error))) &&
	       got)
		buffer_append(data, chunk, got);
	buffer_release(&messages);
	return valid;
}

/* The data band gives the same bytes once it is cut into other packets. */
bool fuzz_sideband(const struct fuzz_input *input)
{
	struct buffer data = { 0 }, again = { 0 };
	struct fuzz_peer first, second;
	struct band_writer writer = { &first.wire, BAND_DATA, .small_packets = true };
	bool valid;

	fuzz_peer_open(&first, input->bytes, input->variant);
	valid = read_band(&data, &first.wire, 7);
	REQUIRE(!band_write(&writer, buffer_span(&data), &fuzz_error));
	wire_put_flush(&first.wire);
	REQUIRE(!wire_send(&first.wire, &fuzz_error));
	fuzz_peer_open(&second, buffer_span(&first.heard), false);
	REQUIRE(read_band(&again, &second.wire, 256));
	REQUIRE(again.size == data.size &&
		(!data.size || !memcmp(again.data, data.data, data.size)));
	fuzz_peer_release(&first);
	fuzz_peer_release(&second);
	buffer_release(&data);
	buffer_release(&again);
	return valid;
}

/* Reads one message and, if it is valid, puts it back on the wire. */
typedef bool message_echo(struct wire *wire, const struct vcs_hash *hash);

/* What is written for a valid message is valid too. If @stable, writing that changes no more. */
static bool echo_twice(message_echo *echo, const struct fuzz_input *input, bool stable)
{
	struct fuzz_peer first, second;
	bool valid;

	fuzz_peer_open(&first, input->bytes, input->variant);
	valid = echo(&first.wire, input->hash);
	REQUIRE(!wire_send(&first.wire, &fuzz_error));
	fuzz_peer_open(&second, buffer_span(&first.heard), false);
	if (valid) {
		REQUIRE(echo(&second.wire, input->hash));
		REQUIRE(!wire_send(&second.wire, &fuzz_error));
		REQUIRE(!stable ||
			span_equal(buffer_span(&first.heard), buffer_span(&second.heard)));
	}
	fuzz_peer_release(&first);
	fuzz_peer_release(&second);
	return valid;
}

static bool echo_advert(struct wire *wire, const struct vcs_hash *hash)
{
	struct advert advert = { 0 }, echoed;
	bool valid = accepted_from_peer(advert_read(&advert, wire, &fuzz_error));

	(void)hash;
	for (size_t i = 0; i < advert.refs.count; i++) {
		const struct ref *ref = &advert.refs.refs[i];

		REQUIRE(wire_refname_is_valid(span_of_string(ref->name)) && !oid_is_zero(&ref->id));
		REQUIRE(!ref->target || wire_refname_is_valid(span_of_string(ref->target)));
	}
	echoed = advert;
	echoed.capabilities.count = 0;
	if (valid)
		advert_put(wire, &echoed);
	advert_release(&advert);
	return valid;
}

bool fuzz_advert(const struct fuzz_input *input)
{
	return echo_twice(echo_advert, input, true);
}

static bool echo_request(struct wire *wire, const struct vcs_hash *hash)
{
	struct push_request request = { 0 };
	bool valid = accepted_from_peer(push_request_read(&request, wire, hash, &fuzz_error));

	if (valid)
		push_request_put(wire, &request, hash);
	push_request_release(&request);
	return valid;
}

/* The server checks these commands and hands them on to git, which must read the same. */
bool fuzz_push_request(const struct fuzz_input *input)
{
	return echo_twice(echo_request, input, true);
}

static bool echo_report(struct wire *wire, const struct vcs_hash *hash)
{
	struct push_report report = { 0 };
	bool valid = accepted_from_peer(push_report_read(&report, wire, hash, &fuzz_error));

	if (valid)
		push_report_put(wire, &report, true, hash);
	push_report_release(&report);
	return valid;
}

/* Not stable: a NUL ends a name or a reason, so "unpack ok\0" is a failure that reads "ok". */
bool fuzz_push_report(const struct fuzz_input *input)
{
	return echo_twice(echo_report, input, false);
}
