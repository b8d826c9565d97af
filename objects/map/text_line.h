#ifndef OBJECTS_MAP_TEXT_LINE_H
#define OBJECTS_MAP_TEXT_LINE_H

/* Lines of fields, however an editor, a shell or a spreadsheet has saved them. */

#include "lib/buffer.h"

#define TEXT_MAX_FIELDS 6

struct text_line {
	size_t number; /* from 1 */
	bool comment;  /* it starts with "#"; the fields are those after it */
	bool holds_id; /* some field, even one past the limit, looks like all or part of an id */
	size_t count;  /* of fields, which stops at TEXT_MAX_FIELDS */
	struct span fields[TEXT_MAX_FIELDS];
};

/* Decodes UTF-16, and turns byte-order marks and unusual spaces into blanks. */
MUST_CHECK int text_normalise(struct buffer *text, struct vcs_error *err);
/* Start with a zeroed @line. Quotes, separators and a comment at the end are dropped. */
bool cursor_take_text_line(struct text_line *line, struct span *in);

#endif
