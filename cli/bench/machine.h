#ifndef CLI_BENCH_MACHINE_H
#define CLI_BENCH_MACHINE_H

/* What a reader needs to know of the machine to make sense of its figures. */

#include "cli/support/json.h"

struct machine {
	char cpu[128];
	char architecture[72];
	char system[144];
	char features[64]; /* those that our kernels may use, with spaces between */
	unsigned cpus;
	char summary[320]; /* one line for people */
};

void machine_describe(struct machine *out);
/* Writes the member "machine". */
void machine_print_json(struct json *json);

#endif
