#include "objects/convert/pipeline/send.h"

#include <stdlib.h>

#include "objects/convert/pipeline/emit.h"
#include "objects/convert/pipeline/phases.h"
#include "objects/format/signature.h"
#include "objects/repo/shallow.h"

#define LOOKUPS_PER_TASK 4096
#define SENT (NODE_REACHED | NODE_CHOSEN)

static int look_up_ids(void *context, UNUSED unsigned worker, size_t first, size_t end,
		       UNUSED struct vcs_error *err)
{
	struct pipeline *pipeline = context;
	struct vcs_oid empty_tree = empty_tree_id(pipeline->from);
	struct map_pair pair;

	for (uint32_t n = (uint32_t)first; n < end; n++) {
		if (known_ids_find(&pair, pipeline->input.known, node_id(pipeline, n)))
			pipeline->new_ids[n] = pair.other;
		else if (oid_equal(node_id(pipeline, n), &empty_tree))
			pipeline->new_ids[n] = empty_tree_id(pipeline->to);
		else
			continue;
		/* The task's own nodes, so no other thread looks at these marks. */
		pipeline->marks[n] |= NODE_PRESET;
	}
	return 0;
}

static int choose_listed(struct pipeline *pipeline, struct vcs_error *err)
{
	const struct packing_list *list = pipeline->shipment->list;

	if (pipeline->failures.count)
		return error_set(err, VCS_ECORRUPT, "%s; run `vcs fsck`",
				 pipeline->failures.items->text);
	for (size_t i = 0; i < list->objects.count; i++) {
		uint8_t *marks = &pipeline->marks[node_find(pipeline, &list->objects.ids[i])];

		if (i < list->sent_count)
			*marks |= SENT;
		else if (*marks & NODE_PRESET)
			*marks |= NODE_AT_PEER | NODE_REACHED;
	}
	return 0;
}

/* NO_OBJECT unless @n is a tag that could be sent and is not chosen yet. */
static uint32_t target_of_spare_tag(const struct pipeline *pipeline, uint32_t n)
{
	if (node_type(pipeline, n) != VCS_OBJECT_TAG || pipeline->outcomes[n] == NODE_FAILED ||
	    (pipeline->marks[n] & (NODE_PRESET | NODE_CHOSEN)) != NODE_PRESET ||
	    !node_recipe(pipeline, n)->link_count)
		return NO_OBJECT;
	return recipe_links(node_recipe(pipeline, n))->target;
}

static void choose_tag(struct pipeline *pipeline, uint32_t tag)
{
	uint32_t n = tag, target;

	/* Damage can make a ring of tags. */
	for (uint32_t left = pipeline->count;
	     left && (target = target_of_spare_tag(pipeline, n)) != NO_OBJECT; left--)
		n = target;
	if (n == NO_OBJECT || !(pipeline->marks[n] & NODE_CHOSEN))
		return;
	for (n = tag; (target = target_of_spare_tag(pipeline, n)) != NO_OBJECT; n = target)
		pipeline->marks[n] |= SENT;
}

static void leave_out_blobs(struct pipeline *pipeline)
{
	const struct oid_list *wants = pipeline->shipment->wants;

	for (uint32_t n = 0; n < pipeline->inventory.count; n++)
		if (node_type(pipeline, n) == VCS_OBJECT_BLOB)
			pipeline->marks[n] &= (uint8_t)~SENT;
	for (size_t i = 0; i < wants->count; i++)
		pipeline->marks[node_find(pipeline, &wants->ids[i])] |= SENT;
	for (uint32_t n = 0; n < pipeline->inventory.count; n++)
		if (node_type(pipeline, n) == VCS_OBJECT_TAG && pipeline->marks[n] & NODE_CHOSEN &&
		    node_recipe(pipeline, n)->link_count)
			pipeline->marks[recipe_links(node_recipe(pipeline, n))->target] |= SENT;
}

static int choose_reached(struct pipeline *pipeline, struct vcs_error *err)
{
	const struct oid_list *tags = pipeline->shipment->tags;
	uint32_t *referrers = array_new(pipeline->count, sizeof(*referrers));
	int rc = referrers ? reach_from_roots(referrers, pipeline, err) : error_no_memory(err);

	if (!rc && pipeline->shipment->without_blobs)
		leave_out_blobs(pipeline);
	for (size_t i = 0; !rc && tags && i < tags->count; i++)
		choose_tag(pipeline, node_find(pipeline, &tags->ids[i]));
	free(referrers);
	return rc;
}

static bool is_signed_for_source_only(const struct pipeline *pipeline, uint32_t n)
{
	const struct recipe *recipe = node_recipe(pipeline, n);
	struct span commit = span_of(recipe_text(recipe), recipe->size);

	return commit_is_signed_under(commit, pipeline->from) &&
	       !commit_is_signed_under(commit, pipeline->to);
}

static int settle_chosen(struct pipeline *pipeline, struct vcs_error *err)
{
	const struct shipment *shipment = pipeline->shipment;
	int rc = 0;

	for (uint32_t n = 0; !rc && n < pipeline->inventory.count; n++) {
		if (!(pipeline->marks[n] & NODE_CHOSEN))
			continue;
		if (!(pipeline->marks[n] & NODE_PRESET))
			return refuse_unpaired(pipeline, n, err);
		pipeline->outcomes[n] = NODE_CONVERTED;
		if (shipment->on_signed && node_type(pipeline, n) == VCS_OBJECT_COMMIT &&
		    is_signed_for_source_only(pipeline, n))
			rc = shipment->on_signed(shipment->context, node_id(pipeline, n), err);
	}
	return rc;
}

/* Every id is known, so all objects are of one level. The blobs go out meanwhile. */
static int check_translations(struct pipeline *pipeline, struct vcs_error *err)
{
	const struct inventory *inventory = &pipeline->inventory;
	uint32_t count = 0;
	struct levels level = { array_new(inventory->count, sizeof(*level.nodes)), &count, 1 };
	int rc;

	if (!level.nodes)
		return error_no_memory(err);
	for (uint32_t at = 0; at < inventory->count; at++) {
		uint32_t n = inventory->forest[at];

		if (node_is_written(pipeline, n) && node_recipe(pipeline, n))
			level.nodes[count++] = n;
	}
	rc = translate_levels(pipeline, &level, err);
	free(level.nodes);
	return rc;
}

static int send_pack(const struct pipeline_input *input, const struct shipment *shipment,
		     struct vcs_error *err)
{
	struct pipeline *pipeline;
	uint64_t size;
	int rc = pipeline_open(&pipeline, input, shipment, err);

	if (!rc)
		rc = parallel_ranges(pipeline->threads, pipeline->count, LOOKUPS_PER_TASK,
				     look_up_ids, pipeline, err);
	if (!rc)
		rc = shipment->list ? choose_listed(pipeline, err) : choose_reached(pipeline, err);
	if (!rc)
		rc = settle_chosen(pipeline, err);
	if (!rc)
		rc = emit_begin_stream(pipeline, err);
	if (!rc)
		rc = check_translations(pipeline, err);
	if (!rc)
		rc = pipeline_write_pack(&size, pipeline, NULL, NULL, err);
	pipeline_free(pipeline);
	return rc;
}

int pipeline_send(const struct shipment *shipment, struct vcs_error *err)
{
	size_t root_count = shipment->list ? 0 : shipment->wants->count;
	struct pipeline_root *roots = array_new(root_count, sizeof(*roots));
	struct known_ids known = { .from = shipment->source->hash, .to = shipment->options->hash };
	struct convert_options options = *shipment->options;
	struct oid_set shallow = { 0 };
	const struct pipeline_input input = {
		.source = shipment->source,
		.options = &options,
		.roots = roots,
		.root_count = root_count,
		.reachable_only = true,
		.shallow = &shallow,
		.known = &known,
		.scratch_dir = temporary_dir(),
		.only = shipment->list ? &shipment->list->objects : NULL,
	};
	const struct map_set *maps;
	int rc = roots ? repo_maps(&maps, shipment->source, err) : error_no_memory(err);

	/* The ids were checked for collisions when they entered the table. */
	options.skip_detection = true;
	for (size_t i = 0; !rc && i < root_count; i++)
		roots[i] =
			(struct pipeline_root){ shipment->wants->ids[i], .label = "the request" };
	if (!rc) {
		known.table = map_set_find(maps, known.to);
		rc = shallow_read(&shallow, shipment->source, err);
	}
	if (!rc)
		rc = send_pack(&input, shipment, err);
	oid_set_release(&shallow);
	free(roots);
	return rc;
}
