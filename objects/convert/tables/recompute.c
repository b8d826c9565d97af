#include "objects/convert/tables/recompute.h"

#include "objects/convert/ref_choice.h"

/* A swap meanwhile makes a result useless, and a failure look like damage. */
static int unless_swapped(int rc, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct vcs_error cause;
	int swapped = repo_check_unswapped(repo, &cause);

	return swapped ? error_set(err, swapped, "%s", cause.message) : rc;
}

int recompute_begin(struct recomputation *run, struct convert_report *report, struct vcs_repo *repo,
		    const struct convert_options *options, struct vcs_error *err)
{
	int rc;

	report->from = repo->hash;
	report->to = options->hash;
	if (repo->hash == options->hash)
		return error_set(err, VCS_EINVALID,
				 "%s is this repository's own hash: it needs no table",
				 repo->hash->name);
	/* Refs are read before objects are listed, so that nothing they name can be too new. */
	rc = refs_choose(&run->refs, report, repo, options, err);
	if (!rc)
		rc = job_begin(&run->job, repo, options, err);
	return rc ? unless_swapped(rc, repo, err) : job_add_refs(&run->job, &run->refs, err);
}

int recompute_run(struct recomputation *run, struct convert_report *report, struct vcs_error *err)
{
	int rc = job_run(&run->job, report, err);

	if (rc == VCS_ECONFLICT && run->job.known.table)
		error_prepend(err, "the %s table disagrees with the objects", report->to->name);
	return unless_swapped(rc, run->job.input.source, err);
}

void recompute_release(struct recomputation *run)
{
	job_release(&run->job);
	ref_list_release(&run->refs);
}

struct map_pair recompute_empty_tree(const struct recomputation *run)
{
	return (struct map_pair){ .own = empty_tree_id(run->job.known.from),
				  .other = empty_tree_id(run->job.known.to) };
}
