#ifndef OBJECTS_CONVERT_PIPELINE_RUNS_H
#define OBJECTS_CONVERT_PIPELINE_RUNS_H

/* The new pack as runs of entries, which any thread may encode and one at a time appends. */

#include "objects/convert/pipeline/encode.h"
#include "objects/convert/pipeline/layout.h"
#include "objects/pack/pack_writer.h"

/* Set @pipeline and zero the rest. */
struct runs {
	const struct pipeline *pipeline;
	struct layout layout;
	struct numbers ends; /* entries */
	struct pack_writer writer;
};

static inline uint32_t run_start(const struct runs *runs, size_t run)
{
	return run ? runs->ends.items[run - 1] : 0;
}

/* Cuts what the layout has gained into more runs. */
MUST_CHECK int runs_extend(struct runs *runs, struct vcs_error *err);
MUST_CHECK int run_encode(struct buffer *out, const struct runs *runs, struct encoder *encoder,
			  size_t run, struct vcs_error *err);
/* @encoded is from run_encode(). */
MUST_CHECK int run_append(struct runs *runs, struct encoder *encoder, size_t run,
			  struct span encoded, struct vcs_error *err);
void runs_release(struct runs *runs);

#endif
