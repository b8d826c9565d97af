#include "objects/repo/config/edit.h"

#include "lib/ascii.h"
#include "objects/repo/config/parse.h"

struct editor {
	struct config_parser parser;
	struct buffer key; /* normalised */
	struct buffer result;
	size_t done; /* how much of the old text is copied or dropped */
};

static int editor_begin(struct editor *editor, const struct buffer *text, const char *origin,
			const char *key, struct vcs_error *err)
{
	int rc = buffer_check(text, err);

	editor->parser.text = text->size ? buffer_span(text) : span_of_string("");
	editor->parser.origin = origin;
	return rc || !key ? rc : config_key_normalise(&editor->key, key, err);
}

/* Copies the old text up to @begin, and drops it from there to @end. */
static void cut(struct editor *editor, size_t begin, size_t end)
{
	buffer_append(&editor->result, editor->parser.text.data + editor->done,
		      begin - editor->done);
	editor->done = end;
}

/* An edit can leave one line with a stray carriage return, which then looks like the line end. */
static int check_readable(struct span text, const char *origin, struct vcs_error *err)
{
	struct config_parser parser = { .text = text, .origin = origin };
	struct config_item item;
	int rc;

	do
		rc = config_parser_next(&item, &parser, err);
	while (!rc && item.kind != CONFIG_ITEM_END);
	config_parser_release(&parser);
	return rc;
}

static int editor_finish(struct buffer *text, struct editor *editor, int rc, struct vcs_error *err)
{
	cut(editor, editor->parser.text.size, editor->parser.text.size);
	if (!rc)
		rc = buffer_check(&editor->result, err);
	if (!rc && editor->result.size)
		rc = check_readable(buffer_span(&editor->result), editor->parser.origin, err);
	buffer_release(rc ? &editor->result : text);
	if (!rc)
		*text = editor->result;
	config_parser_release(&editor->parser);
	buffer_release(&editor->key);
	return rc;
}

static size_t skip_blanks(struct span text, size_t at)
{
	while (at < text.size && text.data[at] != '\n' && ascii_is_space(text.data[at]))
		at++;
	return at;
}

/* The start of the next line, unless another item comes first on this one. */
static size_t skip_rest_of_line(struct span text, size_t at)
{
	struct span rest = text, line;

	cursor_skip(&rest, skip_blanks(text, at));
	if (rest.size && !strchr("#;\n", rest.data[0]))
		return at;
	cursor_take_line(&line, &rest);
	return text.size - rest.size;
}

static const char *line_ending(struct span text)
{
	struct span line;

	if (cursor_take_until(&line, &text, '\n') && line.size && line.data[line.size - 1] == '\r')
		return "\r\n";
	return "\n";
}

static bool ends_with(const struct buffer *text, const char *suffix)
{
	size_t size = strlen(suffix);

	return text->size >= size && !memcmp(text->data + text->size - size, suffix, size);
}

static void start_line(struct buffer *out, const char *newline)
{
	if (out->size && !ends_with(out, "\n"))
		buffer_append_string(out, newline);
	/* A backslash at the very end would join what we add to the last value. */
	if (ends_with(out, "\\\n") || ends_with(out, "\\\r\n"))
		buffer_append_string(out, newline);
}

static void append_escaped(struct buffer *out, struct span text)
{
	uint8_t c;

	while (cursor_take_byte(&c, &text)) {
		if (c == '"' || c == '\\' || c == '\n')
			buffer_append_byte(out, '\\');
		buffer_append_byte(out, c == '\n' ? 'n' : c);
	}
}

static void append_section(struct buffer *out, const char *key, const char *newline)
{
	const char *first_dot = strchr(key, '.'), *last_dot = strrchr(key, '.');

	buffer_printf(out, "[%.*s", (int)(first_dot - key), key);
	if (first_dot != last_dot) {
		buffer_append_string(out, " \"");
		append_escaped(out, span_of(first_dot + 1, (size_t)(last_dot - first_dot) - 1));
		buffer_append_byte(out, '"');
	}
	buffer_printf(out, "]%s", newline);
}

static void append_entry(struct buffer *out, const char *key, const char *value)
{
	bool quoted = *value && (*value == ' ' || value[strlen(value) - 1] == ' ' ||
				 strpbrk(value, "#;\t\r"));
	const char *dot = strrchr(key, '.');

	buffer_printf(out, "%s = %s", dot ? dot + 1 : key, quoted ? "\"" : "");
	append_escaped(out, span_of_string(value));
	buffer_append_string(out, quoted ? "\"" : "");
}

/* *@section_end is that of the last item in the key's section; 0 if there is no such section. */
static int find_key(struct config_item *last, size_t *section_end, struct editor *editor,
		    struct vcs_error *err)
{
	const char *key = buffer_string(&editor->key);
	struct span section = span_of(key, (size_t)(strrchr(key, '.') - key) + 1);
	struct config_item item;
	bool inside = false;

	for (;;) {
		int rc = config_parser_next(&item, &editor->parser, err);

		if (rc || item.kind == CONFIG_ITEM_END)
			return rc;
		if (item.kind == CONFIG_ITEM_SECTION)
			inside = span_is(section, item.key);
		else if (!strcmp(item.key, key))
			*last = item;
		if (inside)
			*section_end = item.end;
	}
}

static void insert_entry(struct editor *editor, size_t section_end, const char *key,
			 const char *value)
{
	struct span text = editor->parser.text;
	size_t at = section_end ? skip_rest_of_line(text, section_end) : text.size;
	const char *newline = line_ending(text);

	cut(editor, at, at);
	start_line(&editor->result, newline);
	if (!section_end)
		append_section(&editor->result, key, newline);
	buffer_append_byte(&editor->result, '\t');
	append_entry(&editor->result, key, value);
	buffer_append_string(&editor->result, newline);
}

static int put_entry(struct buffer *text, const char *origin, const char *key, const char *value,
		     bool replace, struct vcs_error *err)
{
	struct editor editor = { 0 };
	struct config_item last = { 0 };
	size_t section_end = 0;
	int rc = editor_begin(&editor, text, origin, key, err);

	if (!rc)
		rc = find_key(&last, &section_end, &editor, err);
	if (!rc && replace && last.kind == CONFIG_ITEM_ENTRY) {
		cut(&editor, last.begin, last.end);
		append_entry(&editor.result, key, value);
	} else if (!rc) {
		insert_entry(&editor, section_end, key, value);
	}
	return editor_finish(text, &editor, rc, err);
}

int config_text_set(struct buffer *text, const char *origin, const char *key, const char *value,
		    struct vcs_error *err)
{
	return put_entry(text, origin, key, value, true, err);
}

int config_text_add(struct buffer *text, const char *origin, const char *key, const char *value,
		    struct vcs_error *err)
{
	return put_entry(text, origin, key, value, false, err);
}

int config_text_map(struct buffer *text, const char *origin, config_value_mapper *map,
		    void *context, struct vcs_error *err)
{
	struct editor editor = { 0 };
	struct buffer value = { 0 };
	int rc = editor_begin(&editor, text, origin, NULL, err);

	while (!rc) {
		struct config_item item;

		rc = config_parser_next(&item, &editor.parser, err);
		if (rc || item.kind == CONFIG_ITEM_END)
			break;
		if (item.kind != CONFIG_ITEM_ENTRY || !item.value)
			continue;
		buffer_clear(&value);
		rc = map(&value, context, item.key, item.value, err);
		if (!rc)
			rc = buffer_check(&value, err);
		if (!rc && strcmp(buffer_string(&value), item.value) != 0) {
			cut(&editor, item.begin, item.end);
			append_entry(&editor.result, item.key, buffer_string(&value));
		}
	}
	buffer_release(&value);
	return editor_finish(text, &editor, rc, err);
}

/* An entry that has its line to itself takes the line with it. */
static void remove_entry(struct editor *editor, const struct config_item *item)
{
	struct span text = editor->parser.text;
	size_t begin = item->begin, end = skip_blanks(text, item->end);

	while (begin > editor->done &&
	       (text.data[begin - 1] == ' ' || text.data[begin - 1] == '\t'))
		begin--;
	if (begin && text.data[begin - 1] == '\n' && (end == text.size || text.data[end] == '\n'))
		cut(editor, begin, MIN_OF(end + 1, text.size));
	else
		cut(editor, item->begin, item->end);
}

int config_text_unset(struct buffer *text, const char *origin, const char *key,
		      struct vcs_error *err)
{
	struct editor editor = { 0 };
	int rc = editor_begin(&editor, text, origin, key, err);

	while (!rc) {
		struct config_item item;

		rc = config_parser_next(&item, &editor.parser, err);
		if (rc || item.kind == CONFIG_ITEM_END)
			break;
		if (item.kind == CONFIG_ITEM_ENTRY && config_key_is(item.key, key))
			remove_entry(&editor, &item);
	}
	return editor_finish(text, &editor, rc, err);
}
