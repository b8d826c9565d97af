#include "objects/worktree/commit/message.h"

#include <strings.h>

#include "lib/ascii.h"
#include "lib/quote.h"

/* The two keys are one setting, so the later wins. */
static const char *comment_prefix(const struct config *config)
{
	const char *prefix = "#";

	for (size_t i = 0; i < config->count; i++) {
		const struct config_entry *entry = &config->entries[i];

		if (entry->value && *entry->value &&
		    (!strcmp(entry->key, "core.commentchar") ||
		     !strcmp(entry->key, "core.commentstring")))
			prefix = entry->value;
	}
	/* "auto" picks a character that starts no line. */
	return strcasecmp(prefix, "auto") ? prefix : NULL;
}

int cleanup_from_config(struct cleanup *out, const struct config *config, struct vcs_error *err)
{
	const char *mode = "default";
	int rc = config_get_string(&mode, config, "commit.cleanup", err);

	*out = (struct cleanup){ .verbatim = !strcmp(mode, "verbatim") };
	if (!strcmp(mode, "strip"))
		out->comment = comment_prefix(config);
	else if (!out->verbatim && strcmp(mode, "default") != 0 &&
		 strcmp(mode, "whitespace") != 0 && strcmp(mode, "scissors") != 0)
		rc = error_set(
			err, VCS_EINVALID,
			"commit.cleanup is '%s', not default, strip, whitespace, scissors or verbatim",
			mode);
	return rc;
}

static bool take_trimmed_line(struct span *line, struct span *in)
{
	if (!cursor_take_line(line, in))
		return false;
	while (line->size && ascii_is_space(line->data[line->size - 1]))
		line->size--;
	return true;
}

int message_clean(struct buffer *message, struct cleanup cleanup, struct vcs_error *err)
{
	struct span in = buffer_span(message), line;
	struct buffer out = { 0 };
	bool gap = false;

	if (cleanup.verbatim || message->failed)
		return buffer_check(message, err);
	while (take_trimmed_line(&line, &in)) {
		if (cleanup.comment && span_starts_with(line, cleanup.comment))
			continue;
		if (line.size) {
			buffer_append_string(&out, gap && out.size ? "\n" : "");
			buffer_append_span(&out, line);
			buffer_append_byte(&out, '\n');
		}
		gap = !line.size;
	}
	buffer_release(message);
	*message = out;
	return buffer_check(message, err);
}

int message_check(struct span message, struct cleanup cleanup, struct vcs_error *err)
{
	struct span line;

	if (message.size && memchr(message.data, '\0', message.size))
		return error_set(err, VCS_EINVALID, "a commit message cannot hold a NUL byte");
	while (take_trimmed_line(&line, &message))
		if (cleanup.verbatim || (line.size && !span_starts_with(line, "Signed-off-by: ")))
			return 0;
	return error_set(err, VCS_EINVALID, "the commit message is empty; nothing was committed");
}

void message_subject(struct buffer *out, struct span message)
{
	struct span line;
	bool started = false;

	if (cursor_take_until(&line, &message, '\0'))
		message = line;
	while (take_trimmed_line(&line, &message) && (line.size || !started)) {
		buffer_append_string(out, started ? " " : "");
		buffer_append_span(out, line);
		started = line.size;
	}
}

bool encoding_is_utf8(struct span name)
{
	const char *text = (const char *)name.data;

	return !name.size ||
	       (name.size == strlen("utf-8") && !strncasecmp(text, "utf-8", name.size)) ||
	       (name.size == strlen("utf8") && !strncasecmp(text, "utf8", name.size));
}

static bool is_noncharacter(uint32_t code_point)
{
	return (code_point & 0xfffe) == 0xfffe || (code_point >= 0xfdd0 && code_point <= 0xfdef);
}

void append_as_utf8(struct buffer *out, struct span text)
{
	while (text.size) {
		struct span rest = text;
		uint32_t code_point;

		if (cursor_take_utf8(&code_point, &rest) && !is_noncharacter(code_point)) {
			buffer_append(out, text.data, text.size - rest.size);
			text = rest;
		} else {
			buffer_append_byte(out, 0xc0 | text.data[0] >> 6);
			buffer_append_byte(out, 0x80 | (text.data[0] & 0x3f));
			cursor_skip(&text, 1);
		}
	}
}
