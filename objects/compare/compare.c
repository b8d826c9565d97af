#include "objects/compare/compare.h"

#include "objects/compare/refs.h"
#include "objects/compare/submodules.h"

int compare_run(struct compare_report *report, struct vcs_repo *old, struct vcs_repo *new,
		const struct compare_options *options, struct vcs_error *err)
{
	struct comparison comparison = { .report = report, .options = options };
	struct ref_matching refs = { 0 };
	int rc = ref_matching_read(&refs, old, new, options, err);

	report->hashes[OLD] = old->hash;
	report->hashes[NEW] = new->hash;
	if (!rc)
		rc = comparison_begin(&comparison, old, new, err);
	if (!rc)
		rc = ref_matching_run(&refs, &comparison, err);
	if (!rc)
		rc = comparison_finish(&comparison, err);
	comparison_release(&comparison);
	ref_matching_release(&refs);
	return rc ? rc : compare_submodules(report, old, new, options, err);
}
