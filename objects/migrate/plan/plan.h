#ifndef OBJECTS_MIGRATE_PLAN_PLAN_H
#define OBJECTS_MIGRATE_PLAN_PLAN_H

/* The repositories under a folder, and the order in which they can be converted. */

#include "objects/convert/options.h"
#include "objects/format/oid.h"

#define PLAN_NONE SIZE_MAX

/* Other repositories are given by their positions in the plan. */
struct planned_repo {
	char *name; /* its path within the folder */
	char *path; /* absolute: its work tree, or its git directory if it is bare */
	const struct vcs_hash *hash; /* NULL if it does not open */
	bool bare;
	bool converted;	  /* its copy exists; or, in place, it has the new hash */
	size_t lender;	  /* the repository whose objects it borrows, or PLAN_NONE */
	size_t container; /* the repository in whose directory it lies, or PLAN_NONE */
	/*
	 * Those that hold the commits of its gitlinks, or beyond its shallow boundary, whose new
	 * ids it does not have yet. Where that is mutual, some come later.
	 */
	size_t *submodules;
	size_t submodule_count;
	unsigned level;			 /* above its lender, container and earlier submodules */
	struct string_list outside_urls; /* of submodules that are not under the folder */
	struct string_list problems;	 /* each keeps it from being converted */
	uint64_t objects;		 /* its own, not the borrowed ones */
	uint64_t bytes;
};

/* Commits that one repository names, and that nothing in the folder or the options accounts for. */
struct outside_commits {
	char *url;  /* where they should be, not relative; NULL if nothing says */
	char *path; /* of their gitlink; NULL for the parents of a shallow boundary */
	size_t repo;
	size_t namesake; /* a repository that the URL seems to name, but which lacks them */
	size_t count;
	struct vcs_oid example;
};

/* A symbolic link to a repository, or to a directory above some. Both are within the folder. */
struct planned_link {
	char *name;
	char *target;
};

/* Zero-initialise. */
struct migration_plan {
	char *dir;		    /* absolute */
	char *new_dir;		    /* absolute; NULL in place */
	struct planned_repo *repos; /* by level, then by name */
	size_t count;
	struct outside_commits *outside; /* by URL, then by repository */
	size_t outside_count;
	struct planned_link *links;
	size_t link_count;
	struct string_list warnings;
};

/*
 * Only reads. What is wrong with one repository is among its problems, and no failure. The copy of
 * NAME is to be "@new_dir/NAME", and history that it has already is not read; in place, @new_dir is
 * NULL. Without @options->hash, no history is read at all.
 */
MUST_CHECK int migration_plan_make(struct migration_plan *plan, const char *dir,
				   const char *new_dir, const struct convert_options *options,
				   struct vcs_error *err);
void migration_plan_release(struct migration_plan *plan);

#endif
