#include "objects/migrate/estimate.h"

/* For the syncs of one conversion, on a solid-state disk. */
#define SECONDS_PER_REPOSITORY 0.01
/* A repository's directories and small files, at a block each. */
#define BYTES_PER_REPOSITORY (64 * KIB)
/* An object's share of the table and the index, and of the longer ids in trees. */
#define BYTES_PER_OBJECT 130

/* With no converted lender yet, a fork's dry run has gone through all that it will borrow. */
static double own_share(const struct planned_repo *planned, const struct migrated_repo *repo)
{
	uint64_t objects = convert_report_object_total(&repo->report);

	if (planned->lender == PLAN_NONE || objects <= planned->objects)
		return 1;
	return (double)planned->objects / (double)objects;
}

/* A dry run does all the work of the real one but the writing. */
static double working_seconds(const struct migration *migration)
{
	double spent = 0, needed = 0;

	for (size_t i = 0; i < migration->plan.count; i++) {
		const struct migrated_repo *repo = &migration->repos[i];

		spent += repo->seconds;
		needed += repo->seconds * own_share(&migration->plan.repos[i], repo);
	}
	return spent > 0 ? migration->seconds * needed / spent : migration->seconds;
}

static uint64_t disk_bytes(const struct planned_repo *planned, const struct migrated_repo *repo)
{
	const struct convert_report *report = &repo->report;
	uint64_t objects = convert_report_object_total(report);
	uint64_t guess = planned->bytes + BYTES_PER_OBJECT * planned->objects;

	if (repo->status == MIGRATED_SKIPPED)
		return 0;
	if (planned->converted)
		return report->disk_bytes;
	if (repo->problems.count)
		return guess;
	if (own_share(planned, repo) < 1) {
		uint64_t history = report->pack_bytes + BYTES_PER_OBJECT * objects;

		return guess + report->disk_bytes - MIN_OF(history, report->disk_bytes);
	}
	return report->disk_bytes;
}

struct migration_estimate migration_estimate(const struct migration *migration)
{
	struct migration_estimate estimate = { 0, working_seconds(migration) };

	for (size_t i = 0; i < migration->plan.count; i++) {
		const struct planned_repo *planned = &migration->plan.repos[i];

		estimate.disk_bytes += disk_bytes(planned, &migration->repos[i]);
		if (planned->converted || migration->repos[i].status == MIGRATED_SKIPPED)
			continue;
		estimate.disk_bytes += BYTES_PER_REPOSITORY;
		estimate.seconds += SECONDS_PER_REPOSITORY;
	}
	return estimate;
}
