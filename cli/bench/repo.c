#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/bench/libgit2.h"
#include "cli/bench/repo/advice.h"
#include "cli/bench/repo/store.h"
#include "cli/bench/report.h"
#include "cli/support/progress.h"

static struct {
	struct string_list hashes;
	uint64_t seconds;
	bool store;
	unsigned threads;
	struct report_options report;
} opts = { .seconds = 8 };

static const struct option options[] = {
	{ 0, "hash", OPTION_FORMAT, .list = &opts.hashes,
	  .help = "time only these object formats" },
	{ 0, "seconds", OPTION_NUMBER, .number = &opts.seconds,
	  .help = "hash for about this long (default: 8)" },
	{ 0, "store", OPTION_FLAG, .flag = &opts.store,
	  .help = "also convert and check under each, in TMPDIR" },
	{ 0, "threads", OPTION_THREADS, .threads = &opts.threads,
	  .help = "use N threads for --store (default: all CPUs)" },
	REPORT_OPTIONS(&opts.report),
	{ 0 },
};

enum {
	GROUP,
	ALGORITHM,
	KERNEL,
	MODE,
	RATE
};

static const struct column result_columns[] = {
	{ "objects", .kind = COLUMN_TEXT },
	{ "algorithm", .kind = COLUMN_TEXT },
	{ "kernel", .kind = COLUMN_TEXT },
	{ "mode", .kind = COLUMN_TEXT },
	{ "bytes_per_second", .kind = COLUMN_RATE },
	{ "spread", .kind = COLUMN_FRACTION },
	{ 0 },
};

static const struct column group_columns[] = {
	{ "objects", "OBJECTS", .kind = COLUMN_TEXT },
	{ "count", "COUNT", .kind = COLUMN_COUNT },
	{ "bytes", "BYTES", .kind = COLUMN_SIZE },
	{ "sampled", "SAMPLED", .kind = COLUMN_COUNT },
	{ 0 },
};

static const struct column reading_columns[] = {
	{ "step", "READING IT ALL", .kind = COLUMN_TEXT },
	{ "seconds", "SECONDS", .kind = COLUMN_REAL },
	{ "share", "SHARE", COLUMN_FRACTION, .bar = true },
	{ 0 },
};

static const struct column store_columns[] = {
	{ "algorithm", "STORED UNDER", .kind = COLUMN_TEXT },
	{ "convert_seconds", "CONVERT, s", .kind = COLUMN_REAL },
	{ "fsck_seconds", "FSCK, s", .kind = COLUMN_REAL },
	{ "object_bytes", "OBJECTS", .kind = COLUMN_SIZE },
	{ "table_bytes", "TABLES", .kind = COLUMN_SIZE },
	{ 0 },
};

static const struct chart chart = {
	.title = "Hashing this repository's objects, MB/s on one thread",
	.style = CHART_BARS,
	.panel = CHART_COLUMN(GROUP),
	.label = CHART_COLUMN(ALGORITHM),
	.algorithm = ALGORITHM,
	.mode = MODE,
	.value = RATE,
};

/* What follows the results, in order. */
enum {
	GROUPS,
	READING,
	STORE,
	CHOICES,
	SECTION_COUNT
};
static const char *const section_keys[] = { "groups", "reading", "store", "choices" };

struct bench {
	struct vcs_repo *repo;
	const struct progress *progress;
	struct survey survey;
	struct contender *contenders;
	size_t count;
	size_t capacity;
	struct table results;
	struct column overview_columns[TABLE_MAX_COLUMNS + 1];
	struct table overview;
	struct table sections[SECTION_COUNT];
};

static int enter(struct bench *bench, const struct vcs_hash *hash, enum contender_kind kind,
		 struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(bench->contenders, bench->capacity, bench->count + 1, err);

	if (!rc)
		bench->contenders[bench->count++] = (struct contender){ hash, .kind = kind };
	return rc;
}

static bool is_asked_for(const struct vcs_hash *hash)
{
	for (size_t i = 0; i < opts.hashes.count; i++)
		if (hash_by_name(opts.hashes.items[i]) == hash)
			return true;
	return !opts.hashes.count && hash->flags & HASH_OBJECT_FORMAT;
}

static int enter_all(struct bench *bench, struct vcs_error *err)
{
	struct vcs_error absence;
	int rc = 0;

	for (size_t i = 0; !rc && hash_at(i); i++)
		if (is_asked_for(hash_at(i)))
			rc = enter(bench, hash_at(i), CONTENDER_USUAL, err);
	if (!rc && is_asked_for(hash_sha1()))
		rc = enter(bench, hash_sha1(), CONTENDER_PLAIN_SHA1, err);
	if (rc || !libgit2_load(&absence))
		return rc ? rc : enter(bench, hash_sha1(), CONTENDER_LIBGIT2, err);
	message_note("not timing git_odb_hash: %s", absence.message);
	return 0;
}

static const struct vcs_hash *algorithm_of(const struct contender *contender)
{
	return contender->hash == hash_sha1() && contender->kind == CONTENDER_USUAL ?
		       hash_sha1dc() :
		       contender->hash;
}

static const char *name_of(const struct contender *contender)
{
	return contender->kind == CONTENDER_LIBGIT2 ? "sha1 (libgit2)" :
						      algorithm_of(contender)->name;
}

static int add_result(struct bench *bench, const struct contender *contender, size_t group,
		      bool batch, struct vcs_error *err)
{
	const struct speed *speed = batch ? &contender->batch[group] : &contender->single[group];
	const struct hash_kernel *kernel = batch ? hash_batch_kernel(algorithm_of(contender)) :
						   hash_stream_kernel(algorithm_of(contender));
	const struct row row = { {
		{ .text = bench->survey.groups[group].name },
		{ .text = name_of(contender) },
		{ .text = contender->kind == CONTENDER_LIBGIT2 ? "git_odb_hash" : kernel->name },
		{ .text = batch ? "batch" : "single" },
		{ .number = speed->bytes_per_second },
		{ .number = speed->spread },
	} };

	return isnan(speed->bytes_per_second) ? 0 : table_add(&bench->results, &row, err);
}

static int tabulate_results(struct bench *bench, struct vcs_error *err)
{
	int rc = 0;

	for (size_t group = 0; group < GROUP_COUNT; group++)
		for (size_t i = 0; !rc && i < 2 * bench->count; i++)
			rc = add_result(bench, &bench->contenders[i / 2], group, i % 2, err);
	return rc;
}

/* For people: one line for each algorithm. */
static int tabulate_overview(struct bench *bench, struct vcs_error *err)
{
	struct column *columns = bench->overview_columns;
	int rc = 0;

	columns[0] = (struct column){ "algorithm", "ALGORITHM", .kind = COLUMN_TEXT };
	columns[1] = (struct column){ "single", "singly", .kind = COLUMN_RATE };
	for (size_t group = 0; group < GROUP_COUNT; group++) {
		const char *name = bench->survey.groups[group].name;

		columns[2 + group] =
			(struct column){ name, group ? name : "batched", .kind = COLUMN_RATE };
	}
	for (size_t i = 0; !rc && i < bench->count; i++) {
		const struct contender *contender = &bench->contenders[i];
		struct row row = { { { .text = name_of(contender) },
				     { .number = contender->single[0].bytes_per_second },
				     { .number = contender->batch[0].bytes_per_second } } };

		for (size_t group = 1; group < GROUP_COUNT; group++)
			row.cells[2 + group].number = contender_speed(contender, group);
		rc = table_add(&bench->overview, &row, err);
	}
	return rc;
}

static int tabulate_survey(struct bench *bench, struct vcs_error *err)
{
	static const char *const steps[] = { "inflating", "patching", "hashing" };
	const struct survey *survey = &bench->survey;
	const double seconds[] = { survey->inflating, survey->patching, survey->hashing };
	int rc = 0;

	for (const struct group *group = survey->groups;
	     !rc && group < survey->groups + GROUP_COUNT; group++) {
		const struct row row = { {
			{ .text = group->name },
			{ .number = (double)group->objects },
			{ .number = (double)group->bytes },
			{ .number = (double)group->job_count },
		} };

		rc = table_add(&bench->sections[GROUPS], &row, err);
	}
	for (size_t i = 0; !rc && i < ARRAY_SIZE(steps); i++) {
		const struct row row = { {
			{ .text = steps[i] },
			{ .number = seconds[i] },
			{ .number = seconds[i] / (seconds[0] + seconds[1] + seconds[2]) },
		} };

		rc = table_add(&bench->sections[READING], &row, err);
	}
	return rc;
}

static int add_store_cost(struct bench *bench, const struct vcs_hash *hash, struct vcs_error *err)
{
	struct store_cost cost = { .hash = hash };
	int rc = store_measure(&cost, bench->repo, opts.threads, bench->progress, err);
	const struct row row = { {
		{ .text = hash->name },
		{ .number = cost.convert_seconds },
		{ .number = cost.fsck_seconds },
		{ .number = (double)cost.object_bytes },
		{ .number = (double)cost.table_bytes },
	} };

	return rc ? rc : table_add(&bench->sections[STORE], &row, err);
}

static int measure(struct bench *bench, struct vcs_error *err)
{
	int rc = survey_run(&bench->survey, bench->repo, bench->progress, err);

	if (!rc && !bench->survey.groups[0].bodies.size)
		rc = error_set(err, VCS_ENOTFOUND,
			       "%s has no objects to time; try `vcs bench hash`",
			       bench->repo->git_dir);
	if (!rc)
		rc = enter_all(bench, err);
	if (!rc)
		rc = speeds_measure(bench->contenders, bench->count, &bench->survey,
				    (double)opts.seconds, bench->progress, err);
	for (size_t i = 0; !rc && opts.store && i < bench->count; i++)
		if (bench->contenders[i].kind == CONTENDER_USUAL)
			rc = add_store_cost(bench, bench->contenders[i].hash, err);
	if (!rc)
		rc = tabulate_results(bench, err);
	if (!rc)
		rc = tabulate_overview(bench, err);
	if (!rc)
		rc = tabulate_survey(bench, err);
	return rc ? rc :
		    advice_tabulate(&bench->sections[CHOICES], bench->contenders, bench->count,
				    &bench->survey, err);
}

static void more_json(struct json *json, const void *context)
{
	const struct bench *bench = context;

	json_string(json, "object_format", bench->repo->hash->name);
	for (size_t i = 0; i < SECTION_COUNT; i++)
		table_print_json(json, section_keys[i], &bench->sections[i]);
}

static void print_overview(const void *context)
{
	const struct bench *bench = context;

	table_print_text(&bench->overview);
}

static void more_text(const void *context)
{
	const struct bench *bench = context;

	for (size_t i = 0; i < SECTION_COUNT; i++) {
		if (bench->sections[i].count) {
			putchar('\n');
			table_print_text(&bench->sections[i]);
		}
	}
}

static int run(const struct arguments *args, struct vcs_error *err)
{
	struct bench bench = {
		.results.columns = result_columns,
		.overview.columns = bench.overview_columns,
		.sections = { { .columns = group_columns },
			      { .columns = reading_columns },
			      { .columns = store_columns } },
	};
	const struct report report = { &bench.results, &chart, more_json,
				       more_text,      &bench, print_overview };
	int rc = report_check(&opts.report, err);

	if (!rc)
		rc = args->count ? repo_open(&bench.repo, args->operands[0], err) :
				   repo_discover(&bench.repo, err);
	bench.progress = progress_start(opts.report.quiet);
	if (!rc)
		rc = measure(&bench, err);
	if (!rc)
		rc = report_print(&report, &opts.report, err);
	for (size_t i = 0; i < SECTION_COUNT; i++)
		table_release(&bench.sections[i]);
	table_release(&bench.overview);
	table_release(&bench.results);
	free(bench.contenders);
	survey_release(&bench.survey);
	repo_free(bench.repo);
	return rc;
}

const struct command bench_repo_command = {
	.name = "bench repo",
	.topic = TOPIC_HASHES,
	.summary = "Time each object format on a repository's own objects",
	.usage = "[--hash=A,B] [--store] [OPTIONS] [DIR]",
	.description =
		"Reads the repository once, timing how much of that is inflating, patching and\n"
		"hashing, and keeps a sample of its objects. Then it times hashing them with each\n"
		"object format: all of them singly and in batches, then by type and by size in\n"
		"the faster of the two ways. 'sha1' is plain SHA-1; 'sha1dc', which vcs uses, and\n"
		"'sha1 (libgit2)' detect collision attacks.\n"
		"It ends with what each choice would mean.",
	.examples = "vcs bench repo\n"
		    "# With conversion time, fsck time and size on disk\n"
		    "vcs bench repo --store --hash=sha256,blake3 project",
	.options = options,
	.operands = OPTION_DIRECTORY,
	.max_operands = 1,
	.run = run,
};
