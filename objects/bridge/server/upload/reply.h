#ifndef OBJECTS_BRIDGE_SERVER_UPLOAD_REPLY_H
#define OBJECTS_BRIDGE_SERVER_UPLOAD_REPLY_H

/* The way to the client for a pack, and for progress, warnings, keepalives and a last error. */

#include <pthread.h>

#include "objects/bridge/server/serve.h"
#include "objects/bridge/server/upload/request.h"

/* It must not move. */
struct reply {
	const struct serving *serving;
	struct bridge_output output; /* for the bridge */
	struct progress progress;
	struct string_list warnings;

	/* Between reply_begin_pack() and reply_end_pack(). */
	bool in_pack, has_bands, small_packets, shows_progress;
	char phase[64]; /* whose line is unfinished, or "" */
	uint64_t done, total;
	double shown_at;

	pthread_mutex_t lock; /* for the wire, and all below */
	pthread_cond_t wake;
	pthread_t keeper;
	bool has_keeper, stopping;
	time_t keepalive_seconds;
	bool sent_lately;
	bool broken;
};

void reply_open(struct reply *self, const struct serving *serving);
void reply_release(struct reply *self);

/* Until the end, which must follow in any case, only calls on @self may use the wire. */
MUST_CHECK int reply_begin_pack(struct reply *self, const struct upload_request *request,
				int64_t keepalive_seconds, struct vcs_error *err);
/* A chunk_sink. */
MUST_CHECK int reply_write_pack(void *reply, struct span chunk, struct vcs_error *err);
/* @rc is how making the pack went, and is passed on. */
MUST_CHECK int reply_end_pack(struct reply *self, int rc, struct vcs_error *err);

/* Tells the client of @failure, if the protocol has a way to at this point. */
void reply_report(struct reply *self, const struct vcs_error *failure);

#endif
