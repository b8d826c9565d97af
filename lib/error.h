#ifndef LIB_ERROR_H
#define LIB_ERROR_H

#include "lib/compiler.h"
#include "vcs/error.h"

/*
 * `return error_set(err, VCS_ECORRUPT, "%s: bad header", path);`
 *
 * Each of these fills @err, which may be NULL, and yields the code. They are macros so that
 * compilers and analysers can see that the result is never zero.
 */
#define error_set(err, code, ...) (error_write((err), (code), __VA_ARGS__), (code))
#define error_no_memory(err) error_set((err), VCS_ENOMEM, "out of memory")
/* Appends ": " and errno's text; the code is VCS_ENOTFOUND, VCS_ENOMEM or VCS_EIO. */
#define error_from_errno(err, ...) error_nonzero(error_write_errno((err), __VA_ARGS__))
/* Puts "CONTEXT: " before the message of a failure @code that @err already describes. */
#define error_wrap(err, code, ...) (error_prepend((err), __VA_ARGS__), (code))

void error_write(struct vcs_error *err, int code, const char *format, ...) PRINTF_LIKE(3, 4);
int error_write_errno(struct vcs_error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_prepend(struct vcs_error *err, const char *format, ...) PRINTF_LIKE(2, 3);

static inline int error_nonzero(int code)
{
	return code < 0 ? code : VCS_EIO;
}

#endif
