#ifndef OBJECTS_MIGRATE_JOBS_H
#define OBJECTS_MIGRATE_JOBS_H

/* A plan as lists of shell commands, one list a level, for GNU parallel to spread over hosts. */

#include "objects/migrate/migrate.h"

/* Zero-initialise. */
struct job_lists {
	struct string_list paths; /* in the order in which to run them */
	size_t jobs;
	struct string_list
		left_out;  /* "NAME: WHY" for each repository that needs a job and has none */
	bool has_problem;  /* some of those are faulty */
	bool needs_choice; /* some of those only lack the ids of absent commits */
};

/*
 * Plans the copy @migration, makes its folders, and writes "level-001" and so on into @dir, which
 * must be empty or absent. Each line converts one repository or catches up on it, can be repeated,
 * and leaves its report in "@dir/reports".
 */
MUST_CHECK int job_lists_write(struct job_lists *out, const char *dir, struct migration *migration,
			       struct vcs_error *err);
void job_lists_release(struct job_lists *lists);

#endif
