#ifndef OBJECTS_CONVERT_PIPELINE_LOCATE_H
#define OBJECTS_CONVERT_PIPELINE_LOCATE_H

/* Says where in the history a node is referred to, for messages. */

#include "objects/convert/pipeline/graph.h"

/* Set the first two fields and zero the rest. */
struct locator {
	const struct pipeline *pipeline;
	const uint32_t *referrers;
	struct odb_reader reader;
	struct buffer body;
};

struct location {
	enum link_kind kind; /* of the link to the node itself */
	char *path;	     /* for free(); NULL unless trees lead to it */
	uint32_t holder;     /* the commit, tag or tree that the path starts from */
};

/* @n must have a referrer. */
MUST_CHECK int locate(struct location *out, struct locator *locator, uint32_t n,
		      struct vcs_error *err);
void locator_release(struct locator *locator);

#endif
