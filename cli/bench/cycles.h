#ifndef CLI_BENCH_CYCLES_H
#define CLI_BENCH_CYCLES_H

/* The best count of CPU cycles that this process can get. */

#include <stdint.h>

struct cycle_clock {
	const char *name;
	const char *description;
	double cycles_per_tick;
	int perf_fd; /* or -1 */
};

void cycle_clock_open(struct cycle_clock *clock);
void cycle_clock_close(struct cycle_clock *clock);

/* In ticks. Earlier instructions finish before it, and later ones start after it. */
uint64_t cycle_clock_read(const struct cycle_clock *clock);

#endif
