#ifndef OBJECTS_BRIDGE_WIRE_SIDEBAND_H
#define OBJECTS_BRIDGE_WIRE_SIDEBAND_H

/* Data, messages and a last error, multiplexed in packets up to a flush. */

#include "objects/bridge/wire/packet.h"

enum band {
	BAND_DATA = 1,
	BAND_MESSAGE,
	BAND_ERROR,
};

/* Set the first three fields and zero the rest. */
struct band_reader {
	struct wire *wire;
	chunk_sink *on_message; /* may be NULL; it gets the peer's bytes as they are */
	void *context;
	struct span rest;
	bool ended;
};

/* A byte_source for the data band, which does not count against the wire's limit. */
MUST_CHECK int band_read(size_t *got, void *reader, void *data, size_t size, struct vcs_error *err);

struct band_writer {
	struct wire *wire;
	enum band band;
	bool small_packets; /* for "side-band" without "-64k" */
};

/* A chunk_sink that sends at once. An empty @chunk is a keepalive. */
MUST_CHECK int band_write(void *writer, struct span chunk, struct vcs_error *err);

#endif
