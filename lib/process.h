#ifndef LIB_PROCESS_H
#define LIB_PROCESS_H

/* Runs another program. No shell is involved, so no argument is ever interpreted. */

#include "lib/buffer.h"

struct process {
	const char *const
		*argv;		/* ends with NULL; a first word without a slash is sought in PATH */
	const char *const *env; /* "NAME=VALUE" on top of our own; ends with NULL; may be NULL */
	const char *dir;	/* where it starts; NULL for the current directory */
	struct span input;	/* all of its standard input, which it need not read */
	struct buffer *output;	/* its standard output is appended; NULL shares ours */
	struct buffer *errors;	/* likewise its standard error */
};

/*
 * Waits for the program to end. *@status is its exit status, or 128 plus the signal that killed
 * it; neither makes this call fail. VCS_ENOTFOUND if there is no such program or directory.
 */
MUST_CHECK int process_run(int *status, const struct process *process, struct vcs_error *err);

#endif
