#ifndef CLI_SUPPORT_PROGRESS_H
#define CLI_SUPPORT_PROGRESS_H

#include <stdbool.h>

#include "lib/parallel.h"
#include "vcs/convert.h"

/*
 * What to hand the library for a long job. It keeps one line on standard error up to date, if
 * that is a terminal and not @quiet. In any case it cancels the job on SIGINT, SIGTERM or SIGHUP.
 */
const struct progress *progress_start(bool quiet);

/* Options for a conversion that reports to @progress. */
static inline struct vcs_convert_options progress_convert_options(const struct progress *progress,
								  const struct vcs_hash *hash,
								  unsigned threads)
{
	return (struct vcs_convert_options){ sizeof(struct vcs_convert_options), hash,
					     .threads = threads, .progress = progress->report,
					     .payload = progress->payload };
}

/* Erases the line. Messages do so by themselves; call it before printing results. */
void progress_clear(void);

#endif
