#include <stdlib.h>

#include "objects/fsck/checker.h"

static int take_inventory(struct checker *checker, struct vcs_error *err)
{
	const struct inventory_options options = {
		.threads = checker->threads,
		.on_damage = fsck_add_damage,
		.context = checker,
	};
	int rc = inventory_build(&checker->inventory, checker->repo->odb, &options, err);

	if (rc)
		return rc;
	checker->report->objects = checker->inventory.count;
	checker->stored = array_new(checker->inventory.count, sizeof(*checker->stored));
	return checker->stored ? 0 : error_no_memory(err);
}

static int check(struct checker *checker, struct vcs_error *err)
{
	bool thorough = !checker->options->connectivity_only;
	int rc;

	checker->policy = (struct fsck_policy){ "fsck", .strict = checker->options->strict };
	rc = fsck_policy_load(&checker->policy, checker->repo, err);
	/* Roots come first: whoever moves a ref meanwhile has stored its objects before. */
	if (!rc)
		rc = fsck_collect_roots(checker, err);
	if (!rc)
		rc = take_inventory(checker, err);
	if (!rc && thorough)
		rc = fsck_check_files(checker, err);
	if (!rc)
		rc = fsck_check_objects(checker, err);
	if (!rc)
		rc = fsck_check_connectivity(checker, err);
	if (!rc && thorough)
		rc = fsck_check_special_blobs(checker, err);
	if (!rc)
		fsck_finish_report(checker->report);
	return rc;
}

static void checker_free(struct checker *checker)
{
	fsck_policy_release(&checker->policy);
	free(checker->roots);
	string_list_release(&checker->root_sources);
	oid_set_release(&checker->shallow);
	inventory_release(&checker->inventory);
	graph_release(&checker->graph);
	free(checker->stored);
	pthread_mutex_destroy(&checker->lock);
	oid_set_release(&checker->absent_ids);
	free(checker->absent);
	oid_set_release(&checker->gitmodules);
	oid_set_release(&checker->gitattributes);
	free(checker);
}

int fsck_run(struct fsck_report *report, struct vcs_repo *repo, const struct fsck_options *options,
	     struct vcs_error *err)
{
	struct checker *checker = calloc(1, sizeof(*checker));
	int rc;

	if (!checker || pthread_mutex_init(&checker->lock, NULL)) {
		free(checker);
		return error_no_memory(err);
	}
	checker->repo = repo;
	checker->options = options;
	checker->threads = parallel_thread_count(options->threads);
	checker->report = report;
	rc = check(checker, err);
	checker_free(checker);
	return rc;
}
