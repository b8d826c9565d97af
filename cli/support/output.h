#ifndef CLI_SUPPORT_OUTPUT_H
#define CLI_SUPPORT_OUTPUT_H

/*
 * Results go to stdout, through printf() or these calls. main() reports a failed write, so a
 * command need look for one only to end a long loop early.
 *
 * A name, path or message must go through output_line(), output_text() or output_buffer(). They
 * give a program the bytes, and a terminal C escapes for all that it would act on.
 */

#include "lib/buffer.h"

/* Fails if any write so far has. */
int output_check(struct vcs_error *err);
int output_flush(struct vcs_error *err);

/* Writes raw bytes, even to a terminal. A chunk_sink that needs no context. */
int output_write(void *unused, struct span bytes, struct vcs_error *err);
/* Adds the newline. A terminal gets any other newline or tab as an escape. */
void output_line(const char *format, ...) PRINTF_LIKE(1, 2);
/* Newlines, tabs and NULs are taken for layout, and stay. */
MUST_CHECK int output_text(struct span text, struct vcs_error *err);
/* Likewise writes @text, unless building it failed, and empties it. */
MUST_CHECK int output_buffer(struct buffer *text, struct vcs_error *err);

#endif
