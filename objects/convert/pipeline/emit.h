#ifndef OBJECTS_CONVERT_PIPELINE_EMIT_H
#define OBJECTS_CONVERT_PIPELINE_EMIT_H

/*
 * Only one thread can append to the pack, so appending starts early: blobs are written by threads
 * that translating the other objects can spare. pipeline_write_pack() takes up where that ends.
 */

#include "objects/convert/pipeline/graph.h"

/* Call it once the blobs are hashed. Without it, the calls below write nothing. */
MUST_CHECK int emit_begin(struct pipeline *pipeline, const char *common_dir, struct vcs_error *err);
/* The same for a shipment, once its objects have their ids. */
MUST_CHECK int emit_begin_stream(struct pipeline *pipeline, struct vcs_error *err);
/* Writes a few blobs, unless @share of them are written or another thread is at it. */
MUST_CHECK int emit_keep_pace(struct pipeline *pipeline, double share, struct vcs_error *err);
/* Runs @task, whose index is 0, while a second thread writes blobs. @meter may be NULL. */
MUST_CHECK int emit_beside(struct pipeline *pipeline, parallel_task *task, void *context,
			   struct meter *meter, struct vcs_error *err);
/* Removes a pack that was not finished. */
void emit_end(struct pipeline *pipeline);

#endif
