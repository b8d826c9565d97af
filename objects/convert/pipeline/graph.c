#include "objects/convert/pipeline/graph.h"

#include <stdlib.h>

bool was_converted(struct vcs_oid *new_id, const struct pipeline *pipeline,
		   const struct vcs_oid *old_id)
{
	const struct pipeline_input *input = &pipeline->input;
	struct map_pair pair;

	if (!input->converted || !known_ids_find(&pair, input->known, old_id) ||
	    odb_exists(input->converted, &pair.other, NULL))
		return false;
	*new_id = pair.other;
	return true;
}

uint32_t node_find(const struct pipeline *pipeline, const struct vcs_oid *id)
{
	uint32_t n = inventory_find(&pipeline->inventory, id);

	if (n != NO_OBJECT)
		return n;
	n = oid_set_find(&pipeline->absent, id);
	return n == OID_SET_ABSENT ? NO_OBJECT : pipeline->inventory.count + n;
}

int node_intern(uint32_t *out, struct pipeline *pipeline, const struct vcs_oid *id,
		struct vcs_error *err)
{
	int rc;

	*out = inventory_find(&pipeline->inventory, id);
	if (*out != NO_OBJECT)
		return 0;
	pthread_mutex_lock(&pipeline->lock);
	rc = oid_set_add(out, NULL, &pipeline->absent, id, err);
	pthread_mutex_unlock(&pipeline->lock);
	if (!rc && *out > UINT32_MAX / 2)
		rc = error_set(err, VCS_ELIMIT, "too many absent objects");
	*out += pipeline->inventory.count;
	return rc;
}

int node_fail(struct pipeline *pipeline, uint32_t n, const struct vcs_error *cause,
	      struct vcs_error *err)
{
	struct report_item failure = { .id = *node_id(pipeline, n) };
	int rc;

	if (pipeline->marks[n] & NODE_REACHED)
		return error_set(err, error_nonzero(cause->code), "%s", cause->message);
	pipeline->outcomes[n] = NODE_FAILED;
	failure.text = strdup(cause->message);
	if (!failure.text)
		return error_no_memory(err);
	pthread_mutex_lock(&pipeline->lock);
	rc = report_items_add(&pipeline->failures, failure, err);
	pthread_mutex_unlock(&pipeline->lock);
	return rc;
}

int node_damaged(void *context, UNUSED unsigned worker, uint32_t n, const struct vcs_error *damage,
		 struct vcs_error *err)
{
	return node_fail(*(struct pipeline **)context, n, damage, err);
}

int refuse_unpaired(const struct pipeline *pipeline, uint32_t n, struct vcs_error *err)
{
	return error_set(
		err, VCS_ENOTFOUND,
		"the %s table has no id for %s, though it has one for what needs it; "
		"if this was a fork, `vcs map build` adds the ids that it borrowed; otherwise run `vcs fsck`",
		pipeline->to->name, node_hex(pipeline, n).text);
}

int graph_open(struct pipeline *pipeline, struct vcs_error *err)
{
	pipeline->count = pipeline->inventory.count;
	pipeline->marks = array_new(pipeline->count, sizeof(*pipeline->marks));
	pipeline->outcomes = array_new(pipeline->count, sizeof(*pipeline->outcomes));
	pipeline->bodies = array_new(pipeline->count, sizeof(*pipeline->bodies));
	return pipeline->marks && pipeline->outcomes && pipeline->bodies ? 0 : error_no_memory(err);
}

static bool extend_with_zeros(uint8_t **array, size_t count, size_t extra)
{
	uint8_t *grown = realloc(*array, count + extra + 1);

	if (grown) {
		memset(grown + count, 0, extra);
		*array = grown;
	}
	return grown != NULL;
}

int graph_seal(struct pipeline *pipeline, struct vcs_error *err)
{
	const struct oid_list *absent = &pipeline->absent.list;
	struct inventory *inventory = &pipeline->inventory;
	size_t count = inventory->count + absent->count;
	struct vcs_oid empty = empty_tree_id(pipeline->from);
	struct vcs_oid *ids = realloc(inventory->ids, (count + 1) * sizeof(*ids));

	if (ids)
		inventory->ids = ids;
	pipeline->new_ids = array_new(count, sizeof(*pipeline->new_ids));
	if (!ids || !pipeline->new_ids ||
	    !extend_with_zeros(&pipeline->marks, inventory->count, absent->count) ||
	    !extend_with_zeros(&pipeline->outcomes, inventory->count, absent->count))
		return error_no_memory(err);
	for (size_t i = 0; i < absent->count; i++)
		ids[inventory->count + i] = absent->ids[i];
	pipeline->count = (uint32_t)count;

	for (uint32_t n = inventory->count; n < count; n++) {
		if (was_converted(&pipeline->new_ids[n], pipeline, &ids[n]))
			pipeline->marks[n] = NODE_EARLIER;
		else if (oid_equal(&ids[n], &empty))
			pipeline->new_ids[n] = empty_tree_id(pipeline->to);
		else
			continue;
		pipeline->outcomes[n] = NODE_CONVERTED;
	}
	return 0;
}
