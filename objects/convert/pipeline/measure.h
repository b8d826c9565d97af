#ifndef OBJECTS_CONVERT_PIPELINE_MEASURE_H
#define OBJECTS_CONVERT_PIPELINE_MEASURE_H

/* The sizes that a dry run reports. */

#include "objects/convert/pipeline/pipeline.h"
#include "objects/repo/refs/refs.h"

/*
 * Makes the pack and keeps only its size, which is therefore exact. Adds it to @report's
 * pack_bytes, and with its index and the tables to disk_bytes.
 */
MUST_CHECK int pipeline_measure(struct convert_report *report, struct pipeline *pipeline,
				struct vcs_error *err);
/* The same, and about what the refs, reflogs and indexes will take. */
MUST_CHECK int pipeline_measure_in_place(struct convert_report *report, struct pipeline *pipeline,
					 struct vcs_error *err);
/* About what the lines for @refs take, in packed-refs or in the update record. */
uint64_t measure_refs(const struct ref_list *refs, const struct vcs_hash *hash);

#endif
