#include "objects/gc/gc.h"

#include "objects/gc/repack.h"
#include "objects/map/writer.h"

#define ATTEMPTS 3

static int collect(struct gc_report *report, struct vcs_repo *repo, struct gc_workspace *workspace,
		   const struct gc_options *options, struct vcs_error *err)
{
	int rc = VCS_ENOTFOUND;

	/* git may prune an object that we have listed, or the scratch directory. */
	for (unsigned attempt = 0; rc == VCS_ENOTFOUND && attempt < ATTEMPTS; attempt++) {
		*report = (struct gc_report){ 0 };
		rc = gc_workspace_reset(workspace, err);
		if (!rc)
			rc = repack_run(report, repo, workspace, options, err);
	}
	return rc ? rc : prune_leftovers(workspace, err);
}

int gc_run(struct gc_report *report, struct vcs_repo *repo, const struct gc_options *options,
	   struct vcs_error *err)
{
	struct gc_workspace workspace = { 0 };
	int rc = repo_check_unquarantined(repo, "run gc", err);

	/* gc.pid and the tables belong to the repository's own objects. */
	if (!rc && repo->objects_from_environment)
		rc = error_set(
			err, VCS_EUNSUPPORTED,
			"GIT_OBJECT_DIRECTORY or GIT_ALTERNATE_OBJECT_DIRECTORIES is set; unset them, or use git gc");
	if (!rc)
		rc = gc_workspace_enter(&workspace, repo, err);
	if (!rc && !repo->precious_objects)
		rc = collect(report, repo, &workspace, options, err);
	if (!rc)
		rc = map_merge_all(repo->common_dir, &repo->sharing, repo->hash, err);
	gc_workspace_leave(&workspace);
	return rc;
}
