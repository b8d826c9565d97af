#include "objects/migrate/estimate.h"

/* A dry run reads and hashes all that the real one does, but writes nothing. */
#define WRITING_FACTOR 1.3
/* For the syncs of one conversion, on a solid-state disk. */
#define SECONDS_PER_REPOSITORY 0.01
/* A repository's directories and small files, at a block each. */
#define BYTES_PER_REPOSITORY (48 * KIB)
/* An object's share of the table and the index, and of the longer ids in trees. */
#define BYTES_PER_OBJECT 130

static uint64_t disk_bytes(const struct planned_repo *planned, const struct migrated_repo *repo)
{
	const struct convert_report *report = &repo->report;
	uint64_t objects = convert_report_object_total(report);
	uint64_t guess =
		BYTES_PER_REPOSITORY + planned->bytes + BYTES_PER_OBJECT * planned->objects;

	if (repo->status == MIGRATED_SKIPPED)
		return 0;
	if (planned->converted)
		return report->disk_bytes;
	if (repo->problems.count)
		return guess;
	/* With no converted lender yet, a fork's dry run has counted what it will borrow. */
	if (planned->lender != PLAN_NONE && objects > planned->objects) {
		uint64_t history = report->pack_bytes + BYTES_PER_OBJECT * objects;

		return guess + report->disk_bytes - MIN_OF(history, report->disk_bytes);
	}
	return report->disk_bytes;
}

struct migration_estimate migration_estimate(const struct migration *migration)
{
	struct migration_estimate estimate = { 0, migration->seconds * WRITING_FACTOR };

	for (size_t i = 0; i < migration->plan.count; i++) {
		const struct planned_repo *planned = &migration->plan.repos[i];

		estimate.disk_bytes += disk_bytes(planned, &migration->repos[i]);
		if (!planned->converted)
			estimate.seconds += SECONDS_PER_REPOSITORY;
	}
	return estimate;
}
