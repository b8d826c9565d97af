#ifndef OBJECTS_CONVERT_FRESH_H
#define OBJECTS_CONVERT_FRESH_H

/* The walk over a job's source that stops at what the target, its @input.converted, has. */

#include "objects/convert/job.h"
#include "objects/revision/reachable.h"

/*
 * Appends what the roots of @job, and the objects in @more if given, reach and the target lacks.
 * Given @haves, also what the target has but could lose, not being found there. Sets *@met_known,
 * if given, on meeting something that the target has.
 */
MUST_CHECK int job_find_fresh(struct oid_list *out, bool *met_known, const struct job *job,
			      struct reachable *haves, const struct oid_list *more,
			      struct vcs_error *err);
/*
 * The same for a whole repository, whose target is its reference: roots of any type, and unless
 * @input.reachable_only all of its own store. Damage is left for the pipeline to judge.
 */
MUST_CHECK int job_find_unshared(struct oid_list *out, bool *met_known, const struct job *job,
				 struct reachable *haves, struct vcs_error *err);

#endif
