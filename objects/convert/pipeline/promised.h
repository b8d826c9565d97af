#ifndef OBJECTS_CONVERT_PIPELINE_PROMISED_H
#define OBJECTS_CONVERT_PIPELINE_PROMISED_H

/*
 * What a partial clone lacks and its remote promises. Such an object counts as converted if its
 * new id is known. That id is never padded: the remote could not send an object for it.
 */

#include "objects/convert/pipeline/graph.h"

static inline bool node_is_promised(const struct pipeline *pipeline, uint32_t n)
{
	return !node_is_stored(pipeline, n) && pipeline->marks[n] & NODE_PRESET &&
	       pipeline->outcomes[n] == NODE_CONVERTED;
}

bool source_is_partial(const struct pipeline *pipeline);
/* Whether the result may lack objects: a repository that is whole must stay so. */
MUST_CHECK int may_take_promises(bool *out, const struct pipeline *pipeline, struct vcs_error *err);
/* Gives the absent node @n its known id; false if it has none. */
bool take_promise(struct pipeline *pipeline, uint32_t n);

/* Gives the new pack a .promisor file, if it links to promised objects. */
MUST_CHECK int mark_promisor_pack(const struct pipeline *pipeline, const char *common_dir,
				  const struct vcs_oid *checksum, struct vcs_error *err);
/* If anything is promised, names the source's promisor remotes in the config of @common_dir. */
MUST_CHECK int carry_promisor_remotes(const struct pipeline *pipeline, const char *common_dir,
				      struct vcs_error *err);

#endif
