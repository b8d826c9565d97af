#ifndef OBJECTS_CONVERT_TABLES_RECOMPUTE_H
#define OBJECTS_CONVERT_TABLES_RECOMPUTE_H

/* A run of the pipeline that only hashes a repository's objects under another hash. */

#include "objects/convert/job.h"

/* Zero-initialise. Between begin and run the caller may adjust @job. It must not move. */
struct recomputation {
	struct job job;
	struct ref_list refs;
};

MUST_CHECK int recompute_begin(struct recomputation *run, struct convert_report *report,
			       struct vcs_repo *repo, const struct convert_options *options,
			       struct vcs_error *err);
MUST_CHECK int recompute_run(struct recomputation *run, struct convert_report *report,
			     struct vcs_error *err);
void recompute_release(struct recomputation *run);

/* Every repository has this pair, whether it stores or records the empty tree or not. */
struct map_pair recompute_empty_tree(const struct recomputation *run);

#endif
