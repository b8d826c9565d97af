#include "objects/bridge/export/export.h"

#include <stdlib.h>

#include "objects/bridge/export/choose.h"
#include "objects/bridge/export/filter.h"

/*
 * A commit brings about six objects, and walking one costs as much as scanning several. So past one
 * commit for this many stored objects, scanning the store is not far behind, and soon ahead.
 */
#define OBJECTS_PER_WALKED_COMMIT 128

static bool is_empty(const struct oid_set *set)
{
	return !set || !set->list.count;
}

static bool wants_whole_histories(const struct export_request *request)
{
	const struct object_filter *filter = request->filter;

	return !(request->haves && request->haves->count) && is_empty(request->peer_shallow) &&
	       is_empty(request->new_shallow) && (!filter || filter_is_blob_none(filter));
}

static int most_commits_to_walk(size_t *out, struct odb *odb, struct vcs_error *err)
{
	struct odb_pack *packs = NULL;
	size_t count = 0, objects = 0;
	int rc = odb_list_packs(&packs, &count, odb, NULL, NULL, err);

	for (size_t i = 0; !rc && i < count; i++)
		objects += packs[i].pack->count;
	*out = objects / OBJECTS_PER_WALKED_COMMIT;
	free(packs);
	return rc;
}

int bridge_export(struct bridge *bridge, const struct export_request *request, chunk_sink *sink,
		  void *context, struct vcs_error *err)
{
	struct convert_options options = bridge->options;
	struct packing_list list = { 0 };
	struct shipment shipment = {
		.options = &options,
		.wants = request->wants,
		.tags = request->tags,
		.without_blobs = request->filter && filter_is_blob_none(request->filter),
		.no_offset_deltas = request->no_offset_deltas,
		.sink = sink,
		.sink_context = context,
		.on_signed = request->on_signed,
		.context = request->context,
	};
	size_t most_commits = SIZE_MAX;
	bool is_listed = false;
	int rc = request->tags ? bridge_derive(bridge, request->tags, true, err) : 0;

	options.progress = bridge->output.progress;
	shipment.source = bridge->view;
	if (!rc && wants_whole_histories(request))
		rc = most_commits_to_walk(&most_commits, bridge->view->odb, err);
	if (!rc)
		rc = export_choose_up_to(&list, &is_listed, bridge, request, most_commits, err);
	shipment.list = is_listed ? &list : NULL;
	if (!rc)
		rc = pipeline_send(&shipment, err);
	free(list.objects.ids);
	free(list.name_hashes.items);
	return rc;
}
