#ifndef OBJECTS_CONVERT_STRAGGLERS_STRAGGLERS_H
#define OBJECTS_CONVERT_STRAGGLERS_STRAGGLERS_H

/*
 * A straggler is a file that git wrote under a repository's old hash, having started before a
 * conversion in place or an undo. See docs/concurrency.md.
 */

#include "objects/convert/options.h"
#include "objects/convert/report.h"
#include "objects/repo/repo.h"

/* VCS_ECONFLICT, naming the cause and the remedy, if @repo has any. It only reads. */
MUST_CHECK int stragglers_check(const struct vcs_repo *repo, struct vcs_error *err);

/*
 * Translates them, keeps the originals, and says so in @report. Finishes a run that was
 * interrupted. The caller holds the repository's directory lock. @options->hash is unused.
 */
MUST_CHECK int stragglers_take_in(struct convert_report *report, struct vcs_repo *repo,
				  const struct convert_options *options, struct vcs_error *err);

#endif
