#include "lib/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct vcs_error *err, const char *cause)
{
	size_t used = strlen(err->message);

	snprintf(err->message + used, sizeof(err->message) - used, ": %s", cause);
}

void error_write(struct vcs_error *err, int code, const char *format, ...)
{
	va_list args;

	if (!err)
		return;
	err->code = code;
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
}

int error_write_errno(struct vcs_error *err, const char *format, ...)
{
	int cause = errno;
	int code = VCS_EIO;
	va_list args;

	if (cause == ENOENT || cause == ENOTDIR)
		code = VCS_ENOTFOUND;
	else if (cause == ENOMEM)
		code = VCS_ENOMEM;
	if (!err)
		return code;
	err->code = code;
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	append_cause(err, strerror(cause));
	errno = cause;
	return code;
}

void error_prepend(struct vcs_error *err, const char *format, ...)
{
	struct vcs_error cause;
	va_list args;

	if (!err)
		return;
	cause = *err;
	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	append_cause(err, cause.message);
}
