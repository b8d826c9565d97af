#ifndef OBJECTS_BRIDGE_SERVER_RECEIVE_PROGRAM_H
#define OBJECTS_BRIDGE_SERVER_RECEIVE_PROGRAM_H

/* git or a hook: a child that may write at any time, and keep the client waiting. */

#include "lib/process.h"
#include "objects/bridge/server/receive/reception.h"

/* Set @reception and zero the rest. */
struct program {
	struct reception *reception;
	struct child child;
	struct buffer early; /* what it wrote while we were writing */
	size_t taken;	     /* of that */
	bool ended;	     /* its output has */
};

MUST_CHECK int program_start(struct program *program, const struct process *process,
			     struct vcs_error *err);
/* A chunk_sink. What a program no longer reads is dropped: its output or status will say why. */
MUST_CHECK int program_write(void *program, struct span chunk, struct vcs_error *err);
/* A byte_source, which sends the client keepalives while it waits. */
MUST_CHECK int program_read(size_t *got, void *program, void *data, size_t size,
			    struct vcs_error *err);
/* As child_finish(). */
int program_finish(struct program *program);

#endif
