#include "objects/repo/config/parse.h"

#include "lib/ascii.h"
#include "lib/text.h"

static bool is_key_character(int c)
{
	return ascii_is_alpha(c) || ascii_is_digit(c) || c == '-';
}

static struct span unread(const struct config_parser *parser)
{
	struct span rest = parser->text;

	cursor_skip(&rest, parser->offset);
	return rest;
}

/* CRLF and the end of the text both read as a newline. */
static int peek(const struct config_parser *parser)
{
	struct span rest = unread(parser);

	return !rest.size || span_starts_with(rest, "\r\n") ? '\n' : rest.data[0];
}

static int take(struct config_parser *parser)
{
	struct span rest = unread(parser);
	int c = peek(parser);

	if (rest.size) {
		parser->offset += c == rest.data[0] ? 1 : 2;
		parser->newlines += c == '\n';
	}
	return c;
}

static bool take_if(struct config_parser *parser, int c)
{
	return peek(parser) == c && take(parser) == c;
}

static bool at_blank(const struct config_parser *parser)
{
	return peek(parser) != '\n' && ascii_is_space(peek(parser));
}

static bool at_comment(const struct config_parser *parser)
{
	return peek(parser) == '#' || peek(parser) == ';';
}

static void skip_space_and_comments(struct config_parser *parser)
{
	while (unread(parser).size) {
		if (at_comment(parser))
			while (peek(parser) != '\n')
				take(parser);
		else if (!ascii_is_space(peek(parser)))
			return;
		take(parser);
	}
}

/* This and the other calls that yield a string return what is wrong, or NULL. */
static const char *take_subsection(struct config_parser *parser)
{
	while (at_blank(parser))
		take(parser);
	if (!take_if(parser, '"'))
		return "a subsection's name must be in double quotes";
	buffer_append_byte(&parser->key, '.');
	while (!take_if(parser, '"')) {
		take_if(parser, '\\');
		if (peek(parser) == '\n' || !peek(parser))
			return "the subsection's closing quote is missing";
		buffer_append_byte(&parser->key, (uint8_t)take(parser));
	}
	return NULL;
}

static const char *take_section(struct config_item *item, struct config_parser *parser)
{
	const char *fault = NULL;

	buffer_clear(&parser->key);
	while (is_key_character(peek(parser)) || peek(parser) == '.')
		buffer_append_byte(&parser->key, (uint8_t)ascii_to_lower(take(parser)));
	if (at_blank(parser))
		fault = take_subsection(parser);
	if (!fault && (!parser->key.size || !take_if(parser, ']')))
		fault = "expected [section] or [section \"subsection\"]";
	buffer_append_byte(&parser->key, '.');
	parser->section_size = parser->key.size;
	item->kind = CONFIG_ITEM_SECTION;
	item->end = parser->offset;
	return fault;
}

/* After a backslash. One at the end of a line joins the next line on. */
static bool take_escape(struct config_parser *parser)
{
	static const char letters[] = "tbn\\\"", meanings[] = "\t\b\n\\\"";
	int c = take(parser);
	const char *letter = c ? strchr(letters, c) : NULL;

	if (letter)
		buffer_append_byte(&parser->value, (uint8_t)meanings[letter - letters]);
	return letter || c == '\n';
}

static const char *take_value(struct config_item *item, struct config_parser *parser)
{
	struct buffer *value = &parser->value;
	size_t trimmed_size = 0;
	bool quoted = false;

	buffer_clear(value);
	item->end = parser->offset;
	while (peek(parser) != '\n' && (quoted || !at_comment(parser))) {
		int c = take(parser);

		if (!quoted && ascii_is_space(c)) {
			if (value->size)
				buffer_append_byte(value, (uint8_t)c);
			continue;
		}
		if (c == '"')
			quoted = !quoted;
		else if (c != '\\')
			buffer_append_byte(value, (uint8_t)c);
		else if (!take_escape(parser))
			return "unknown escape; write a backslash as \\\\";
		trimmed_size = value->size;
		item->end = parser->offset;
	}
	value->size = trimmed_size;
	item->value = buffer_string(value);
	return quoted ? "the value's closing quote is missing" : NULL;
}

static const char *take_entry(struct config_item *item, struct config_parser *parser)
{
	if (!ascii_is_alpha(peek(parser)))
		return "expected a section, or a name that starts with a letter";
	parser->key.size = parser->section_size;
	while (is_key_character(peek(parser)))
		buffer_append_byte(&parser->key, (uint8_t)ascii_to_lower(take(parser)));
	item->kind = CONFIG_ITEM_ENTRY;
	item->end = parser->offset;
	while (peek(parser) == ' ' || peek(parser) == '\t')
		take(parser);
	if (take_if(parser, '='))
		return take_value(item, parser);
	return peek(parser) == '\n' ? NULL : "expected \"=\" after the name";
}

/* Also skips a byte-order mark. */
static const char *check_encoding(struct config_parser *parser)
{
	struct span text = parser->text;

	if (text_check_mark(&text))
		return "the file is UTF-16; save it as UTF-8";
	parser->offset = parser->text.size - text.size;
	/* With returns for line ends, the first value or comment would swallow the whole file. */
	while (text.size && ascii_is_space(text.data[text.size - 1]))
		text.size--;
	if (text.size && !memchr(text.data, '\n', text.size) && memchr(text.data, '\r', text.size))
		return "lines end in a bare carriage return; save it with LF or CRLF";
	return NULL;
}

int config_parser_next(struct config_item *out, struct config_parser *parser, struct vcs_error *err)
{
	const char *fault = parser->offset ? NULL : check_encoding(parser);

	if (fault)
		return error_set(err, VCS_EINVALID, "%s, line 1: %s", parser->origin, fault);
	skip_space_and_comments(parser);
	*out = (struct config_item){ .line = parser->newlines + 1, .begin = parser->offset };
	if (!unread(parser).size)
		return 0;
	fault = take_if(parser, '[') ? take_section(out, parser) : take_entry(out, parser);
	if (parser->key.failed || parser->value.failed)
		return error_no_memory(err);
	if (fault)
		return error_set(err, VCS_EINVALID, "%s, line %zu: %s", parser->origin,
				 parser->newlines + 1, fault);
	out->key = buffer_string(&parser->key);
	return 0;
}

void config_parser_release(struct config_parser *parser)
{
	buffer_release(&parser->key);
	buffer_release(&parser->value);
}

int config_key_normalise(struct buffer *out, const char *key, struct vcs_error *err)
{
	const char *first_dot = strchr(key, '.'), *last_dot = strrchr(key, '.');
	bool valid = last_dot && last_dot != key && ascii_is_alpha(last_dot[1]);

	for (const char *at = key; valid && *at; at++) {
		bool verbatim = at >= first_dot && at <= last_dot;

		valid = verbatim ? *at != '\n' : is_key_character(*at);
		buffer_append_byte(out, (uint8_t)(verbatim ? *at : ascii_to_lower(*at)));
	}
	if (!valid)
		return error_set(err, VCS_EINVALID,
				 "'%s' is not a config key of the form section.name", key);
	return buffer_check(out, err);
}

bool config_key_is(const char *normal, const char *key)
{
	const char *first_dot = strchr(key, '.'), *last_dot = strrchr(key, '.');

	if (!first_dot)
		return false;
	for (; *key; key++, normal++)
		if (*normal != (key > first_dot && key < last_dot ? *key : ascii_to_lower(*key)))
			return false;
	return !*normal;
}
