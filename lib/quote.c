#include "lib/quote.h"

#include "lib/ascii.h"

static const char escaped_bytes[] = "\a\b\t\n\v\f\r\"\\";
static const char escape_letters[] = "abtnvfr\"\\";

bool cursor_take_utf8(uint32_t *code_point, struct span *in)
{
	/* By the number of continuation bytes; anything lower has a shorter form. */
	static const uint32_t lowest[] = { 0, 0x80, 0x800, 0x10000 };
	struct span rest = *in;
	uint32_t value;
	unsigned extra;
	uint8_t byte;

	if (!cursor_take_byte(&byte, &rest) || (byte & 0xc0) == 0x80 || byte >= 0xf8)
		return false;
	extra = (byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0);
	value = extra ? byte & (0x3fU >> extra) : byte;
	for (unsigned i = 0; i < extra; i++) {
		if (!cursor_take_byte(&byte, &rest) || (byte & 0xc0) != 0x80)
			return false;
		value = value << 6 | (byte & 0x3f);
	}
	if (value < lowest[extra] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return false;
	*code_point = value;
	*in = rest;
	return true;
}

bool code_point_is_control(uint32_t code_point)
{
	return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f) ||
	       (code_point >= 0x2028 && code_point <= 0x202e) ||
	       (code_point >= 0x2066 && code_point <= 0x2069);
}

static void append_escape(struct buffer *out, uint8_t byte)
{
	const char *known = byte ? strchr(escaped_bytes, byte) : NULL;

	if (known)
		buffer_printf(out, "\\%c", escape_letters[known - escaped_bytes]);
	else
		buffer_printf(out, "\\%03o", byte);
}

void quote_inert(struct buffer *out, struct span text)
{
	while (text.size) {
		struct span rest = text;
		uint32_t code_point;

		if (cursor_take_utf8(&code_point, &rest) && !code_point_is_control(code_point)) {
			buffer_append(out, text.data, text.size - rest.size);
			text = rest;
		} else {
			append_escape(out, text.data[0]);
			cursor_skip(&text, 1);
		}
	}
}

static bool needs_escape(uint8_t byte, bool ascii_only)
{
	return byte < 0x20 || byte == '"' || byte == '\\' || byte == 0x7f ||
	       (ascii_only && byte >= 0x80);
}

void quote_path(struct buffer *out, struct span path, bool ascii_only)
{
	size_t plain = 0;

	while (plain < path.size && !needs_escape(path.data[plain], ascii_only))
		plain++;
	if (plain == path.size) {
		buffer_append_span(out, path);
		return;
	}
	buffer_append_byte(out, '"');
	for (size_t i = 0; i < path.size; i++) {
		if (needs_escape(path.data[i], ascii_only))
			append_escape(out, path.data[i]);
		else
			buffer_append_byte(out, path.data[i]);
	}
	buffer_append_byte(out, '"');
}

/* What follows a backslash: a letter or three octal digits. */
static bool take_escape(uint8_t *out, struct span *in)
{
	const char *known = in->size && in->data[0] ? strchr(escape_letters, in->data[0]) : NULL;
	unsigned value = 0;

	if (known) {
		*out = (uint8_t)escaped_bytes[known - escape_letters];
		return cursor_skip(in, 1);
	}
	for (int i = 0; i < 3; i++) {
		uint8_t digit;

		if (!cursor_take_byte(&digit, in) || digit < '0' || digit > '7')
			return false;
		value = value * 8 + digit - '0';
	}
	*out = (uint8_t)value;
	return value <= UINT8_MAX;
}

bool unquote_path(struct buffer *out, struct span text)
{
	uint8_t byte;

	if (!cursor_skip_prefix(&text, "\""))
		return false;
	while (cursor_take_byte(&byte, &text)) {
		if (byte == '"')
			return !text.size;
		if (byte == '\\' && !take_escape(&byte, &text))
			return false;
		buffer_append_byte(out, byte);
	}
	return false;
}

void quote_shell(struct buffer *out, struct span word)
{
	bool is_plain = word.size;
	uint8_t c;

	for (struct span rest = word; is_plain && cursor_take_byte(&c, &rest);)
		is_plain = ascii_is_alpha(c) || ascii_is_digit(c) || (c && strchr("%+,-./:@_", c));
	if (is_plain) {
		buffer_append(out, word.data, word.size);
		return;
	}
	buffer_append_byte(out, '\'');
	while (cursor_take_byte(&c, &word)) {
		if (c == '\'')
			buffer_append_string(out, "'\\''");
		else
			buffer_append_byte(out, c);
	}
	buffer_append_byte(out, '\'');
}
