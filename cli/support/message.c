#include "cli/support/message.h"

#include <stdio.h>

#include "cli/support/output.h"
#include "cli/support/progress.h"
#include "lib/quote.h"

/* Later lines are indented, so that a name with a newline cannot pass for a message. */
static void append_lines(struct buffer *out, struct span text, size_t indent)
{
	struct span line;

	while (cursor_take_line(&line, &text)) {
		quote_inert(out, line);
		buffer_printf(out, "\n%*s", text.size ? (int)indent : 0, "");
	}
}

PRINTF_LIKE(2, 0) static void print_message(const char *label, const char *format, va_list args)
{
	struct buffer text = { 0 }, shown = { 0 };

	buffer_vprintf(&text, format, args);
	buffer_append_string(&shown, label);
	append_lines(&shown, buffer_span(&text), strlen(label));

	/* Keeps results and messages in order where both go to one file. */
	(void)output_flush(NULL);
	progress_clear();
	if (text.failed || shown.failed)
		fprintf(stderr, "%sout of memory\n", label);
	else
		fputs(buffer_string(&shown), stderr);
	buffer_release(&text);
	buffer_release(&shown);
}

#define DEFINE_MESSAGE(name, label)                 \
	void name(const char *format, ...)          \
	{                                           \
		va_list args;                       \
		va_start(args, format);             \
		print_message(label, format, args); \
		va_end(args);                       \
	}

DEFINE_MESSAGE(message, "")
DEFINE_MESSAGE(message_error, "error: ")
DEFINE_MESSAGE(message_warning, "warning: ")
DEFINE_MESSAGE(message_note, "note: ")

void message_if_steerable(const struct vcs_hash *hash)
{
	static bool said;

	if (said || !(hash->flags & HASH_STEERABLE))
		return;
	said = true;
	message_note("%s guards against accidents, not adversaries: its key is public,\n"
		     "so anyone can craft two objects with one id",
		     hash->name);
}
