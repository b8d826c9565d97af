#ifndef OBJECTS_COMPARE_COMPARE_H
#define OBJECTS_COMPARE_COMPARE_H

/*
 * Whether two repositories hold one history. This is a second opinion on a conversion, so it reads
 * no table and uses none of the code that translates; t/check-layers sees to that.
 */

#include "lib/parallel.h"
#include "objects/compare/report.h"
#include "objects/repo/repo.h"

/* Borrowed for the length of a comparison. Zero is the default for all. */
struct compare_options {
	struct string_list refs; /* globs that choose refs; none chooses all */
	struct string_list excludes;
	/* Equally many. Those that both sides have under "modules" need not be named. */
	struct string_list old_submodules;
	struct string_list new_submodules;
	bool skip_detection; /* use plain SHA-1 */
	unsigned threads;
	const struct progress *progress;
};

/* Fills the zeroed @report, which is to be released in any case. A difference is no failure. */
MUST_CHECK int compare_run(struct compare_report *report, struct vcs_repo *old,
			   struct vcs_repo *new, const struct compare_options *options,
			   struct vcs_error *err);

#endif
