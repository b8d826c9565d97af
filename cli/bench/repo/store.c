#include "cli/bench/repo/store.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/file.h"
#include "objects/convert/copy.h"
#include "objects/fsck/fsck.h"

static int size_below(uint64_t *out, const char *dir, const char *name, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, dir, name, err);

	return rc ? rc : path_tree_size(out, path.text, err);
}

static int check_and_weigh(struct store_cost *cost, struct vcs_repo *repo, unsigned threads,
			   const struct progress *progress, struct vcs_error *err)
{
	const struct fsck_options options = { .threads = threads, .progress = progress };
	struct fsck_report report = { 0 };
	double start = clock_seconds();
	int rc = fsck_run(&report, repo, &options, err);

	cost->fsck_seconds = clock_seconds() - start;
	fsck_report_release(&report);
	if (!rc)
		rc = size_below(&cost->object_bytes, repo->common_dir, "objects", err);
	return rc ? rc : size_below(&cost->table_bytes, repo->common_dir, "vcs/map", err);
}

static int convert_and_check(struct store_cost *cost, const char *source, const char *copy,
			     const struct convert_options *options, struct vcs_error *err)
{
	struct convert_report report = { 0 };
	struct vcs_repo *converted = NULL;
	double start = clock_seconds();
	int rc = convert_copy(&report, source, copy, options, err);

	cost->convert_seconds = clock_seconds() - start;
	convert_report_release(&report);
	if (!rc)
		rc = repo_open(&converted, copy, err);
	if (!rc)
		rc = check_and_weigh(cost, converted, options->threads, options->progress, err);
	repo_free(converted);
	return rc;
}

int store_measure(struct store_cost *cost, struct vcs_repo *repo, unsigned threads,
		  const struct progress *progress, struct vcs_error *err)
{
	const struct convert_options options = {
		.hash = cost->hash, .pad_missing = true, .threads = threads, .progress = progress
	};
	struct path scratch;
	int rc;

	cost->convert_seconds = NAN;
	if (cost->hash == repo->hash)
		return check_and_weigh(cost, repo, threads, progress, err);
	rc = path_join(&scratch, temporary_dir(), "vcs-bench-XXXXXX", err);
	if (rc)
		return rc;
	if (!mkdtemp(scratch.text))
		return error_from_errno(err, "cannot create a directory in %s", temporary_dir());
	rc = convert_and_check(cost, repo->git_dir, scratch.text, &options, err);
	path_remove_tree(scratch.text, NULL);
	return rc;
}
