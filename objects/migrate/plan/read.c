/* Opens each repository for its hash, its size and what its history wants of others. */

#include "objects/migrate/plan/planner.h"

#include "lib/dir_tree.h"
#include "objects/gc/count_objects.h"
#include "objects/repo/foreign_alternates.h"
#include "objects/repo/modules.h"

struct wave {
	struct folder_planner *planner;
	size_t alternate_count;
	struct meter meter;
};

static int count_objects(struct planned_repo *planned, struct vcs_repo *repo, struct vcs_error *err)
{
	struct object_counts counts = { 0 };
	int rc = object_counts_read(&counts, repo->odb, err);

	planned->objects = counts.packed + counts.loose;
	planned->bytes = counts.pack_size + counts.loose_size;
	string_list_release(&counts.garbage);
	return rc;
}

/* In place they are converted whole, so their gitlinks count too. Their faults show then. */
static int read_parts(struct found_repo *found, const struct folder_planner *planner,
		      struct vcs_error *err)
{
	size_t unabsorbed = found->parts.count;
	int rc = modules_list(&found->parts, found->git_dir, err);

	for (size_t i = 0; !rc && i < unabsorbed; i++)
		rc = modules_list(&found->parts, found->parts.items[i], err);
	for (size_t i = 0; !rc && !planner->plan->new_dir && i < found->parts.count; i++) {
		struct vcs_repo *part;

		rc = repo_open(&part, found->parts.items[i], NULL);
		if (!rc && part->hash == found->planned.hash)
			rc = planner_read_history(found, part, planner, NULL);
		rc = rc == VCS_ENOMEM ? error_no_memory(err) : 0;
		repo_free(part);
	}
	return rc;
}

static int read_open(struct found_repo *found, struct vcs_repo *repo,
		     const struct folder_planner *planner, struct vcs_error *err)
{
	const struct vcs_hash *hash = planner->options->hash;
	struct planned_repo *planned = &found->planned;
	struct path copy;
	int rc = 0;

	planned->hash = repo->hash;
	planned->bare = !repo->work_tree;
	planned->converted = repo->hash == hash;
	found->incomplete = repo->partial_clone || dir_has(repo->common_dir, "shallow");
	if (planner->plan->new_dir) {
		rc = path_join(&copy, planner->plan->new_dir, planned->name, err);
		planned->converted = !rc && dir_has(copy.text, "HEAD");
	}
	/* A run in place may have stopped between a lender and its borrower. */
	if (!rc)
		rc = foreign_alternates_follow(repo, err);
	if (!rc)
		rc = count_objects(planned, repo, err);
	if (rc || !hash || repo->hash == hash)
		return rc;
	rc = planner_read_history(found, repo, planner, err);
	return rc ? rc : read_parts(found, planner, err);
}

static int read_one(void *context, unsigned worker, size_t index, struct vcs_error *err)
{
	struct wave *wave = context;
	struct found_repo *found = &wave->planner->repos[index];
	struct vcs_error failure;
	struct vcs_repo *repo;
	int rc;

	if (!found->git_dir || found->alternate_count != wave->alternate_count)
		return 0;
	rc = repo_open(&repo, found->planned.path, &failure);
	/* Opening a damaged "NAME" falls back on "NAME.git". */
	if (!rc && strcmp(repo->git_dir, found->git_dir) != 0)
		rc = error_set(&failure, VCS_ECORRUPT,
			       "%s lacks a valid HEAD, objects or refs; mend it, or move it away",
			       found->git_dir);
	if (!rc)
		rc = read_open(found, repo, wave->planner, &failure);
	repo_free(repo);
	rc = planner_blame(found, rc, &failure, err);
	return rc ? rc : meter_advance(&wave->meter, worker, 1, err);
}

/* Lenders go first, so that the history that forks share is read once. */
int planner_read_repos(struct folder_planner *planner, struct vcs_error *err)
{
	struct wave wave = { planner,
			     .meter = { planner->options->progress, "Planning", planner->count } };
	int rc = 0;

	while (!rc && wave.alternate_count != SIZE_MAX) {
		size_t next = SIZE_MAX;

		rc = parallel_for(planner->threads, planner->count, read_one, &wave, err);
		for (size_t i = 0; i < planner->count; i++)
			if (planner->repos[i].alternate_count > wave.alternate_count)
				next = MIN_OF(next, planner->repos[i].alternate_count);
		wave.alternate_count = next;
	}
	return rc;
}
