#ifndef OBJECTS_MIGRATE_ESTIMATE_H
#define OBJECTS_MIGRATE_ESTIMATE_H

#include "objects/migrate/migrate.h"

struct migration_estimate {
	uint64_t disk_bytes; /* on top of what is there */
	double seconds;
};

/* What the real run would cost, from a dry one. */
struct migration_estimate migration_estimate(const struct migration *migration);

#endif
