#include "objects/convert/pipeline/locate.h"
#include "objects/convert/pipeline/phases.h"

bool give_name(struct pipeline *pipeline, uint32_t n)
{
	struct map_pair pair;

	if (!given_names_find(&pair, pipeline->input.given, node_id(pipeline, n))) {
		if (!pipeline->input.options->pad_missing)
			return false;
		pair.other = oid_padded(node_id(pipeline, n), pipeline->to);
		pair.flags = MAP_PADDED;
	}
	pipeline->new_ids[n] = pair.other;
	pipeline->marks[n] |= NODE_GIVEN | (pair.flags & MAP_PADDED ? NODE_PADDED : 0);
	return true;
}

static int list_absent(struct report_items *list, struct locator *locator, uint32_t n,
		       struct vcs_error *err)
{
	struct location where;
	int rc = locate(&where, locator, n, err);
	struct report_item item = { *node_id(locator->pipeline, n), where.kind, where.path };

	return rc ? rc : report_items_add(list, item, err);
}

/*
 * A mentioned commit counts as absent even if it lies in the store, unreached: ids must not
 * depend on what garbage has yet to be pruned.
 */
int name_absent(struct convert_report *report, struct pipeline *pipeline, const uint32_t *referrers,
		struct vcs_error *err)
{
	struct locator locator = { .pipeline = pipeline, .referrers = referrers };
	struct map_pair recorded;
	int rc = 0;

	for (uint32_t n = 0; !rc && n < pipeline->count; n++) {
		if ((pipeline->marks[n] & (NODE_MENTIONED | NODE_REACHED)) != NODE_MENTIONED)
			continue;
		if (!give_name(pipeline, n))
			rc = list_absent(&report->unnamed, &locator, n, err);
		else if (!given_names_find(&recorded, pipeline->input.given, node_id(pipeline, n)))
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
