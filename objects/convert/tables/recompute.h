#ifndef OBJECTS_CONVERT_TABLES_RECOMPUTE_H
#define OBJECTS_CONVERT_TABLES_RECOMPUTE_H

/* A run of the pipeline that only hashes a repository's objects under another hash. */

#include "objects/convert/job.h"
#include "objects/map/writer.h"

/* Zero-initialise. Between begin and run the caller may adjust @job. It must not move. */
struct recomputation {
	struct job job;
	struct ref_list refs;
	/* Every repository has this pair, whether it stores or records the empty tree or not. */
	struct map_pair empty_tree;
	struct map_builder additions; /* the pairs that the table lacks, to store all or none */
	uint64_t known;		      /* pairs that were offered but add nothing */
};

MUST_CHECK int recompute_begin(struct recomputation *run, struct convert_report *report,
			       struct vcs_repo *repo, const struct convert_options *options,
			       struct vcs_error *err);
MUST_CHECK int recompute_run(struct recomputation *run, struct convert_report *report,
			     struct vcs_error *err);
/* A map_pair_visitor that collects @additions. */
MUST_CHECK int recompute_offer(void *run, const struct map_pair *pair, struct vcs_error *err);
/* Creates the table even if there is nothing to add. */
MUST_CHECK int recompute_store(const struct recomputation *run, struct vcs_error *err);
void recompute_release(struct recomputation *run);

#endif
