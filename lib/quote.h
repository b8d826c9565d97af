#ifndef LIB_QUOTE_H
#define LIB_QUOTE_H

/* Names and messages from a repository are any bytes; these keep them text. */

#include "lib/buffer.h"

/* Takes one well-formed UTF-8 sequence. */
bool cursor_take_utf8(uint32_t *code_point, struct span *in);
/* Whether a terminal would act on it, or reorder the text around it. */
bool code_point_is_control(uint32_t code_point);

/* Appends @text with control characters and malformed UTF-8 written as C escapes. */
void quote_inert(struct buffer *out, struct span text);

/* Appends @path as git prints it. @ascii_only is core.quotePath, which is true by default. */
void quote_path(struct buffer *out, struct span path, bool ascii_only);
/* Appends the path that a quoted @text stands for; false if the quoting is malformed. */
bool unquote_path(struct buffer *out, struct span text);

/* Appends @word so that a POSIX shell reads it back, in quotes only if it needs them. */
void quote_shell(struct buffer *out, struct span word);

#endif
