#ifndef OBJECTS_CONVERT_PIPELINE_TRACE_H
#define OBJECTS_CONVERT_PIPELINE_TRACE_H

/*
 * Traces a tree's bytes back through the recipes of its bases to the text that they come from.
 * Only what the tree really holds is touched, so a base may hold ids that have no new id yet,
 * even the tree's own.
 */

#include "objects/convert/pipeline/graph.h"

/* @size bytes that lie at @from in the current tree and at @to in the one being traced. */
struct stretch {
	uint32_t from;
	uint32_t to;
	uint32_t size;
};

/* A stretch of one recipe's text, and the links whose holes are in it. */
struct traced_text {
	struct stretch stretch;
	const uint8_t *text;
	const struct link *links;
	const struct link *links_end;
};

typedef int text_visitor(void *context, const struct traced_text *found, struct vcs_error *err);

/* Zero-initialise; one thread may reuse it. */
struct trace {
	uint32_t tree;	    /* the current one, or NO_OBJECT when everything is traced */
	struct buffer open; /* the stretches still to be traced there */
	struct buffer next;
};

MUST_CHECK int trace_begin(struct trace *trace, const struct pipeline *pipeline, uint32_t tree,
			   struct vcs_error *err);
/* Visits what the current tree's own text supplies, and moves on to its base for the rest. */
MUST_CHECK int trace_step(struct trace *trace, const struct pipeline *pipeline, text_visitor *visit,
			  void *context, struct vcs_error *err);
void trace_release(struct trace *trace);

#endif
