#include "objects/map/text_line.h"

#include "lib/text.h"

/* A run of this many hexadecimal digits marks a line as data, however damaged, not as a title. */
#define ID_LIKE_DIGITS 7

int text_normalise(struct buffer *text, struct vcs_error *err)
{
	/* In UTF-8: the byte-order mark, the no-break space and the zero-width space. */
	static const char *const blanks[] = { "\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b" };
	int rc = text_decode(text, err);

	for (size_t at = 0; at < text->size; at++)
		for (size_t i = 0; text->data[at] >= 0x80 && i < ARRAY_SIZE(blanks); i++)
			if (span_starts_with(span_of(text->data + at, text->size - at), blanks[i]))
				memset(text->data + at, ' ', strlen(blanks[i]));
	return rc;
}

static bool ends_line(uint8_t byte)
{
	return byte == '\n' || byte == '\r';
}

static bool separates(uint8_t byte)
{
	return byte == ' ' || byte == '\t' || byte == ',' || byte == ';' || byte == '|' ||
	       byte == '"' || byte == '\'';
}

static struct span take_field(struct span *in)
{
	struct span field = { 0 };
	size_t size = 0;

	while (size < in->size && !separates(in->data[size]) && !ends_line(in->data[size]) &&
	       in->data[size] != '#')
		size++;
	cursor_take(&field, in, size);
	return field;
}

static bool looks_like_id(struct span field)
{
	size_t run = 0;

	for (size_t at = 0; at < field.size && run < ID_LIKE_DIGITS; at++)
		run = hex_digit_value(field.data[at]) < 0 ? 0 : run + 1;
	return run == ID_LIKE_DIGITS;
}

bool cursor_take_text_line(struct text_line *line, struct span *in)
{
	bool ignoring = false;

	if (!in->size)
		return false;
	*line = (struct text_line){ .number = line->number + 1 };
	while (in->size && !ends_line(in->data[0])) {
		struct span field = take_field(in);

		if (field.size) {
			line->holds_id |= !ignoring && looks_like_id(field);
			if (!ignoring && line->count < TEXT_MAX_FIELDS)
				line->fields[line->count++] = field;
		} else if (!cursor_skip_prefix(in, "#")) {
			cursor_skip(in, 1);
		} else if (line->count) {
			ignoring = true;
		} else {
			line->comment = true;
		}
	}
	if (!cursor_skip_prefix(in, "\r\n"))
		cursor_skip(in, 1);
	return true;
}
