/*
 * Twins are objects with one translation. At least one of them cannot be translated back, so it is
 * enough to start from the few objects that are kept verbatim.
 */

#include <stdlib.h>

#include "objects/convert/pipeline/phases.h"

static int fail_twin(struct pipeline *pipeline, uint32_t n, uint32_t other, struct vcs_error *err)
{
	struct vcs_error cause;

	if (pipeline->marks[n] & NODE_REACHED || pipeline->outcomes[n] == NODE_FAILED)
		return 0;
	error_write(&cause, VCS_ECONFLICT, "%s %s: it and %s would both have the id %s",
		    object_type_name(node_type(pipeline, n)), node_hex(pipeline, n).text,
		    node_hex(pipeline, other).text,
		    oid_hex(&pipeline->new_ids[n], pipeline->to).text);
	return node_fail(pipeline, n, &cause, err);
}

int leave_out_twins(bool *any, struct pipeline *pipeline, struct vcs_error *err)
{
	size_t failures = pipeline->failures.count;
	struct oid_set new_ids = { 0 };
	struct numbers owners = { 0 }; /* one for each of @new_ids */
	int rc = 0;

	for (size_t i = 0; !rc && i < pipeline->verbatim.count; i++) {
		uint32_t n = pipeline->verbatim.items[i];
		bool added = false;

		if (node_is_written(pipeline, n))
			rc = oid_set_add(NULL, &added, &new_ids, &pipeline->new_ids[n], err);
		if (!rc && added)
			rc = numbers_add(&owners, n, err);
	}
	for (uint32_t n = 0; !rc && owners.count && n < pipeline->inventory.count; n++) {
		uint32_t at = oid_set_find(&new_ids, &pipeline->new_ids[n]);

		if (at == OID_SET_ABSENT || owners.items[at] == n || !node_is_written(pipeline, n))
			continue;
		rc = fail_twin(pipeline, n, owners.items[at], err);
		if (!rc)
			rc = fail_twin(pipeline, owners.items[at], n, err);
	}
	*any = pipeline->failures.count > failures;
	oid_set_release(&new_ids);
	free(owners.items);
	return rc;
}

void forget_unreached_ids(struct levels *levels, struct pipeline *pipeline)
{
	struct numbers *verbatim = &pipeline->verbatim;
	uint32_t kept = 0, at = 0;

	for (uint32_t level = 0; level < levels->count; levels->ends[level++] = kept) {
		for (; at < levels->ends[level]; at++) {
			uint32_t n = levels->nodes[at];

			if (pipeline->marks[n] & NODE_REACHED || !node_is_written(pipeline, n))
				continue;
			pipeline->outcomes[n] = NODE_PENDING;
			levels->nodes[kept++] = n;
		}
	}
	for (at = kept = 0; at < verbatim->count; at++)
		if (node_is_written(pipeline, verbatim->items[at]))
			verbatim->items[kept++] = verbatim->items[at];
	verbatim->count = kept;
}
