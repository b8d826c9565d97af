/* Who borrows objects from whom. */

#include "objects/migrate/plan/planner.h"

#include <stdlib.h>

struct stores {
	struct oid_set paths;
	struct numbers owners; /* by number in @paths */
};

static int add_store(struct stores *stores, const struct folder_planner *planner, size_t owner,
		     struct vcs_error *err)
{
	const char *git_dir = planner->repos[owner].git_dir;
	struct path path, real;
	struct vcs_oid key;
	bool added;
	int rc;

	if (!git_dir || path_join(&path, git_dir, "objects", NULL) ||
	    path_resolve(&real, path.text, NULL))
		return 0;
	key = text_key(span_of_string(real.text));
	rc = oid_set_add(NULL, &added, &stores->paths, &key, err);
	return rc || !added ? rc : numbers_add(&stores->owners, (uint32_t)owner, err);
}

static int add_lender(struct folder_planner *planner, struct found_repo *repo,
		      const struct stores *stores, const char *store, struct vcs_error *err)
{
	struct vcs_oid key = text_key(span_of_string(store));
	uint32_t number = oid_set_find(&stores->paths, &key), lender;

	if (number >= stores->owners.count)
		return string_list_adopt(
			&planner->plan->warnings,
			string_format("%s borrows objects from %s, which is not under the folder; "
				      "it gets its own copy of them",
				      repo->planned.name, store),
			err);
	lender = stores->owners.items[number];
	planner->repos[lender].lends = true;
	if (!repo->lenders.count)
		repo->planned.lender = lender;
	return numbers_add(&repo->lenders, lender, err);
}

/* A list that cannot be read is reported when the repository is opened. */
static int add_lenders(struct folder_planner *planner, struct found_repo *repo,
		       const struct stores *stores, struct vcs_error *err)
{
	struct string_list found = { 0 }, missing = { 0 };
	struct path path;
	int rc = path_join(&path, repo->git_dir, "objects", NULL);

	if (!rc)
		rc = alternates_collect(&found, &missing, path.text, (struct extra_alternates){ 0 },
					NULL);
	rc = rc == VCS_ENOMEM ? error_no_memory(err) : 0;
	for (size_t i = 1; !rc && i < found.count; i++, repo->alternate_count++)
		rc = add_lender(planner, repo, stores, found.items[i], err);
	string_list_release(&found);
	string_list_release(&missing);
	return rc;
}

/* Only in a circle does a lender have as many alternates as its borrower. */
static int refuse_circle(struct folder_planner *planner, struct found_repo *repo,
			 struct vcs_error *err)
{
	for (size_t i = 0; i < repo->lenders.count; i++) {
		const struct found_repo *lender = &planner->repos[repo->lenders.items[i]];

		if (lender->alternate_count < repo->alternate_count)
			continue;
		repo->lenders.count = 0;
		repo->planned.lender = PLAN_NONE;
		return string_list_adopt(
			&repo->planned.problems,
			string_format(
				"it and %s borrow objects from each other; in one of them, run "
				"`git repack -a -d` and remove objects/info/alternates",
				lender->planned.name),
			err);
	}
	return 0;
}

int planner_find_lenders(struct folder_planner *planner, struct vcs_error *err)
{
	struct stores stores = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < planner->count; i++)
		rc = add_store(&stores, planner, i, err);
	for (size_t i = 0; !rc && i < planner->count; i++)
		if (planner->repos[i].git_dir)
			rc = add_lenders(planner, &planner->repos[i], &stores, err);
	for (size_t i = 0; !rc && i < planner->count; i++)
		rc = refuse_circle(planner, &planner->repos[i], err);
	oid_set_release(&stores.paths);
	free(stores.owners.items);
	return rc;
}
