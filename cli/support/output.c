#include "cli/support/output.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

/* stdio remembers that a write failed, but not why. */
static atomic_int first_errno;

static int check_write(bool written, struct vcs_error *err)
{
	if (!written && !first_errno)
		first_errno = errno;
	return output_check(err);
}

int output_check(struct vcs_error *err)
{
	int cause = first_errno;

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

int output_buffer(struct buffer *text, struct vcs_error *err)
{
	int rc = buffer_check(text, err);

	if (!rc)
		rc = output_write(NULL, buffer_span(text), err);
	buffer_clear(text);
	return rc;
}
