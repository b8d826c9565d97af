#include "cli/support/commit_text.h"

#include <inttypes.h>
#include <time.h>

#include "objects/format/fields.h"

#define TAB_WIDTH 8

/* Without the white space at its end. */
static bool take_trimmed_line(struct span *line, struct span *in)
{
	if (!cursor_take_line(line, in))
		return false;
	while (line->size && strchr(" \t\r", line->data[line->size - 1]))
		line->size--;
	return true;
}

/* From the first line that is not blank to a NUL or the end. */
static struct span shown_part(struct span message)
{
	struct span rest, line;

	if (cursor_take_until(&line, &message, '\0'))
		message = line;
	for (rest = message; take_trimmed_line(&line, &rest) && !line.size;)
		message = rest;
	return message;
}

static void append_date(struct buffer *out, const struct identity *who)
{
	struct span digits = who->zone;
	bool west = cursor_skip_prefix(&digits, "-");
	uint64_t zone = 0;
	struct tm parts;
	char names[16];
	time_t local;

	cursor_skip_prefix(&digits, "+");
	if (!cursor_take_decimal(&zone, &digits) || zone > INT32_MAX)
		zone = 0;
	local = (time_t)(zone / 100 * 3600 + zone % 100 * 60) * (west ? -1 : 1);
	if (who->time > INT64_MAX / 2 ||
	    !gmtime_r(&(time_t){ local + (time_t)who->time }, &parts)) {
		gmtime_r(&(time_t){ 0 }, &parts);
		zone = 0;
	}
	strftime(names, sizeof(names), "%a %b", &parts);
	buffer_printf(out, "%s %d %02d:%02d:%02d %lld %c%04" PRIu64, names, parts.tm_mday,
		      parts.tm_hour, parts.tm_min, parts.tm_sec, parts.tm_year + 1900LL,
		      west && zone ? '-' : '+', zone);
}

void commit_text_author(struct buffer *out, struct span author)
{
	struct identity who;

	if (!identity_parse(&who, author))
		return;
	buffer_printf(out, "Author: %.*s <%.*s>\nDate:   ", SPAN_ARG(who.name),
		      SPAN_ARG(who.email));
	append_date(out, &who);
	buffer_append_byte(out, '\n');
}

static void append_expanded(struct buffer *out, struct span line)
{
	size_t column = 0;

	for (size_t i = 0; i < line.size; i++) {
		size_t width = (line.data[i] & 0xc0) != 0x80;

		if (line.data[i] == '\t') {
			width = TAB_WIDTH - column % TAB_WIDTH;
			buffer_printf(out, "%*s", (int)width, "");
		} else {
			buffer_append_byte(out, line.data[i]);
		}
		column += width;
	}
}

void commit_text_message(struct buffer *out, struct span message)
{
	struct span rest = shown_part(message), line;
	size_t end = out->size;

	buffer_append_byte(out, '\n');
	while (take_trimmed_line(&line, &rest)) {
		buffer_append_string(out, "    ");
		append_expanded(out, line);
		buffer_append_byte(out, '\n');
		end = line.size ? out->size : end;
	}
	out->size = end;
}
