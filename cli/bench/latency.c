#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/bench/cycles.h"
#include "cli/bench/report.h"
#include "cli/bench/selection.h"
#include "cli/bench/timing.h"
#include "cli/support/progress.h"

#define ROUNDS 201
/* Counters move in steps of tens of cycles, so one sample is a chain of this many calls. */
#define CHAIN 32
#define LARGEST_SIZE 1024

static const size_t sizes[] = { 8, 31, 32, 63, 64, LARGEST_SIZE };

static struct {
	struct string_list algorithms;
	struct report_options report;
} opts;

static const struct option options[] = {
	ALGORITHMS_OPTION(&opts.algorithms),
	REPORT_OPTIONS(&opts.report),
	{ 0 },
};

enum {
	ALGORITHM,
	KERNEL,
	SIZE,
	CYCLES,
	PER_BYTE,
	SPREAD,
	CLOCK
};

static const struct column columns[] = {
	[ALGORITHM] = { "algorithm", "ALGORITHM", COLUMN_TEXT },
	[KERNEL] = { "kernel", "KERNEL", COLUMN_TEXT },
	[SIZE] = { "size", "SIZE", COLUMN_SIZE, .groups = true },
	[CYCLES] = { "cycles", "CYCLES", COLUMN_COUNT, .bar = true },
	[PER_BYTE] = { "cycles_per_byte", "PER BYTE", COLUMN_REAL },
	[SPREAD] = { "spread", "SPREAD", COLUMN_FRACTION },
	[CLOCK] = { "clock", NULL, COLUMN_TEXT },
	{ 0 },
};

struct probe {
	const struct vcs_hash *algorithm;
	size_t size;
	double samples[ROUNDS]; /* cycles a call */
};

/* Each call's address depends on the last digest, so the CPU cannot overlap the calls. */
static double time_chain(const struct cycle_clock *clock, const struct probe *probe,
			 const uint8_t *data, unsigned calls)
{
	const struct hash_kernel *kernel = hash_stream_kernel(probe->algorithm);
	uint8_t digest[HASH_MAX_DIGEST_SIZE] = { 0 };
	volatile uint8_t hidden_zero = 0;
	uint8_t zero = hidden_zero;
	struct hash_state state;
	uint64_t start = cycle_clock_read(clock);

	while (calls--) {
		hash_init_with(&state, probe->algorithm, kernel);
		hash_update(&state, data + (digest[0] & zero), probe->size);
		hash_final(digest, &state);
	}
	return (double)(int64_t)(cycle_clock_read(clock) - start) * clock->cycles_per_tick;
}

static double take_sample(const struct cycle_clock *clock, const struct probe *probe,
			  const uint8_t *data)
{
	double overhead;

	time_chain(clock, probe, data, CHAIN / 8); /* brings its code into the caches */
	overhead = time_chain(clock, probe, data, 0);
	return fmax(0, time_chain(clock, probe, data, CHAIN) - overhead) / CHAIN;
}

static int take_samples(struct probe *probes, size_t count, const struct cycle_clock *clock,
			struct vcs_error *err)
{
	struct meter meter = { progress_start(opts.report.quiet), "Timing", ROUNDS, 0 };
	_Alignas(CACHE_LINE) uint8_t data[LARGEST_SIZE];
	size_t *order = array_new(count, sizeof(*order));
	int rc = order ? 0 : error_no_memory(err);

	fill_with_noise(data, sizeof(data));
	for (size_t round = 0; !rc && round < ROUNDS; round++) {
		shuffle_indexes(order, count, round);
		for (size_t i = 0; i < count; i++)
			probes[order[i]].samples[round] =
				take_sample(clock, &probes[order[i]], data);
		rc = meter_advance(&meter, 0, 1, err);
	}
	free(order);
	return rc;
}

static int add_row(struct table *table, struct probe *probe, const struct cycle_clock *clock,
		   struct vcs_error *err)
{
	struct estimate cycles = estimate_from(probe->samples, ROUNDS);
	struct row row = { 0 };

	row.cells[ALGORITHM].text = probe->algorithm->name;
	row.cells[KERNEL].text = hash_stream_kernel(probe->algorithm)->name;
	row.cells[SIZE].number = (double)probe->size;
	row.cells[CYCLES].number = round(cycles.median);
	row.cells[PER_BYTE].number = cycles.median / (double)probe->size;
	row.cells[SPREAD].number = cycles.spread;
	row.cells[CLOCK].text = clock->name;
	return table_add(table, &row, err);
}

static int measure(struct table *table, const struct cycle_clock *clock, struct vcs_error *err)
{
	struct probe *probes;
	size_t count = 0;
	int rc;

	while (selected_algorithm(&opts.algorithms, count / ARRAY_SIZE(sizes)))
		count += ARRAY_SIZE(sizes);
	probes = array_new(count, sizeof(*probes));
	if (!probes)
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		probes[i].algorithm = selected_algorithm(&opts.algorithms, i / ARRAY_SIZE(sizes));
		probes[i].size = sizes[i % ARRAY_SIZE(sizes)];
	}
	rc = take_samples(probes, count, clock, err);
	for (size_t i = 0; !rc && i < count; i++)
		rc = add_row(table, &probes[i], clock, err);
	free(probes);
	table_sort(table, SIZE, PER_BYTE, false);
	return rc;
}

static void name_clock(const void *context)
{
	const struct cycle_clock *clock = context;

	printf("\nThe clock is %s: %s.\n", clock->name, clock->description);
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	char title[64];
	struct table table = { .columns = columns };
	struct chart chart = {
		.title = title,
		.panel = CHART_COLUMN(SIZE),
		.label = CHART_COLUMN(ALGORITHM),
		.algorithm = ALGORITHM,
		.value = PER_BYTE,
		.scale_each_panel = true,
	};
	struct cycle_clock clock;
	struct report report = { &table, &chart, .more_text = name_clock, .context = &clock };
	int rc = report_check(&opts.report, err);

	if (rc)
		return rc;
	cycle_clock_open(&clock);
	snprintf(title, sizeof(title), "Hash latency, cycles per byte (%s)", clock.name);
	rc = measure(&table, &clock, err);
	if (!rc)
		rc = report_print(&report, &opts.report, err);
	cycle_clock_close(&clock);
	table_release(&table);
	return rc;
}

const struct command bench_latency_command = {
	.name = "bench latency",
	.topic = TOPIC_HASHES,
	.summary = "Count the cycles that hashing a short message takes",
	.usage = "[--hash=A,B] [--json | --csv] [--svg=FILE]",
	.description =
		"Times whole hashes of 8, 31, 32, 63, 64 and 1024 bytes, each waiting for the one\n"
		"before, between fences and in shuffled order. Each row gives the median, and as\n"
		"its spread the median absolute deviation.\n"
		"\n"
		"The clock is the core's cycle counter ('perf') where the system allows it, and\n"
		"otherwise 'rdtsc' on x86-64 or 'cntvct' on AArch64. The report says which.",
	.examples = "vcs bench latency --hash=highwayhash64,siphash,siphash13",
	.options = options,
	.run = run,
};
