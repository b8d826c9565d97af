#ifndef CLI_SUPPORT_COMMIT_TEXT_H
#define CLI_SUPPORT_COMMIT_TEXT_H

/* The parts of a commit as `git log` shows them. */

#include "lib/buffer.h"

/* The "Author:" and "Date:" lines, or nothing if @author has no address. */
void commit_text_author(struct buffer *out, struct span author);
/* A blank line and the indented message, or nothing if that is empty. */
void commit_text_message(struct buffer *out, struct span message);

#endif
