#ifndef OBJECTS_MIGRATE_MIGRATE_H
#define OBJECTS_MIGRATE_MIGRATE_H

/* Converts every repository under a folder. */

#include "objects/convert/report.h"
#include "objects/migrate/plan/plan.h"

enum migration_mode {
	MIGRATION_COPY,
	MIGRATION_IN_PLACE,
	MIGRATION_UNDO,
};

enum migrated_status {
	MIGRATED_CONVERTED,
	MIGRATED_UPDATED,
	MIGRATED_UNDONE,
	MIGRATED_UNCHANGED,
	MIGRATED_SKIPPED, /* a copy's source has the new hash already */
	MIGRATED_HELD,	  /* by another repository */
	MIGRATED_CHOICE_NEEDED,
	MIGRATED_FAILED,
};

/* What became of one repository, or in a dry run what would. */
struct migrated_repo {
	enum migrated_status status;
	size_t held_by; /* the one that it needs, or PLAN_NONE */
	char *destination;
	struct string_list problems;
	struct convert_report report;
	double seconds;
};

/* Set the first six fields and zero the rest. Release it whether the run worked or not. */
struct migration {
	enum migration_mode mode;
	const char *old_dir;
	const char *new_dir; /* for a copy */
	/* For each conversion. Progress is reported from any thread, but by one at a time. */
	const struct convert_options *options;
	bool fetch_submodules;	/* from outside the folder, if their commits are needed */
	const char *export_map; /* where to write all tables as one text; may be NULL */

	struct migration_plan plan;
	struct migrated_repo *repos; /* as in the plan; NULL unless each has had its turn */
	struct string_list warnings;
	double seconds;
};

/* What goes wrong with one repository is among its problems, and no failure. */
MUST_CHECK int migration_run(struct migration *migration, struct vcs_error *err);
void migration_release(struct migration *migration);

static inline bool migrated_well(const struct migrated_repo *repo)
{
	return repo->status != MIGRATED_HELD && repo->status != MIGRATED_CHOICE_NEEDED &&
	       repo->status != MIGRATED_FAILED;
}

#endif
