#ifndef LIB_RECODE_H
#define LIB_RECODE_H

#include "lib/buffer.h"

/*
 * Replaces @out with @text, converted by iconv. False if that lacks either encoding, or cannot
 * convert all of @text; buffer_check() then tells whether memory ran out.
 */
bool recode(struct buffer *out, struct span text, const char *from, const char *to);

#endif
