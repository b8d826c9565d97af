#ifndef OBJECTS_CONVERT_TABLES_ORIGINALS_H
#define OBJECTS_CONVERT_TABLES_ORIGINALS_H

#include "objects/convert/job.h"
#include "objects/map/writer.h"

/*
 * job_run(), with the source's published originals (see published.h) as if its table kept them.
 * Each that was used must translate to its object, and is then added to @additions with its pair.
 */
MUST_CHECK int job_run_with_originals(struct map_builder *additions, struct job *job,
				      struct convert_report *report, struct vcs_error *err);

#endif
