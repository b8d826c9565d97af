#ifndef CLI_SUPPORT_OUTPUT_H
#define CLI_SUPPORT_OUTPUT_H

/*
 * Results go to stdout, through printf() or these calls. main() reports a failed write, so a
 * command need look for one only to end a long loop early.
 */

#include "lib/buffer.h"

/* Fails if any write so far has. */
int output_check(struct vcs_error *err);
int output_flush(struct vcs_error *err);

/* A chunk_sink that needs no context. */
int output_write(void *unused, struct span bytes, struct vcs_error *err);
/* Writes @text, unless building it failed, and empties it. */
MUST_CHECK int output_buffer(struct buffer *text, struct vcs_error *err);

#endif
