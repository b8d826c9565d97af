#include "cli/support/stats.h"

#include <stdio.h>
#include <time.h>

#include "cli/support/human.h"
#include "lib/system/system.h"

#define SAMPLE_NANOSECONDS 2000000

/* The kernel's own peak counts mapped packs, which are only cache, and cannot be had by phase. */
static void *sample(void *argument)
{
	struct stats *stats = argument;

	while (atomic_load(&stats->sampling)) {
		uint64_t now = system_private_memory();

		if (now > atomic_load(&stats->peak))
			atomic_store(&stats->peak, now);
		nanosleep(&(struct timespec){ 0, SAMPLE_NANOSECONDS }, NULL);
	}
	return NULL;
}

static void end_phase(struct stats *stats)
{
	double now = clock_seconds(), cpu_now = (double)clock() / CLOCKS_PER_SEC;
	uint64_t memory = system_private_memory(), peak = atomic_exchange(&stats->peak, memory);
	struct phase_stats *phase = stats->current;

	phase->seconds += now - stats->since;
	phase->cpu_seconds += cpu_now - stats->cpu_since;
	phase->peak_memory = MAX_OF(phase->peak_memory, MAX_OF(peak, memory));
	stats->since = now;
	stats->cpu_since = cpu_now;
}

/* A phase comes again for each submodule, and is then added up. */
static int note_report(void *payload, const char *name, uint64_t done, uint64_t total)
{
	struct stats *stats = payload;
	size_t at = 0;

	if (strcmp(name, stats->current->name) != 0) {
		end_phase(stats);
		while (at < stats->count && strcmp(name, stats->phases[at].name) != 0)
			at++;
		if (at == stats->count && at < STATS_MAX_PHASES)
			stats->phases[stats->count++].name = name;
		stats->current = &stats->phases[MIN_OF(at, stats->count - 1)];
	}
	return stats->next->report(stats->next->payload, name, done, total);
}

void stats_start(struct stats *stats, const struct progress *next)
{
	*stats = (struct stats){
		.progress = { .report = note_report, .payload = stats },
		.next = next,
		.phases = { { .name = "Reading refs" } },
		.count = 1,
		.current = stats->phases,
		.since = clock_seconds(),
		.cpu_since = (double)clock() / CLOCKS_PER_SEC,
		.sampling = true,
	};
	if (pthread_create(&stats->sampler, NULL, sample, stats))
		atomic_store(&stats->sampling, false);
}

void stats_stop(struct stats *stats, const struct workload *workload)
{
	double total = 0, shared = workload ? (double)workload->shared / 1e9 : 0;

	end_phase(stats);
	for (size_t i = 0; i < stats->count; i++)
		total += stats->phases[i].cpu_seconds;
	stats->serial_share = total > shared ? 1 - shared / total : 0;
	if (atomic_exchange(&stats->sampling, false))
		pthread_join(stats->sampler, NULL);
}

void stats_print(const struct stats *stats)
{
	printf("\n%-32s %8s %8s %12s\n", "PHASE", "SECONDS", "CPU", "PEAK MEMORY");
	for (const struct phase_stats *phase = stats->phases; phase < stats->phases + stats->count;
	     phase++)
		printf("%-32s %8.3f %8.3f %12s\n", phase->name, phase->seconds, phase->cpu_seconds,
		       human_size(phase->peak_memory).text);
	printf("\nWork that only one thread can do: %.1f%% of the CPU time\n",
	       100 * stats->serial_share);
}

void stats_print_json(struct json *json, const struct stats *stats)
{
	json_begin_array(json, "phases");
	for (const struct phase_stats *phase = stats->phases; phase < stats->phases + stats->count;
	     phase++) {
		json_begin_object(json, NULL);
		json_string(json, "name", phase->name);
		json_double(json, "seconds", phase->seconds);
		json_double(json, "cpu_seconds", phase->cpu_seconds);
		json_uint(json, "peak_memory_bytes", phase->peak_memory);
		json_end_object(json);
	}
	json_end_array(json);
	json_double(json, "serial_share", stats->serial_share);
}
