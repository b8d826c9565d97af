#ifndef CLI_BENCH_REPO_ADVICE_H
#define CLI_BENCH_REPO_ADVICE_H

/* What choosing each algorithm would mean for the surveyed repository. */

#include "cli/bench/repo/speeds.h"
#include "cli/bench/table.h"

/* Fills in the zeroed @table, with a row for each of the @contenders that is a choice. */
MUST_CHECK int advice_tabulate(struct table *table, const struct contender *contenders,
			       size_t count, const struct survey *survey, struct vcs_error *err);

#endif
