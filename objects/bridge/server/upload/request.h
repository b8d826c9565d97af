#ifndef OBJECTS_BRIDGE_SERVER_UPLOAD_REQUEST_H
#define OBJECTS_BRIDGE_SERVER_UPLOAD_REQUEST_H

/* What a client sends to upload-pack. These only parse: all ids are under the client's hash. */

#include "objects/bridge/wire/advert.h"
#include "objects/format/oid_set.h"

/* What `git fetch --unshallow` asks for. */
#define DEPTH_INFINITE 0x7fffffff

enum upload_command {
	UPLOAD_END, /* the client wants nothing more */
	UPLOAD_LS_REFS,
	UPLOAD_FETCH,
};

/* Zero-initialise. */
struct upload_request {
	enum upload_command command;

	/* For ls-refs. */
	struct string_list prefixes; /* none stands for all */
	bool peel, symrefs, unborn;

	/* For fetch. */
	struct oid_set wants;
	struct string_list wanted_refs;
	struct oid_list haves; /* in version 2 */
	struct oid_set shallow;
	uint64_t depth; /* or 0 */
	uint64_t since; /* or 0 */
	struct string_list deepen_not;
	char *filter; /* or NULL */
	bool deepen_relative, thin, offset_deltas, no_progress, include_tag, done, wait_for_done;

	/* Before version 2, which always has the large side band. */
	bool multi_ack, multi_ack_detailed, no_done, side_band, side_band_64k;
};

/* One command of version 2. */
MUST_CHECK int upload_request_read_v2(struct upload_request *out, struct wire *wire,
				      const struct vcs_hash *hash, struct vcs_error *err);
/* The wants of version 0, up to their flush. */
MUST_CHECK int upload_request_read_v0(struct upload_request *out, struct wire *wire,
				      const struct vcs_hash *hash, struct vcs_error *err);
void upload_request_release(struct upload_request *request);

static inline bool upload_request_deepens(const struct upload_request *request)
{
	return request->depth || request->since || request->deepen_not.count;
}

/* A line of the negotiation that follows in version 0. */
struct have_line {
	enum {
		HAVE_ID,
		HAVE_FLUSH,
		HAVE_DONE,
		HAVE_HANGUP
	} kind;
	struct vcs_oid id;
};

MUST_CHECK int have_line_read(struct have_line *out, struct wire *wire, const struct vcs_hash *hash,
			      struct vcs_error *err);

#endif
