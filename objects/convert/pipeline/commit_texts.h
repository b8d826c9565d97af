#ifndef OBJECTS_CONVERT_PIPELINE_COMMIT_TEXTS_H
#define OBJECTS_CONVERT_PIPELINE_COMMIT_TEXTS_H

#include "objects/convert/pipeline/pipeline.h"

/* Passes on the old body of each converted commit. They are still in memory, so this is cheap. */
MUST_CHECK int pipeline_each_commit_text(const struct pipeline *pipeline, chunk_sink *sink,
					 void *context, struct vcs_error *err);

#endif
