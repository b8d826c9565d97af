#include "objects/migrate/plan/planner.h"

#include <stdlib.h>

struct vcs_oid text_key(struct span text)
{
	struct vcs_oid key = { { 0 } };

	hash_buffer(key.bytes, hash_sha256(), text.data, text.size);
	return key;
}

int planner_blame(struct found_repo *repo, int rc, const struct vcs_error *failure,
		  struct vcs_error *err)
{
	if (rc == VCS_ENOMEM || rc == VCS_ECANCELLED)
		return error_set(err, rc, "%s", failure->message);
	return rc ? string_list_add(&repo->planned.problems, failure->message, err) : 0;
}

static int set_dirs(struct migration_plan *plan, const char *dir, const char *new_dir,
		    struct vcs_error *err)
{
	struct path real, here;
	int rc = path_resolve(&real, dir, err);

	if (rc)
		return rc;
	plan->dir = strdup(real.text);
	if (!plan->dir)
		return error_no_memory(err);
	if (!new_dir)
		return 0;
	if (path_resolve(&real, new_dir, NULL)) {
		rc = path_resolve(&here, ".", err);
		if (!rc)
			rc = path_join(&real, here.text, new_dir, err);
	}
	plan->new_dir = rc ? NULL : strdup(real.text);
	return rc || plan->new_dir ? rc : error_no_memory(err);
}

static int compare_repos(const void *first, const void *second)
{
	const struct planned_repo *a = &(*(struct found_repo *const *)first)->planned;
	const struct planned_repo *b = &(*(struct found_repo *const *)second)->planned;

	if (a->level != b->level)
		return a->level < b->level ? -1 : 1;
	return strcmp(a->name, b->name);
}

static int compare_outside(const void *first, const void *second)
{
	const struct outside_commits *a = first, *b = second;
	int order = a->url && b->url ? strcmp(a->url, b->url) : !a->url - !b->url;

	if (order || a->repo != b->repo)
		return order ? order : a->repo < b->repo ? -1 : 1;
	return oid_compare(&a->example, &b->example);
}

static void renumber(size_t *number, const size_t *positions)
{
	if (*number != PLAN_NONE)
		*number = positions[*number];
}

static int hand_over(struct planned_repo *out, struct found_repo *repo, const size_t *positions,
		     struct vcs_error *err)
{
	*out = repo->planned;
	repo->planned = (struct planned_repo){ 0 };
	renumber(&out->lender, positions);
	renumber(&out->container, positions);
	string_list_sort(&out->outside_urls);
	out->submodules = array_new(repo->submodules.count, sizeof(*out->submodules));
	if (!out->submodules)
		return error_no_memory(err);
	for (size_t i = 0; i < repo->submodules.count; i++)
		out->submodules[out->submodule_count++] = positions[repo->submodules.items[i]];
	return 0;
}

static int fill_plan(struct migration_plan *plan, struct folder_planner *planner,
		     struct vcs_error *err)
{
	struct found_repo **sorted = array_new(planner->count, sizeof(struct found_repo *));
	size_t *positions = array_new(planner->count, sizeof(*positions));
	int rc = 0;

	plan->repos = array_new(planner->count, sizeof(*plan->repos));
	if (!sorted || !positions || !plan->repos) {
		rc = error_no_memory(err);
		goto done;
	}
	for (size_t i = 0; i < planner->count; i++)
		sorted[i] = &planner->repos[i];
	qsort(sorted, planner->count, sizeof(struct found_repo *), compare_repos);
	for (size_t i = 0; i < planner->count; i++)
		positions[sorted[i] - planner->repos] = i;
	for (size_t i = 0; !rc && i < planner->count; i++)
		rc = hand_over(&plan->repos[plan->count++], sorted[i], positions, err);
	for (size_t i = 0; i < plan->outside_count; i++) {
		renumber(&plan->outside[i].repo, positions);
		renumber(&plan->outside[i].namesake, positions);
	}
	if (plan->outside_count)
		qsort(plan->outside, plan->outside_count, sizeof(*plan->outside), compare_outside);
done:
	free(sorted);
	free(positions);
	return rc;
}

static void planned_repo_release(struct planned_repo *repo)
{
	free(repo->name);
	free(repo->path);
	free(repo->submodules);
	string_list_release(&repo->outside_urls);
	string_list_release(&repo->problems);
}

static void found_repo_release(struct found_repo *repo)
{
	for (size_t i = 0; i < repo->wanted_count; i++) {
		free(repo->wanted[i].url);
		free(repo->wanted[i].path);
		oid_set_release(&repo->wanted[i].ids);
	}
	planned_repo_release(&repo->planned);
	string_list_release(&repo->parts);
	oid_set_release(&repo->walked);
	free(repo->git_dir);
	free(repo->wanted);
	free(repo->lenders.items);
	free(repo->submodules.items);
}

int migration_plan_make(struct migration_plan *plan, const char *dir, const char *new_dir,
			const struct convert_options *options, struct vcs_error *err)
{
	struct folder_planner planner = { plan, options,
					  .threads = parallel_thread_count(options->threads) };
	int rc = set_dirs(plan, dir, new_dir, err);

	if (!rc)
		rc = planner_find_repos(&planner, err);
	if (!rc)
		rc = planner_find_lenders(&planner, err);
	if (!rc)
		rc = planner_read_repos(&planner, err);
	if (!rc)
		rc = planner_match_submodules(&planner, err);
	if (!rc)
		rc = planner_order(&planner, err);
	if (!rc)
		rc = fill_plan(plan, &planner, err);
	for (size_t i = 0; i < planner.count; i++)
		found_repo_release(&planner.repos[i]);
	free(planner.repos);
	return rc;
}

void migration_plan_release(struct migration_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		planned_repo_release(&plan->repos[i]);
	for (size_t i = 0; i < plan->outside_count; i++) {
		free(plan->outside[i].url);
		free(plan->outside[i].path);
	}
	for (size_t i = 0; i < plan->link_count; i++) {
		free(plan->links[i].name);
		free(plan->links[i].target);
	}
	free(plan->dir);
	free(plan->new_dir);
	free(plan->repos);
	free(plan->outside);
	free(plan->links);
	string_list_release(&plan->warnings);
	*plan = (struct migration_plan){ 0 };
}
