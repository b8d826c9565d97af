/* The syntax of GIT_CONFIG_PARAMETERS, in which `git -c` hands settings to what it runs. */

#include "lib/ascii.h"
#include "objects/repo/config/internal.h"

/* A word in single quotes, which are left for a moment to write \' or \!. */
static bool take_quoted(struct buffer *out, struct span *in)
{
	struct span part;

	if (!cursor_skip_prefix(in, "'"))
		return false;
	while (cursor_take_until(&part, in, '\'')) {
		buffer_append_span(out, part);
		if (cursor_skip_prefix(in, "\\''"))
			buffer_append_byte(out, '\'');
		else if (cursor_skip_prefix(in, "\\!'"))
			buffer_append_byte(out, '!');
		else
			return true;
	}
	return false;
}

static bool at_word_end(struct span in)
{
	return !in.size || ascii_is_space(in.data[0]);
}

/* 'KEY'='VALUE' or 'KEY'=; before git 2.31, 'KEY=VALUE' or 'KEY'. */
bool config_take_parameter(struct config_item *out, struct buffer *text, struct span *in)
{
	size_t key_size;

	buffer_clear(text);
	if (!take_quoted(text, in))
		return false;
	key_size = strcspn(buffer_string(text), "=");
	if (cursor_skip_prefix(in, "=")) {
		key_size = text->size;
		if (!at_word_end(*in)) {
			buffer_append_byte(text, '=');
			if (!take_quoted(text, in))
				return false;
		}
	}
	if (!at_word_end(*in))
		return false;
	while (in->size && at_word_end(*in))
		cursor_skip(in, 1);
	*out = (struct config_item){ .key = buffer_string(text) };
	if (!text->failed && key_size < text->size) {
		text->data[key_size] = '\0';
		out->value = out->key + key_size + 1;
	}
	return true;
}
