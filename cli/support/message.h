#ifndef CLI_SUPPORT_MESSAGE_H
#define CLI_SUPPORT_MESSAGE_H

/* What vcs says on standard error, and the statuses it exits with. */

#include "lib/error.h"
#include "lib/hash/hash.h"

enum exit_status {
	STATUS_DONE = 0,
	STATUS_NO = 1, /* failed, or the answer is no; returned by a command, it prints nothing */
	STATUS_USAGE = 2,
	STATUS_CHOICE = 3,
};

/* `return usage_error(err, "--tag does not go with --check");` */
#define usage_error(err, ...) (error_write((err), VCS_EINVALID, __VA_ARGS__), STATUS_USAGE)

/* Each prints one message, with control characters made inert. Any thread may call them. */
void message(const char *format, ...) PRINTF_LIKE(1, 2);
void message_error(const char *format, ...) PRINTF_LIKE(1, 2);
void message_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void message_note(const char *format, ...) PRINTF_LIKE(1, 2);

/* Says, once a run, that ids under @hash can be forged; nothing for a cryptographic hash. */
void message_if_steerable(const struct vcs_hash *hash);

#endif
