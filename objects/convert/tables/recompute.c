#include "objects/convert/tables/recompute.h"

#include "objects/convert/ref_choice.h"
#include "objects/convert/tables/build.h"
#include "objects/convert/tables/originals.h"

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

	report->from = run->additions.batch.own_hash = repo->hash;
	report->to = run->additions.batch.other_hash = options->hash;
	if (repo->hash == options->hash)
		return error_set(err, VCS_EINVALID,
				 "%s is this repository's own hash: it needs no table",
				 repo->hash->name);
	run->empty_tree.own = empty_tree_id(repo->hash);
	run->empty_tree.other = empty_tree_id(options->hash);
	/* Refs are read before objects are listed, so that nothing they name can be too new. */
	rc = refs_choose(&run->refs, NULL, report, repo, options, err);
	if (!rc)
		rc = job_begin(&run->job, repo, options, err);
	return rc ? unless_swapped(rc, repo, err) : job_add_refs(&run->job, &run->refs, err);
}

int recompute_run(struct recomputation *run, struct convert_report *report, struct vcs_error *err)
{
	int rc = job_run_with_originals(&run->additions, &run->job, report, err);

	if (rc == VCS_ECONFLICT && run->job.known.table && !error_is_collision_attack(err))
		error_prepend(err, "the %s table disagrees with the objects", report->to->name);
	return unless_swapped(rc, run->job.input.source, err);
}

int recompute_offer(void *context, const struct map_pair *pair, struct vcs_error *err)
{
	struct recomputation *run = context;
	const struct map_table *table = run->job.known.table;
	struct map_pair stored;

	/* Computing a pair that was only taken on trust is news too. */
	if (!table || !map_table_find(&stored, table, MAP_OWN, &pair->own) ||
	    !oid_equal(&stored.other, &pair->other) || (stored.flags && !pair->flags))
		return map_builder_add(&run->additions, pair, NULL, err);
	run->known++;
	return 0;
}

int recompute_store(const struct recomputation *run, struct vcs_error *err)
{
	const struct vcs_repo *repo = run->job.input.source;

	if (run->job.known.table && !run->additions.batch.count)
		return 0;
	return map_write(repo->common_dir, &repo->sharing, &run->additions.batch,
			 run->job.input.options->threads, err);
}

void recompute_release(struct recomputation *run)
{
	job_release(&run->job);
	ref_list_release(&run->refs);
	map_builder_release(&run->additions);
}

int table_build(struct table_growth *out, struct convert_report *report, struct vcs_repo *repo,
		const struct convert_options *options, struct vcs_error *err)
{
	struct recomputation run = { 0 };
	int rc = recompute_begin(&run, report, repo, options, err);

	if (!rc)
		rc = recompute_run(&run, report, err);
	if (!rc)
		rc = pipeline_each_pair(run.job.pipeline, recompute_offer, &run, err);
	/* Sorting the pairs needs the memory. */
	pipeline_free(run.job.pipeline);
	run.job.pipeline = NULL;
	if (!rc)
		rc = recompute_store(&run, err);
	*out = (struct table_growth){ run.additions.batch.count, run.known };
	recompute_release(&run);
	return rc;
}
