#include "objects/migrate/estimate.h"

/* A dry run reads and hashes all that the real one does, but compresses and writes nothing. */
#define WRITING_FACTOR 1.5
/* For the syncs of one conversion, on a solid-state disk. */
#define SECONDS_PER_REPOSITORY 0.01
/* A repository's directories and small files, at a block each. */
#define BYTES_PER_REPOSITORY (64 * KIB)
/* An object's share of the table and the index, and of the longer ids in trees. */
#define BYTES_PER_OBJECT 130

struct migration_estimate migration_estimate(const struct migration *migration)
{
	struct migration_estimate estimate = { 0, migration->seconds * WRITING_FACTOR };

	for (size_t i = 0; i < migration->plan.count; i++) {
		const struct planned_repo *planned = &migration->plan.repos[i];
		const struct migrated_repo *repo = &migration->repos[i];

		if (planned->converted || repo->status == MIGRATED_SKIPPED)
			continue;
		estimate.disk_bytes +=
			BYTES_PER_REPOSITORY + planned->bytes + BYTES_PER_OBJECT * planned->objects;
		estimate.seconds += SECONDS_PER_REPOSITORY;
	}
	return estimate;
}
