#ifndef OBJECTS_CONVERT_PIPELINE_PIPELINE_H
#define OBJECTS_CONVERT_PIPELINE_PIPELINE_H

/*
 * Gives a repository's objects their names under another hash, then writes them as one pack with
 * its tables. It knows nothing of refs or of where a repository goes; see docs/architecture.md.
 */

#include "objects/convert/given.h"
#include "objects/convert/report.h"

struct pipeline_root {
	struct vcs_oid id;
	const char *label; /* what holds the id, for messages: "refs/heads/main" */
};

/* All of it must outlive the pipeline. */
struct pipeline_input {
	struct vcs_repo *source;
	const struct convert_options *options;
	const struct pipeline_root *roots;
	size_t root_count;
	bool reachable_only; /* otherwise all of the source's own store is taken too */
	const struct oid_set *shallow;
	struct given_names *given;
	const char *scratch_dir; /* for what does not fit in memory */
};

struct pipeline;

/*
 * Checks and names every object, and fills in what @report says of objects. Writes nothing.
 * Fails with VCS_ECHOICE if absent commits have no name.
 */
MUST_CHECK int pipeline_run(struct pipeline **out, struct convert_report *report,
			    const struct pipeline_input *input, struct vcs_error *err);
void pipeline_free(struct pipeline *pipeline);

/* False unless the object was converted. */
bool pipeline_new_id(struct vcs_oid *out, const struct pipeline *pipeline,
		     const struct vcs_oid *old_id);
/* The new name of what a converted tag finally points at; zero for any other object. */
struct vcs_oid pipeline_new_peeled(const struct pipeline *pipeline, const struct vcs_oid *old_id);

/* Without objects there is no pack, and *@size is 0. */
MUST_CHECK int pipeline_write_pack(uint64_t *size, struct pipeline *pipeline, const char *pack_dir,
				   struct vcs_error *err);
/* A table back to the source's hash, and the source's other tables under the new names. */
MUST_CHECK int pipeline_write_tables(struct pipeline *pipeline, const char *common_dir,
				     struct vcs_error *err);

#endif
