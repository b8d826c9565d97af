#ifndef OBJECTS_BRIDGE_WIRE_PACKET_H
#define OBJECTS_BRIDGE_WIRE_PACKET_H

/* git's pkt-line framing, in both directions. See gitprotocol-common(5). */

#include "lib/compress.h"
#include "objects/format/oid.h"

#define PACKET_MAX_DATA 65516
/* How many bytes of packets a peer may send, apart from a pack. */
#define WIRE_CLIENT_LIMIT (64 * MIB)
#define WIRE_SERVER_LIMIT (512 * MIB)

/* Waits for one byte at least and gives up to @size; *@got is 0 only at the end. */
typedef int byte_source(size_t *got, void *context, void *data, size_t size, struct vcs_error *err);

/* One end of a conversation. Set the first group or call wire_open(), and zero the rest. */
struct wire {
	const char *peer; /* for messages: "the client", or a URL without its password */
	uint64_t limit;
	byte_source *read;
	void *read_context;
	chunk_sink *write;
	void *write_context;

	int in, out;
	unsigned timeout_seconds; /* of silence on those, if not 0 */
	uint64_t spent;		  /* of @limit */
	struct buffer received;
	size_t taken; /* of @received */
	struct buffer line;
	struct buffer unsent;
	bool overlong;
};

/* Talks over two descriptors, which stay the caller's. @wire must not move. */
void wire_open(struct wire *wire, int in, int out, const char *peer, uint64_t limit);
void wire_release(struct wire *wire);

enum packet_kind {
	PACKET_FLUSH,
	PACKET_DELIMITER,
	PACKET_RESPONSE_END,
	PACKET_DATA,
	PACKET_HANGUP, /* the input ended between two packets */
};

struct packet {
	enum packet_kind kind;
	struct span data; /* lasts until the next read */
};

/* These send what is unsent first. A packet that starts with "ERR " is an error with that text. */
MUST_CHECK int wire_read(struct packet *out, struct wire *wire, struct vcs_error *err);
/* The same, but a hangup is an error, and data loses its newline and has a NUL after it. */
MUST_CHECK int wire_read_line(struct packet *out, struct wire *wire, struct vcs_error *err);
/* A byte_source for what follows the packets read so far. @limit does not apply. */
MUST_CHECK int wire_read_raw(size_t *got, void *wire, void *data, size_t size,
			     struct vcs_error *err);
/* Refuses @packet with VCS_ECORRUPT, quoting its start. @wanted is as in "expected @wanted". */
MUST_CHECK int wire_unexpected(const struct wire *wire, struct packet packet, const char *wanted,
			       struct vcs_error *err);

/* These only gather. wire_send() reports their failures. */
void wire_put(struct wire *wire, struct span data);
void wire_printf(struct wire *wire, const char *format, ...) PRINTF_LIKE(2, 3);
void wire_put_marker(struct wire *wire, enum packet_kind kind);
MUST_CHECK int wire_send(struct wire *wire, struct vcs_error *err);
/* A chunk_sink that sends what is unsent, and then @chunk as it is. */
MUST_CHECK int wire_write_raw(void *wire, struct span chunk, struct vcs_error *err);

static inline void wire_put_flush(struct wire *wire)
{
	wire_put_marker(wire, PACKET_FLUSH);
}

/* The start of a peer's text, with '?' for what is not printable ASCII. */
struct peer_text {
	char text[256];
};

struct peer_text peer_text(struct span text);

#endif
