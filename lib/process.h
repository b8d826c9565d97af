#ifndef LIB_PROCESS_H
#define LIB_PROCESS_H

/* Runs another program. No shell is involved, so no argument is ever interpreted. */

#include <sys/types.h>

#include "lib/buffer.h"

struct process {
	const char *const
		*argv; /* ends with NULL; a first word without a slash is sought in PATH */
	const char *const
		*env;	   /* "NAME=VALUE" to set, "NAME" to unset; ends with NULL; may be NULL */
	const char *dir;   /* where it starts; NULL for the current directory */
	struct span input; /* all of its standard input, which it need not read */
	struct buffer *output; /* its standard output is appended; NULL shares ours */
	struct buffer *errors; /* likewise its standard error */
};

/*
 * Waits for the program to end. *@status is its exit status, or 128 plus the signal that killed
 * it; neither makes this call fail. VCS_ENOTFOUND if there is no such program or directory.
 */
MUST_CHECK int process_run(int *status, const struct process *process, struct vcs_error *err);

/* A program to talk to. Zero-initialise. */
struct child {
	pid_t pid; /* 0 unless it runs */
	int to;	   /* its standard input */
	int from;  /* its standard output */
};

/* Uses the first three fields of @process. The program shares our standard error. */
MUST_CHECK int child_start(struct child *child, const struct process *process,
			   struct vcs_error *err);
void child_close_input(struct child *child);
/* Closes both pipes and waits. Returns the status as above; 0 if nothing runs, -1 if it is lost. */
int child_finish(struct child *child);

/*
 * One write(), which takes from @input; returns 0 or an errno value. A reader that has gone gives
 * EPIPE and no signal, whatever the handler is.
 */
int pipe_write_some(int fd, struct span *input);

#endif
