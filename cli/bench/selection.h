#ifndef CLI_BENCH_SELECTION_H
#define CLI_BENCH_SELECTION_H

/* What the options ask a benchmark to measure, and for how long. */

#include "cli/support/command.h"

#define SELECTION_MAX_SIZES 32
#define SELECTION_MAX_SIZE (64 * MIB)

struct sizes {
	size_t items[SELECTION_MAX_SIZES]; /* rising, each once */
	size_t count;
};

/* clang-format off */
#define ALGORITHMS_OPTION(target) \
	{ 0, "hash", OPTION_ALGORITHM, .list = (target), \
	  .help = "measure only these algorithms (default: all)" }
/* clang-format on */

/* The algorithms that @names lists, or all if it is empty, each once; NULL past the last. */
const struct vcs_hash *selected_algorithm(const struct string_list *names, size_t index);
/* For a name in the results. Those that the registry lacks are variants of SHA-1. */
bool names_secure_algorithm(const char *name);

/* A list such as "256,1k,1M". */
MUST_CHECK int parse_sizes(struct sizes *out, const char *text, struct vcs_error *err);
MUST_CHECK int parse_seconds(double *out, const char *text, struct vcs_error *err);

#endif
