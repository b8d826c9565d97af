#ifndef OBJECTS_MIGRATE_PLAN_PLANNER_H
#define OBJECTS_MIGRATE_PLAN_PLANNER_H

/* What the steps of making a plan share. Until the last, repositories are numbered as found. */

#include "objects/migrate/plan/plan.h"
#include "objects/repo/repo.h"

/* The absent commits that a repository expects in one place. See struct outside_commits. */
struct wanted_commits {
	char *url;
	char *path;
	struct oid_set ids;
};

struct found_repo {
	struct planned_repo planned;
	char *git_dir;		  /* NULL for a directory that cannot be listed */
	struct string_list parts; /* its submodules' own repositories, which go with it */
	size_t alternate_count;	  /* direct or not, so a borrower has more than its lender */
	struct numbers lenders;	  /* nearest first */
	bool lends;
	bool incomplete;       /* a shallow or partial clone */
	struct oid_set walked; /* if it lends: the objects that its borrowers need not read */
	struct wanted_commits *wanted;
	size_t wanted_count;
	size_t wanted_capacity;
	struct numbers submodules;
};

struct folder_planner {
	struct migration_plan *plan;
	const struct convert_options *options;
	unsigned threads;
	struct found_repo *repos;
	size_t count;
	size_t capacity;
};

/* The steps, in order. */
MUST_CHECK int planner_find_repos(struct folder_planner *planner, struct vcs_error *err);
MUST_CHECK int planner_find_lenders(struct folder_planner *planner, struct vcs_error *err);
MUST_CHECK int planner_read_repos(struct folder_planner *planner, struct vcs_error *err);
MUST_CHECK int planner_match_submodules(struct folder_planner *planner, struct vcs_error *err);
/* Sets the levels. */
MUST_CHECK int planner_order(struct folder_planner *planner, struct vcs_error *err);

/* Adds to what @found wants, from the history of @repo, which is it or one of its parts. */
MUST_CHECK int planner_read_history(struct found_repo *found, struct vcs_repo *repo,
				    const struct folder_planner *planner, struct vcs_error *err);
/* Makes a failure @rc a problem of @repo, unless it is one of the whole run. */
MUST_CHECK int planner_blame(struct found_repo *repo, int rc, const struct vcs_error *failure,
			     struct vcs_error *err);
/* Stands for @text in an oid_set. */
struct vcs_oid text_key(struct span text);

#endif
