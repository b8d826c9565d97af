#include "objects/convert/tables/build.h"

#include "objects/convert/tables/additions.h"
#include "objects/convert/tables/recompute.h"

int table_build(struct table_growth *out, struct convert_report *report, struct vcs_repo *repo,
		const struct convert_options *options, struct vcs_error *err)
{
	struct recomputation run = { 0 };
	int rc = recompute_begin(&run, report, repo, options, err);
	struct additions additions = additions_begin(&run.job.known);

	if (!rc)
		rc = recompute_run(&run, report, err);
	if (!rc)
		rc = pipeline_each_pair(run.job.pipeline, additions_offer, &additions, err);
	recompute_release(&run);
	if (!rc)
		rc = additions_store(&additions, repo, options->threads, err);
	*out = (struct table_growth){ additions.builder.batch.count, additions.known };
	map_builder_release(&additions.builder);
	return rc;
}
