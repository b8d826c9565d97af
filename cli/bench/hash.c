#include <stdlib.h>

#include "cli/bench/overview.h"
#include "cli/bench/peers.h"
#include "cli/bench/report.h"
#include "cli/bench/selection.h"
#include "cli/bench/timing.h"
#include "cli/support/progress.h"

#define DEFAULT_SIZES "256,1k,8k,16k"
#define DEFAULT_SECONDS "10"

/* Messages start within this many bytes, which fit a second-level cache in either mode. */
#define WINDOW (256 * KIB)
#define MIN_MESSAGES 8
#define MAX_MESSAGES 96

static struct {
	struct string_list algorithms;
	const char *sizes;
	const char *seconds;
	bool all_kernels;
	bool long_table;
	struct report_options report;
} opts;

static const struct option options[] = {
	ALGORITHMS_OPTION(&opts.algorithms),
	{ 0, "sizes", OPTION_TEXT, .text = &opts.sizes, .value_name = "A,B",
	  .help = "message sizes (default: " DEFAULT_SIZES ")" },
	{ 0, "long", OPTION_FLAG, .flag = &opts.long_table,
	  .help = "print a row for each timing, with kernel and spread" },
	{ 0, "all-kernels", OPTION_FLAG, .flag = &opts.all_kernels,
	  .help = "add the slower kernels and the installed libraries" },
	{ 0, "seconds", OPTION_TEXT, .text = &opts.seconds, .value_name = "N",
	  .help = "stop after about N seconds (default: " DEFAULT_SECONDS ")" },
	REPORT_OPTIONS(&opts.report),
	{ 0 },
};

enum {
	ALGORITHM,
	KERNEL,
	MODE,
	SIZE,
	RATE,
	SPREAD,
	CHOSEN,
	LIBRARY
};

static const struct column columns[] = {
	[ALGORITHM] = { "algorithm", "ALGORITHM", COLUMN_TEXT },
	[KERNEL] = { "kernel", "KERNEL", COLUMN_TEXT },
	[MODE] = { "mode", "MODE", COLUMN_TEXT },
	[SIZE] = { "size", "SIZE", COLUMN_SIZE, .groups = true },
	[RATE] = { "bytes_per_second", "MB/s", COLUMN_RATE, .bar = true },
	[SPREAD] = { "spread", "SPREAD", COLUMN_FRACTION },
	[CHOSEN] = { "chosen", NULL, COLUMN_FLAG },
	[LIBRARY] = { "library", NULL, COLUMN_FLAG },
	{ 0 },
};

/* One row's worth of work. It has either a @kernel or a @peer, which it owns. */
struct bench_candidate {
	const struct vcs_hash *algorithm;
	const struct hash_kernel *kernel;
	struct peer *peer;
	bool batch;
	size_t size;
	size_t messages; /* in one repeat */
	struct hash_job jobs[MAX_MESSAGES];
};

struct field {
	struct bench_candidate *candidates;
	size_t count;
	size_t capacity;
	uint8_t *data;
	_Alignas(32) uint8_t digests[MAX_MESSAGES][HASH_MAX_DIGEST_SIZE];
};

static void run_batch(void *context, uint64_t repeats)
{
	const struct bench_candidate *candidate = context;

	while (repeats--)
		hash_batch_with(candidate->algorithm, candidate->kernel, candidate->jobs,
				candidate->messages);
}

static void run_single(void *context, uint64_t repeats)
{
	const struct bench_candidate *candidate = context;
	const struct hash_job *end = candidate->jobs + candidate->messages;
	struct hash_state state;

	while (repeats--) {
		for (const struct hash_job *job = candidate->jobs; job < end; job++) {
			hash_init_with(&state, candidate->algorithm, candidate->kernel);
			hash_update(&state, job->data, job->size);
			hash_final(job->digest, &state);
		}
	}
}

static void run_peer(void *context, uint64_t repeats)
{
	const struct bench_candidate *candidate = context;
	const struct hash_job *end = candidate->jobs + candidate->messages;

	while (repeats--)
		for (const struct hash_job *job = candidate->jobs; job < end; job++)
			peer_hash(job->digest, candidate->peer, job->data, job->size);
}

static size_t count_messages(const struct bench_candidate *candidate)
{
	size_t count = MIN_OF(WINDOW / candidate->size, MAX_MESSAGES);
	size_t lanes;

	if (!candidate->batch)
		return MAX_OF(count, 1);
	/* Messages of one size end together, so any left over would run with lanes empty. */
	lanes = candidate->kernel->lanes;
	count = (MAX_OF(count, MIN_MESSAGES) + lanes - 1) / lanes * lanes;
	return count > MAX_MESSAGES ? count - lanes : count;
}

/* Takes @entry's peer over, also on failure. */
static int enter(struct field *field, const struct bench_candidate *entry, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(field->candidates, field->capacity, field->count + 1, err);
	struct bench_candidate *candidate;

	if (rc) {
		peer_free(entry->peer);
		return rc;
	}
	candidate = &field->candidates[field->count++];
	*candidate = *entry;
	candidate->messages = count_messages(candidate);
	for (size_t i = 0; i < candidate->messages; i++)
		candidate->jobs[i] = (struct hash_job){
			.data = field->data +
				i * MIN_OF(entry->size, WINDOW / MIN_MESSAGES) % WINDOW,
			.size = entry->size,
			.digest = field->digests[i],
		};
	return 0;
}

static bool is_chosen(const struct bench_candidate *candidate)
{
	return candidate->kernel == (candidate->batch ? hash_batch_kernel(candidate->algorithm) :
							hash_stream_kernel(candidate->algorithm));
}

static int enter_algorithm(struct field *field, const struct vcs_hash *algorithm, size_t size,
			   struct vcs_error *err)
{
	struct bench_candidate entry = { .algorithm = algorithm, .size = size };
	int rc = 0;

	for (size_t i = 0; !rc && (entry.kernel = hash_kernel_at(algorithm, i)); i++) {
		for (int batch = 0; !rc && batch <= 1; batch++) {
			entry.batch = batch;
			if (is_chosen(&entry) ||
			    (opts.all_kernels && entry.batch == (entry.kernel->lanes > 1)))
				rc = enter(field, &entry, err);
		}
	}
	entry.batch = false;
	for (size_t i = 0; !rc && opts.all_kernels && i < peer_count(); i++) {
		rc = peer_open(&entry.peer, i, algorithm, err);
		if (!rc && entry.peer)
			rc = enter(field, &entry, err);
	}
	return rc;
}

static int field_fill(struct field *field, const struct sizes *sizes, struct vcs_error *err)
{
	size_t data_size =
		(WINDOW + sizes->items[sizes->count - 1]) / CACHE_LINE * CACHE_LINE + CACHE_LINE;
	const struct vcs_hash *algorithm;
	int rc = 0;

	field->data = aligned_alloc(CACHE_LINE, data_size);
	if (!field->data)
		return error_no_memory(err);
	fill_with_noise(field->data, data_size);
	for (size_t i = 0; !rc && (algorithm = selected_algorithm(&opts.algorithms, i)); i++) {
		for (size_t j = 0; !rc && j < sizes->count; j++) {
			rc = enter_algorithm(field, algorithm, sizes->items[j], err);
			if (!rc && algorithm == hash_sha1())
				rc = enter_algorithm(field, hash_sha1dc(), sizes->items[j], err);
		}
	}
	return rc;
}

static void field_release(struct field *field)
{
	for (size_t i = 0; i < field->count; i++)
		peer_free(field->candidates[i].peer);
	free(field->candidates);
	free(field->data);
}

static int add_row(struct table *table, const struct trial *trial, struct vcs_error *err)
{
	const struct bench_candidate *candidate = trial->context;
	struct row row = { 0 };

	row.cells[ALGORITHM].text = candidate->algorithm->name;
	row.cells[KERNEL].text =
		candidate->peer ? peer_name(candidate->peer) : candidate->kernel->name;
	row.cells[MODE].text = candidate->batch ? "batch" : "single";
	row.cells[SIZE].number = (double)candidate->size;
	row.cells[RATE].number =
		(double)(candidate->size * candidate->messages) / trial->seconds.median;
	row.cells[SPREAD].number = trial->seconds.spread;
	row.cells[CHOSEN].number = is_chosen(candidate);
	row.cells[LIBRARY].number = candidate->peer != NULL;
	return table_add(table, &row, err);
}

static int measure(struct table *table, struct field *field, double seconds, struct vcs_error *err)
{
	struct trial *trials = array_new(field->count, sizeof(*trials));
	int rc;

	if (!trials)
		return error_no_memory(err);
	for (size_t i = 0; i < field->count; i++) {
		struct bench_candidate *candidate = &field->candidates[i];

		trials[i].context = candidate;
		trials[i].run = candidate->batch ? run_batch : run_single;
		if (candidate->peer)
			trials[i].run = run_peer;
	}
	rc = trials_run(trials, field->count, seconds, progress_start(opts.report.quiet), err);
	for (size_t i = 0; !rc && i < field->count; i++)
		rc = add_row(table, &trials[i], err);
	free(trials);
	table_sort(table, SIZE, RATE, true);
	return rc;
}

static void print_overview(const void *table)
{
	overview_print(&(struct overview){ ALGORITHM, MODE, SIZE, RATE }, table);
}

static int run(UNUSED const struct arguments *args, struct vcs_error *err)
{
	struct table table = { .columns = columns };
	struct chart chart = {
		.title = "Hash throughput on one thread, MB/s",
		.panel = CHART_COLUMN(SIZE),
		.label = CHART_COLUMN(ALGORITHM) | (opts.all_kernels ? CHART_COLUMN(KERNEL) : 0),
		.algorithm = ALGORITHM,
		.mode = MODE,
		.value = RATE,
	};
	struct report report = {
		.results = &table,
		.chart = &chart,
		.context = &table,
		.overview = opts.long_table || opts.all_kernels ? NULL : print_overview,
	};
	struct field field = { 0 };
	struct sizes sizes;
	double seconds;
	int rc = parse_sizes(&sizes, opts.sizes ? opts.sizes : DEFAULT_SIZES, err);

	if (!rc)
		rc = parse_seconds(&seconds, opts.seconds ? opts.seconds : DEFAULT_SECONDS, err);
	if (!rc)
		rc = report_check(&opts.report, err);
	if (!rc)
		rc = field_fill(&field, &sizes, err);
	if (!rc)
		rc = measure(&table, &field, seconds, err);
	if (!rc)
		rc = report_print(&report, &opts.report, err);
	field_release(&field);
	table_release(&table);
	return rc;
}

const struct command bench_hash_command = {
	.name = "bench hash",
	.topic = TOPIC_HASHES,
	.summary = "Measure each algorithm's throughput on this CPU",
	.usage = "[--hash=A,B] [--sizes=A,B] [--long] [OPTIONS]",
	.description =
		"Hashes messages of each size on one thread, one at a time ('single') and many at\n"
		"once ('batch'). Candidates are warmed up and take short turns, and the median\n"
		"counts. A MB is 10^6 bytes. SHA-1 is timed plain, and as 'sha1dc' with collision\n"
		"detection.\n"
		"\n"
		"Each algorithm gets one row. --long, JSON and CSV have one for each timing, with\n"
		"its kernel, and as its spread the median absolute deviation.\n"
		"\n"
		"--all-kernels implies --long. It adds OpenSSL, libgit2, libb2, libsodium and\n"
		"libhighwayhash where they are installed, in rows named '*.so'. JSON and CSV mark\n"
		"those as 'library', and the kernels that vcs itself uses as 'chosen'.",
	.examples = "vcs bench hash --svg=hashes.svg\n"
		    "vcs bench hash --hash=sha256,blake2b --sizes=1k,1M --all-kernels",
	.options = options,
	.run = run,
};
