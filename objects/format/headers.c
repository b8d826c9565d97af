#include "objects/format/headers.h"

bool cursor_take_header(struct header *out, struct span *in)
{
	struct span rest = *in, line;
	size_t name_size = 0;

	if (!cursor_take_line(&line, &rest) || !line.size)
		return false;
	while (name_size < line.size && line.data[name_size] != ' ')
		name_size++;
	out->name = span_of(line.data, name_size);
	out->value.data = line.data + MIN_OF(name_size + 1, line.size);
	while (span_starts_with(rest, " "))
		cursor_take_line(&line, &rest);
	out->value.size = (size_t)(line.data + line.size - out->value.data);
	return cursor_take(&out->raw, in, in->size - rest.size);
}

void header_fold(struct buffer *out, struct span text)
{
	struct span line;

	while (cursor_take_line(&line, &text)) {
		buffer_append_byte(out, ' ');
		buffer_append(out, line.data, (size_t)(text.data - line.data));
	}
}

void header_unfold(struct buffer *out, struct span folded)
{
	struct span line;

	while (cursor_skip_prefix(&folded, " ") && cursor_take_line(&line, &folded))
		buffer_append(out, line.data, (size_t)(folded.data - line.data));
}

bool commit_header_is_known(struct span name)
{
	return span_is(name, "tree") || span_is(name, "parent") || span_is(name, "author") ||
	       span_is(name, "committer") || span_is(name, "encoding") ||
	       span_is(name, "mergetag") || span_starts_with(name, "gpgsig");
}
