#ifndef LIB_SYSTEM_PROCESSES_H
#define LIB_SYSTEM_PROCESSES_H

/* The kernel's table of processes. Each system has a file of its own; lib/running.h is the user. */

#include "lib/file.h"

/* @name is the program's, cut to 15 bytes or more. */
typedef int process_visitor(void *context, uint64_t pid, struct span name, struct vcs_error *err);

MUST_CHECK int processes_each(process_visitor *visit, void *context, struct vcs_error *err);
/* This process, as the table numbers it. */
uint64_t processes_self(void);

/* For a process that has ended or is not ours to look at, these give 0, false, or nothing. */
MUST_CHECK int processes_parent(uint64_t *out, uint64_t pid, struct vcs_error *err);
bool processes_current_dir(struct path *out, uint64_t pid);
/* Fills two empty buffers with words, each ended by a NUL. */
MUST_CHECK int processes_command(struct buffer *arguments, struct buffer *environment, uint64_t pid,
				 struct vcs_error *err);

#endif
