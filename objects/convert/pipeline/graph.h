#ifndef OBJECTS_CONVERT_PIPELINE_GRAPH_H
#define OBJECTS_CONVERT_PIPELINE_GRAPH_H

/*
 * The state that the pipeline's phases share. A node is an object of the inventory, under its
 * number there, or an id that something links to but no store has; those are numbered after them.
 */

#include "lib/arena.h"
#include "objects/convert/pipeline/pipeline.h"
#include "objects/convert/pipeline/recipe.h"

/* Set only in serial phases, so that parallel ones may read any node's. */
enum node_mark {
	NODE_REACHED = 1 << 0,	 /* by a root: failing to convert it is fatal */
	NODE_CHOSEN = 1 << 1,	 /* to be converted */
	NODE_MENTIONED = 1 << 2, /* by a weak link of a reached node */
	NODE_PRESET = 1 << 3,	 /* its new id was recorded or padded, not computed */
	NODE_PADDED = 1 << 4,
	NODE_EARLIER = 1 << 5, /* converted by an earlier run */
	NODE_AT_PEER = 1 << 6, /* not sent, but a thin pack may have deltas of it */
};

enum node_outcome {
	NODE_PENDING,
	NODE_CONVERTED,
	NODE_FAILED,
};

union node_body {
	const struct recipe *recipe; /* NULL if the object is damaged */
	uint64_t stored_size;	     /* of a blob's zlib stream; 0 if it cannot be copied */
};

struct shipment;

struct pipeline {
	struct pipeline_input input;
	const struct shipment *shipment; /* NULL unless pipeline_send() runs it */
	const struct vcs_hash *from;
	const struct vcs_hash *to;
	unsigned threads;
	size_t memory;

	struct inventory inventory; /* its ids grow to cover all nodes */
	uint32_t count;
	uint8_t *marks;
	uint8_t *outcomes;
	struct vcs_oid *new_ids;
	union node_body *bodies; /* for the inventory's objects only */
	struct arena recipes;
	struct emission *emission; /* while the pack is being written */

	pthread_mutex_t lock; /* for the three that follow, all rarely touched */
	struct oid_set absent;
	struct report_items failures;
	struct numbers verbatim; /* nodes whose translation cannot be undone */
};

static inline int enter_phase(const struct pipeline *pipeline, const char *phase,
			      struct vcs_error *err)
{
	return progress_enter(pipeline->input.options->progress, phase, err);
}

static inline struct workload *pipeline_workload(const struct pipeline *pipeline)
{
	return progress_workload(pipeline->input.options->progress);
}

static inline bool node_is_stored(const struct pipeline *pipeline, uint32_t n)
{
	return n < pipeline->inventory.count;
}

static inline enum vcs_object_type node_type(const struct pipeline *pipeline, uint32_t n)
{
	return node_is_stored(pipeline, n) ? pipeline->inventory.objects[n].type : VCS_OBJECT_NONE;
}

/* NULL for a blob, and for what is absent or damaged. */
static inline const struct recipe *node_recipe(const struct pipeline *pipeline, uint32_t n)
{
	enum vcs_object_type type = node_type(pipeline, n);

	return type == VCS_OBJECT_NONE || type == VCS_OBJECT_BLOB ? NULL :
								    pipeline->bodies[n].recipe;
}

/* Whether it goes into the new pack. */
static inline bool node_is_written(const struct pipeline *pipeline, uint32_t n)
{
	return node_is_stored(pipeline, n) && pipeline->outcomes[n] == NODE_CONVERTED;
}

static inline const struct vcs_oid *node_id(const struct pipeline *pipeline, uint32_t n)
{
	return &pipeline->inventory.ids[n];
}

static inline struct oid_hex node_hex(const struct pipeline *pipeline, uint32_t n)
{
	return oid_hex(node_id(pipeline, n), pipeline->from);
}

/* Whether an earlier run converted @old_id; see pipeline_input.converted. */
bool was_converted(struct vcs_oid *new_id, const struct pipeline *pipeline,
		   const struct vcs_oid *old_id);

/* NO_OBJECT if nothing links to @id. */
uint32_t node_find(const struct pipeline *pipeline, const struct vcs_oid *id);
/* Finds or makes the node of @id. Any thread may call it, until graph_seal(). */
MUST_CHECK int node_intern(uint32_t *out, struct pipeline *pipeline, const struct vcs_oid *id,
			   struct vcs_error *err);
/* Ends the conversion with @cause if a root reaches @n; otherwise notes why it is left out. */
MUST_CHECK int node_fail(struct pipeline *pipeline, uint32_t n, const struct vcs_error *cause,
			 struct vcs_error *err);
/* node_fail() as a walk's `damaged`; the context must start with a pointer to the pipeline. */
int node_damaged(void *context, unsigned worker, uint32_t n, const struct vcs_error *damage,
		 struct vcs_error *err);
/* Fails with VCS_ENOTFOUND, since a shipment needs the id of @n and the table lacks it. */
MUST_CHECK int refuse_unpaired(const struct pipeline *pipeline, uint32_t n, struct vcs_error *err);
/* Makes room for the inventory's nodes, and later for the absent ones. */
MUST_CHECK int graph_open(struct pipeline *pipeline, struct vcs_error *err);
MUST_CHECK int graph_seal(struct pipeline *pipeline, struct vcs_error *err);

#endif
