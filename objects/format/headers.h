#ifndef OBJECTS_FORMAT_HEADERS_H
#define OBJECTS_FORMAT_HEADERS_H

/* The "name value" lines that open a commit or a tag. */

#include "lib/cursor.h"

struct header {
	struct span name;
	struct span value; /* still folded, without the last newline */
	struct span raw;   /* every byte of it */
};

/* False at the end of the headers, where @in is empty or starts with the blank line. */
bool cursor_take_header(struct header *out, struct span *in);

/* Whether git's own translation handles this commit header rather than giving up. */
bool commit_header_is_known(struct span name);

#endif
