#ifndef OBJECTS_BRIDGE_CLIENT_FETCH_UPSTREAM_H
#define OBJECTS_BRIDGE_CLIENT_FETCH_UPSTREAM_H

/* A client of a remote's upload-pack, in protocol versions 0 and 2. All ids are the remote's. */

#include "objects/bridge/client/fetch/responses.h"
#include "objects/bridge/client/transport.h"
#include "objects/pack/indexer.h"

/* Zero-initialise. It must not move. */
struct upstream {
	const struct remote *remote;
	const struct vcs_hash *hash;
	const struct string_list *server_options; /* the caller may set these */
	struct connection connection;
	bool is_spent; /* it has sent a pack, so the next request takes a new connection */
};

MUST_CHECK int upstream_open(struct upstream *upstream, const struct remote *remote,
			     struct vcs_error *err);
/* As connection_close(). */
int upstream_close(struct upstream *upstream, int rc, struct vcs_error *err);

/* As ls_refs_read(), whatever the version. */
MUST_CHECK int upstream_list(struct ref_list *out, struct upstream *upstream,
			     const struct string_list *prefixes, struct vcs_error *err);

struct download {
	const struct oid_list *wants;  /* not empty */
	const struct oid_set *shallow; /* our boundary; may be NULL */
	bool include_tags;	       /* those that point into the pack */
	/*
	 * May be NULL; otherwise the pack may be thin. Adds up to @count commits that we have to
	 * @acks->offered, and none once there is nothing more to say.
	 */
	int (*offer)(void *context, struct acks *acks, size_t count, struct vcs_error *err);
	int (*take_pack)(void *context, const struct pack_stream *pack, struct vcs_error *err);
	void *context;
};

MUST_CHECK int upstream_download(struct upstream *upstream, const struct download *download,
				 struct vcs_error *err);

#endif
