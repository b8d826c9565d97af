#ifndef OBJECTS_FORMAT_HEADERS_H
#define OBJECTS_FORMAT_HEADERS_H

/* The "name value" lines that open a commit or a tag. */

#include "lib/buffer.h"
#include "objects/format/oid.h"

struct header {
	struct span name;
	struct span value; /* still folded, without the last newline */
	struct span raw;   /* every byte of it */
};

/* False at the end of the headers, where @in is empty or starts with the blank line. */
bool cursor_take_header(struct header *out, struct span *in);

/* A value of several lines is folded: a space opens each line. These append to @out. */
void header_fold(struct buffer *out, struct span text);
void header_unfold(struct buffer *out, struct span folded);

/* Takes the line "@prefixID", which must hold nothing else and end in a newline. */
static inline bool cursor_take_id_line(struct vcs_oid *out, struct span *in, const char *prefix,
				       const struct vcs_hash *hash)
{
	struct span rest = *in;

	if (!cursor_skip_prefix(&rest, prefix) || !cursor_take_oid(out, &rest, hash) ||
	    !cursor_skip_prefix(&rest, "\n"))
		return false;
	*in = rest;
	return true;
}

/* Whether git's own translation handles this commit header rather than giving up. */
bool commit_header_is_known(struct span name);

#endif
