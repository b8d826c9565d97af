#ifndef CLI_SUPPORT_STATS_H
#define CLI_SUPPORT_STATS_H

/* Time and peak memory by phase, as a job's progress reports tell the phases apart. */

#include <pthread.h>

#include "cli/support/json.h"
#include "lib/parallel.h"

#define STATS_MAX_PHASES 24

struct phase_stats {
	const char *name;
	double seconds;
	double cpu_seconds;
	uint64_t peak_memory; /* resident, without mapped files; 0 where the system does not say */
};

struct stats {
	struct progress progress; /* for the job; it passes each report on */
	const struct progress *next;
	struct phase_stats phases[STATS_MAX_PHASES];
	size_t count;
	struct phase_stats *current;
	double since;
	double cpu_since;
	double serial_share; /* of all CPU time, the part that more threads would not shorten */

	pthread_t sampler;
	atomic_bool sampling;
	atomic_uint_fast64_t peak;
};

/* @stats must not move until stats_stop(). */
void stats_start(struct stats *stats, const struct progress *next);
/* @workload is the job's; NULL if that failed. */
void stats_stop(struct stats *stats, const struct workload *workload);

void stats_print(const struct stats *stats);
/* Writes the members "phases" and "serial_share". */
void stats_print_json(struct json *json, const struct stats *stats);

#endif
