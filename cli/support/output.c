#include "cli/support/output.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/quote.h"

/* stdio remembers that a write failed, but not why. */
static atomic_int first_errno;
static atomic_bool line_was_lost;

static bool to_terminal(void)
{
	static atomic_int answer = -1;

	if (answer < 0)
		answer = isatty(STDOUT_FILENO);
	return answer;
}

static int check_write(bool written, struct vcs_error *err)
{
	if (!written && !first_errno)
		first_errno = errno;
	return output_check(err);
}

int output_check(struct vcs_error *err)
{
	int cause = first_errno;

	if (line_was_lost)
		return error_no_memory(err);
	if (!ferror(stdout))
		return 0;
	return error_set(err, VCS_EIO, "cannot write to standard output%s%s", cause ? ": " : "",
			 cause ? strerror(cause) : "");
}

int output_flush(struct vcs_error *err)
{
	return check_write(!fflush(stdout), err);
}

int output_write(UNUSED void *unused, struct span bytes, struct vcs_error *err)
{
	return check_write(!bytes.size || fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size,
			   err);
}

static int write_inert(struct span text, const char *kept, struct vcs_error *err)
{
	struct buffer inert = { 0 };
	int rc;

	for (size_t size = 0; text.size; size = 0) {
		/* strchr() finds the NUL too. */
		while (size < text.size && !(kept && strchr(kept, text.data[size])))
			size++;
		quote_inert(&inert, span_of(text.data, size));
		if (size < text.size)
			buffer_append_byte(&inert, text.data[size++]);
		cursor_skip(&text, size);
	}
	rc = buffer_check(&inert, err);
	if (!rc)
		rc = output_write(NULL, buffer_span(&inert), err);
	buffer_release(&inert);
	return rc;
}

void output_line(const char *format, ...)
{
	struct buffer line = { 0 };
	va_list args;

	va_start(args, format);
	if (to_terminal())
		buffer_vprintf(&line, format, args);
	else
		vprintf(format, args);
	va_end(args);
	if (line.failed || write_inert(buffer_span(&line), NULL, NULL) == VCS_ENOMEM)
		line_was_lost = true;
	putchar('\n');
	buffer_release(&line);
}

int output_text(struct span text, struct vcs_error *err)
{
	return to_terminal() ? write_inert(text, "\n\t", err) : output_write(NULL, text, err);
}

int output_buffer(struct buffer *text, struct vcs_error *err)
{
	int rc = buffer_check(text, err);

	if (!rc)
		rc = output_text(buffer_span(text), err);
	buffer_clear(text);
	return rc;
}
