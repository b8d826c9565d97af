#ifndef CLI_BENCH_OVERVIEW_H
#define CLI_BENCH_OVERVIEW_H

#include "cli/bench/table.h"

/* Which columns of a table hold what. */
struct overview {
	size_t algorithm, mode, size, rate;
};

/*
 * Prints a line for each algorithm, the secure ones first. @table is sorted by size and then by
 * falling rate, and has one row for each algorithm, size and mode.
 */
void overview_print(const struct overview *overview, const struct table *table);

#endif
