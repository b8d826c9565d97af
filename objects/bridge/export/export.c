#include "objects/bridge/export/export.h"

#include <stdlib.h>

#include "objects/bridge/export/choose.h"

static bool is_empty(const struct oid_set *set)
{
	return !set || !set->list.count;
}

/* Whether it asks for whole histories, which are likely to be most of the store. */
static bool is_full_clone(struct bridge *bridge, const struct export_request *request)
{
	struct odb_reader reader = { .odb = bridge->view->odb };
	struct object_info info;
	bool wants_history = false;

	if (request->filter || (request->haves && request->haves->count) ||
	    !is_empty(request->peer_shallow) || !is_empty(request->new_shallow))
		return false;
	for (size_t i = 0; !wants_history && i < request->wants->count; i++)
		wants_history = !odb_read_info(&info, &reader, &request->wants->ids[i], NULL) &&
				(info.type == VCS_OBJECT_COMMIT || info.type == VCS_OBJECT_TAG);
	odb_reader_release(&reader);
	return wants_history;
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
		.no_offset_deltas = request->no_offset_deltas,
		.sink = sink,
		.sink_context = context,
		.on_signed = request->on_signed,
		.context = request->context,
	};
	int rc = request->tags ? bridge_derive(bridge, request->tags, true, err) : 0;

	options.progress = bridge->output.progress;
	shipment.source = bridge->view;
	if (!rc && !is_full_clone(bridge, request)) {
		shipment.list = &list;
		rc = export_choose(&list, bridge, request, err);
	}
	if (!rc)
		rc = pipeline_send(&shipment, err);
	free(list.objects.ids);
	free(list.name_hashes.items);
	return rc;
}
