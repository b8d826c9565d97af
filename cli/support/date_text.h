#ifndef CLI_SUPPORT_DATE_TEXT_H
#define CLI_SUPPORT_DATE_TEXT_H

/* Dates in the formats of git's log.date. */

#include "lib/buffer.h"
#include "objects/format/fields.h"

/* Zero-initialised, it is git's default. */
struct date_format {
	enum date_style {
		DATE_DEFAULT,
		DATE_RFC,
		DATE_RELATIVE,
		DATE_HUMAN,
		DATE_ISO_STRICT,
		DATE_PATTERN,
	} style;
	const char *pattern; /* for strftime(), with DATE_PATTERN */
	bool local;	     /* in the reader's zone, not the author's */
};

/* False if git knows no such format. @out borrows from @name. */
bool date_format_parse(struct date_format *out, const char *name);
void date_text(struct buffer *out, const struct identity *who, const struct date_format *format);

#endif
