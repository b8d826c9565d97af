#include <math.h>
#include <stdio.h>

#include "cli/bench/gaps.h"
#include "cli/bench/report.h"
#include "cli/bench/selection.h"
#include "cli/support/human.h"
#include "cli/support/progress.h"

#define FIRST_SIZE 256
#define LAST_SIZE (4 * MIB)
#define LONG_RUN_SECONDS 30

static struct {
	struct string_list algorithms;
	uint64_t max_size;
	unsigned threads;
	struct report_options report;
} opts = { .max_size = 4 * KIB };

static const struct option options[] = {
	ALGORITHMS_OPTION(&opts.algorithms),
	{ 0, "max-size", OPTION_SIZE, .number = &opts.max_size,
	  .help = "the largest message, from 256 to 4M (default: 4k)" },
	THREADS_OPTION(&opts.threads),
	REPORT_OPTIONS(&opts.report),
	{ 0 },
};

enum {
	ALGORITHM,
	SIZE,
	PERMUTATIONS,
	ZERO_BITS,
	EXPECTED
};

static const struct column columns[] = {
	[ALGORITHM] = { "algorithm", "ALGORITHM", COLUMN_TEXT },
	[SIZE] = { "size", "SIZE", COLUMN_SIZE, .groups = true },
	[PERMUTATIONS] = { "permutations", "PERMUTATIONS", COLUMN_COUNT },
	[ZERO_BITS] = { "zero_bits", "ZERO BITS", COLUMN_COUNT, .bar = true },
	[EXPECTED] = { "expected_zero_bits", "IDEAL", COLUMN_REAL },
	{ 0 },
};

static const struct chart chart = {
	.title = "Bit rot: leading zero bits of the smallest gap between digests",
	.style = CHART_LINES,
	.panel = CHART_COLUMN(ALGORITHM),
	.label = CHART_COLUMN(SIZE),
	.algorithm = ALGORITHM,
	.value = ZERO_BITS,
	.reference = EXPECTED,
};

/*
 * Each size takes every algorithm in turn, and each turn is the same number of bytes. So the
 * last size that was completed gives the pace of the whole mix, on this machine as it is loaded.
 */
struct forecast {
	const struct progress *display;
	uint64_t total; /* bytes */
	uint64_t finished;
	double seconds_per_byte; /* 0 until a size is complete */
	bool announced;
};

static struct human human_duration(double seconds)
{
	struct human out;

	if (seconds < 100)
		snprintf(out.text, sizeof(out.text), "%.0f s", ceil(seconds));
	else if (seconds < 100 * 60)
		snprintf(out.text, sizeof(out.text), "%.0f min", seconds / 60);
	else
		snprintf(out.text, sizeof(out.text), "%.0f h", seconds / 3600);
	return out;
}

static double seconds_left(const struct forecast *forecast, uint64_t done)
{
	return (double)(forecast->total - done) * forecast->seconds_per_byte;
}

static int show_progress(void *payload, const char *phase, uint64_t done, UNUSED uint64_t total)
{
	const struct forecast *forecast = payload;
	char text[96];

	done += forecast->finished;
	if (forecast->seconds_per_byte > 0) {
		snprintf(text, sizeof(text), "MiB hashed (%s, about %s left)", phase,
			 human_duration(seconds_left(forecast, done)).text);
		phase = text;
	}
	return forecast->display->report(forecast->display->payload, phase, done / MIB,
					 forecast->total / MIB);
}

static int measure(struct table *table, const struct vcs_hash *algorithm, size_t size,
		   struct forecast *forecast, struct vcs_error *err)
{
	struct progress progress = { .report = show_progress, .payload = forecast };
	struct meter meter = { &progress, algorithm->name, gaps_work(size), 0 };
	unsigned threads = parallel_thread_count(opts.threads);
	struct row row = { 0 };
	unsigned zero_bits;
	int rc = gaps_measure(&zero_bits, algorithm, size, threads, &meter, err);

	if (rc)
		return rc;
	forecast->finished += meter.total;
	row.cells[ALGORITHM].text = algorithm->name;
	row.cells[SIZE].number = (double)size;
	row.cells[PERMUTATIONS].number = (double)size * GAPS_RUNS;
	row.cells[ZERO_BITS].number = zero_bits;
	row.cells[EXPECTED].number = gaps_expected(algorithm, size);
	return table_add(table, &row, err);
}

static int measure_size(struct table *table, size_t size, struct forecast *forecast,
			struct vcs_error *err)
{
	const struct vcs_hash *algorithm;
	uint64_t before = forecast->finished;
	double seconds = clock_seconds();
	int rc = 0;

	for (size_t i = 0; !rc && (algorithm = selected_algorithm(&opts.algorithms, i)); i++)
		rc = measure(table, algorithm, size, forecast, err);
	if (rc)
		return rc;
	seconds = clock_seconds() - seconds;
	forecast->seconds_per_byte = seconds / (double)(forecast->finished - before);

	/* On short messages the cost of each call hides the pace of long ones. */
	if (size < 4 * KIB || seconds < 0.5 || forecast->announced || opts.report.quiet)
		return 0;
	seconds = seconds_left(forecast, forecast->finished);
	forecast->announced = seconds > LONG_RUN_SECONDS;
	if (forecast->announced)
		message_note("about %s to go; half the --max-size takes a quarter of the time",
			     human_duration(seconds).text);
	return 0;
}

static void explain(UNUSED const void *context)
{
	puts("\nAn ideal hash scores from 3 below to 6 above IDEAL 98 times in 100.\n"
	     "Far more means that damaged messages come close to colliding.");
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct table table = { .columns = columns };
	struct report report = { &table, &chart, .more_text = explain };
	struct forecast forecast = { 0 };
	int rc;

	if (opts.max_size < FIRST_SIZE || opts.max_size > LAST_SIZE)
		return usage_error(err, "--max-size takes a size from 256 to 4M");
	rc = report_check(&opts.report, err);
	forecast.display = progress_start(opts.report.quiet);
	for (size_t size = FIRST_SIZE; size <= opts.max_size; size *= 2)
		for (size_t i = 0; selected_algorithm(&opts.algorithms, i); i++)
			forecast.total += gaps_work(size);
	for (size_t size = FIRST_SIZE; !rc && size <= opts.max_size; size *= 2)
		rc = measure_size(&table, size, &forecast, err);
	if (!rc)
		rc = report_print(&report, &opts.report, err);
	table_release(&table);
	return rc;
}

const struct command bench_bitrot_command = {
	.name = "bench bitrot",
	.topic = TOPIC_HASHES,
	.summary = "Test how far apart digests stay when bits flip",
	.usage = "[--hash=A,B] [--max-size=BYTES] [OPTIONS]",
	.description =
		"Repeats MinIO's experiment on messages of 256 bytes, 512 and so on: flips each\n"
		"of the 36 runs of adjacent bits in each byte, sorts the digests, and counts the\n"
		"leading zero bits of the smallest gap. Beside it stands an ideal hash's mean.\n"
		"Keyed algorithms get the key 255, 254, 253...\n"
		"\n"
		"Twice the size takes four times as long. Memory is 864 bytes for each byte of\n"
		"the message.",
	.examples = "vcs bench bitrot\n"
		    "vcs bench bitrot --hash=highwayhash,poly1305 --max-size=64k --svg=rot.svg",
	.options = options,
	.run = run,
};
