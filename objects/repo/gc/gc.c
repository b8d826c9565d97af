#include "objects/repo/gc/gc.h"

#include "objects/map/writer.h"
#include "objects/repo/gc/repack.h"

int gc_run(struct gc_report *report, struct vcs_repo *repo, const struct gc_options *options,
	   struct vcs_error *err)
{
	struct gc_site site = { 0 };
	int rc = gc_site_enter(&site, repo, err);

	if (!rc && !repo->precious_objects)
		rc = repack_run(report, repo, &site, options, err);
	if (!rc && !repo->precious_objects)
		rc = prune_leftovers(&site, err);
	if (!rc)
		rc = map_merge_all(repo->common_dir, &repo->sharing, repo->hash, err);
	gc_site_leave(&site);
	return rc;
}
