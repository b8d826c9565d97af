#ifndef CLI_SUPPORT_PROGRESS_H
#define CLI_SUPPORT_PROGRESS_H

#include <stdbool.h>

#include "lib/parallel.h"

/*
 * What to hand the library for a long job. It keeps one line on standard error up to date, if
 * that is a terminal and not @quiet. In any case it cancels the job on SIGINT, SIGTERM or SIGHUP.
 */
const struct progress *progress_start(bool quiet);

/* Erases the line. Messages do so by themselves; call it before printing results. */
void progress_clear(void);

#endif
