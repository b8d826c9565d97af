#include <stdlib.h>

#include "objects/convert/pipeline/locate.h"
#include "objects/convert/pipeline/phases.h"

bool preset_id(struct pipeline *pipeline, uint32_t n)
{
	struct map_pair pair;

	if (!known_ids_find(&pair, pipeline->input.known, node_id(pipeline, n))) {
		if (!pipeline->input.options->pad_missing)
			return false;
		pair.other = oid_padded(node_id(pipeline, n), pipeline->to);
		pair.flags = MAP_PADDED;
	}
	pipeline->new_ids[n] = pair.other;
	pipeline->marks[n] |= NODE_PRESET | (pair.flags & MAP_PADDED ? NODE_PADDED : 0);
	return true;
}

static int list_absent(struct report_items *list, struct locator *locator, uint32_t n,
		       struct vcs_error *err)
{
	const struct pipeline_root *root = locator->pipeline->input.roots;
	struct location where = { .kind = LINK_GITLINK };
	const struct vcs_oid *id = node_id(locator->pipeline, n);
	int rc = 0;

	if (locator->referrers[n] != NO_OBJECT) {
		rc = locate(&where, locator, n, err);
	} else {
		while (!oid_equal(&root->id, id))
			root++;
		where.path = strdup(root->label);
		rc = where.path ? 0 : error_no_memory(err);
	}
	return rc ? rc :
		    report_items_add(list, (struct report_item){ *id, where.kind, where.path },
				     err);
}

static bool needs_id(const struct pipeline *pipeline, uint32_t n)
{
	return (pipeline->marks[n] & (NODE_MENTIONED | NODE_REACHED | NODE_EARLIER)) ==
	       NODE_MENTIONED;
}

/* What only unreached objects link to is asked for too: finding it saves them from being left out.
 */
static int ask_for_ids(const struct pipeline *pipeline, struct vcs_error *err)
{
	const struct pipeline_input *input = &pipeline->input;
	struct oid_list unknown = { 0 };
	struct map_pair recorded;
	int rc = 0;

	for (uint32_t n = 0; !rc && n < pipeline->count; n++) {
		bool is_absent =
			!node_is_stored(pipeline, n) && pipeline->outcomes[n] != NODE_CONVERTED;

		if ((needs_id(pipeline, n) || (is_absent && !input->reachable_only)) &&
		    !known_ids_find(&recorded, input->known, node_id(pipeline, n)))
			rc = oid_list_add(&unknown, node_id(pipeline, n), err);
	}
	if (!rc && unknown.count)
		rc = input->find_ids(input->context, input->known, &unknown, err);
	free(unknown.ids);
	return rc;
}

/*
 * A mentioned commit counts as absent even if it lies in the store, unreached: ids must not
 * depend on what garbage has yet to be pruned.
 */
int map_absent(struct convert_report *report, struct pipeline *pipeline, const uint32_t *referrers,
	       struct vcs_error *err)
{
	struct locator locator = { .pipeline = pipeline, .referrers = referrers };
	struct map_pair recorded;
	int rc = pipeline->input.find_ids ? ask_for_ids(pipeline, err) : 0;

	for (uint32_t n = 0; !rc && n < pipeline->count; n++) {
		if (!needs_id(pipeline, n))
			continue;
		if (!preset_id(pipeline, n))
			rc = list_absent(&report->unnamed, &locator, n, err);
		else if (!known_ids_find(&recorded, pipeline->input.known, node_id(pipeline, n)))
			rc = list_absent(&report->padded, &locator, n, err);
	}
	locator_release(&locator);
	report_items_sort(&report->padded);
	report_items_sort(&report->unnamed);
	if (rc || !report->unnamed.count)
		return rc;
	report->status = CONVERT_CHOICE_NEEDED;
	return error_set(err, VCS_ECHOICE, "%zu absent %s no %s name", report->unnamed.count,
			 report->unnamed.count == 1 ? "commit has" : "commits have",
			 pipeline->to->name);
}
