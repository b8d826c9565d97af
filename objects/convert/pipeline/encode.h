#ifndef OBJECTS_CONVERT_PIPELINE_ENCODE_H
#define OBJECTS_CONVERT_PIPELINE_ENCODE_H

/* The converted objects as the source of a pack, whatever its sink. */

#include "objects/convert/pipeline/layout.h"
#include "objects/pack/emitter.h"

/* Zero-initialise. Entries can be emitted as soon as @layout has them. */
struct encoding {
	const struct pipeline *pipeline;
	struct pack_layout layout;
	struct object_encoder *encoders; /* by worker */
};

MUST_CHECK int encoding_begin(struct pack_source *out, struct encoding *encoding,
			      const struct pipeline *pipeline, struct vcs_error *err);
void encoding_release(struct encoding *encoding);

#endif
