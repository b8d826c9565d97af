#include <stdlib.h>

#include "objects/convert/pipeline/emit.h"
#include "objects/convert/pipeline/phases.h"
#include "objects/format/fields.h"

static int verify_index(void *context, UNUSED unsigned worker, size_t pack, struct vcs_error *err)
{
	const struct inventory *inventory = context;

	return pack_verify_index(inventory->packs[pack].pack, err);
}

/* Objects are checked against their ids, but a damaged index could hide some. */
static int verify_lists(struct pipeline *pipeline, struct vcs_error *err)
{
	struct inventory *inventory = &pipeline->inventory;
	const struct map_set *maps;
	int rc = repo_maps(&maps, pipeline->input.source, err);

	if (!rc)
		rc = pipeline->input.only ? map_set_check_sums(maps, err) :
					    map_set_check(maps, err);
	/* An object that is asked for by id cannot be hidden by a damaged index unnoticed. */
	if (rc || pipeline->input.only || pipeline->input.received)
		return rc;
	return parallel_for(pipeline->threads, inventory->pack_count, verify_index, inventory, err);
}

static int take_inventory(struct pipeline *pipeline, struct vcs_error *err)
{
	const struct inventory_options options = { .threads = pipeline->threads,
						   .with_empty_tree = pipeline->shipment != NULL,
						   .only = pipeline->input.only,
						   .workload = pipeline_workload(pipeline) };
	int rc = enter_phase(pipeline, "Listing objects", err);

	if (!rc)
		rc = inventory_build(&pipeline->inventory, pipeline->input.source->odb, &options,
				     err);
	/* A shipment is checked against the table, which shows damage to either list. */
	return rc || pipeline->shipment ? rc : verify_lists(pipeline, err);
}

static int build_graph(struct pipeline *pipeline, struct vcs_error *err)
{
	int rc = graph_open(pipeline, err);
	uint32_t root;

	if (!rc)
		rc = scan_links(pipeline, err);
	for (size_t i = 0; !rc && i < pipeline->input.root_count; i++)
		rc = node_intern(&root, pipeline, &pipeline->input.roots[i].id, err);
	return rc ? rc : graph_seal(pipeline, err);
}

static int choose_objects(struct convert_report *report, struct pipeline *pipeline,
			  struct vcs_error *err)
{
	uint32_t *referrers = array_new(pipeline->count, sizeof(*referrers));
	int rc = referrers ? enter_phase(pipeline, "Following links", err) : error_no_memory(err);

	if (!rc)
		rc = reach_from_roots(referrers, pipeline, err);
	if (!rc)
		rc = map_absent(report, pipeline, referrers, err);
	free(referrers);
	return rc;
}

static int begin_writing(struct pipeline *pipeline, struct vcs_error *err)
{
	const struct pipeline_input *input = &pipeline->input;
	struct path common_dir;
	int rc = input->make_target(&common_dir, input->target_context, err);

	return rc ? rc : emit_begin(pipeline, common_dir.text, err);
}

struct ordering {
	struct pipeline *pipeline;
	struct levels levels;
};

static int order_nodes(void *context, UNUSED unsigned worker, UNUSED size_t task,
		       struct vcs_error *err)
{
	struct ordering *ordering = context;

	return levels_build(&ordering->levels, ordering->pipeline, err);
}

static int translate_objects(struct pipeline *pipeline, struct vcs_error *err)
{
	struct ordering ordering = { .pipeline = pipeline };
	bool had_twins = false;
	int rc = hash_blobs(pipeline, err);

	if (!rc)
		rc = enter_phase(pipeline, "Ordering trees and commits", err);
	if (!rc && pipeline->input.make_target)
		rc = begin_writing(pipeline, err);
	if (!rc)
		rc = emit_beside(pipeline, order_nodes, &ordering, NULL, err);
	if (!rc)
		rc = translate_levels(pipeline, &ordering.levels, err);
	if (!rc)
		rc = leave_out_twins(&had_twins, pipeline, err);
	/* A second pass fails every object that links to one of them. */
	if (!rc && had_twins) {
		forget_unreached_ids(&ordering.levels, pipeline);
		rc = translate_levels(pipeline, &ordering.levels, err);
	}
	free(ordering.levels.nodes);
	free(ordering.levels.ends);
	report_items_sort(&pipeline->failures);
	return rc;
}

int pipeline_open(struct pipeline **out, const struct pipeline_input *input,
		  const struct shipment *shipment, struct vcs_error *err)
{
	const struct convert_options *options = input->options;
	struct pipeline *pipeline = malloc(sizeof(*pipeline));
	int rc;

	*out = pipeline;
	if (!pipeline)
		return error_no_memory(err);
	*pipeline = (struct pipeline){
		.input = *input,
		.shipment = shipment,
		.from = input->source->hash,
		.to = options->hash,
		.threads = parallel_thread_count(options->threads),
		.memory = options->memory ? options->memory : CONVERT_DEFAULT_MEMORY,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	arena_init(&pipeline->recipes, pipeline->memory / 2, input->scratch_dir);
	rc = take_inventory(pipeline, err);
	return rc ? rc : build_graph(pipeline, err);
}

int pipeline_run(struct pipeline **out, struct convert_report *report,
		 const struct pipeline_input *input, struct vcs_error *err)
{
	struct pipeline *pipeline;
	int rc = pipeline_open(&pipeline, input, NULL, err);

	*out = NULL;
	if (!rc)
		rc = choose_objects(report, pipeline, err);
	if (!rc)
		rc = translate_objects(pipeline, err);
	if (!rc && input->options->dry_run)
		rc = check_ids_differ(pipeline, err);
	if (!rc)
		rc = account_for_objects(report, pipeline, err);
	if (rc)
		pipeline_free(pipeline);
	else
		*out = pipeline;
	return rc;
}

void pipeline_free(struct pipeline *pipeline)
{
	if (!pipeline)
		return;
	emit_end(pipeline);
	inventory_release(&pipeline->inventory);
	free(pipeline->marks);
	free(pipeline->outcomes);
	free(pipeline->new_ids);
	free(pipeline->bodies);
	arena_release(&pipeline->recipes);
	pthread_mutex_destroy(&pipeline->lock);
	oid_set_release(&pipeline->absent);
	report_items_release(&pipeline->failures);
	free(pipeline->verbatim.items);
	free(pipeline);
}

bool pipeline_new_id(struct vcs_oid *out, const struct pipeline *pipeline,
		     const struct vcs_oid *old_id)
{
	uint32_t n = node_find(pipeline, old_id);

	if (n == NO_OBJECT)
		return was_converted(out, pipeline, old_id);
	if (pipeline->outcomes[n] != NODE_CONVERTED)
		return false;
	*out = pipeline->new_ids[n];
	return true;
}

bool pipeline_new_or_known_id(struct vcs_oid *out, const struct pipeline *pipeline,
			      const struct vcs_oid *old_id)
{
	uint32_t n = node_find(pipeline, old_id);

	if (n == NO_OBJECT || !(pipeline->marks[n] & NODE_PRESET))
		return pipeline_new_id(out, pipeline, old_id);
	*out = pipeline->new_ids[n];
	return true;
}

/* Follows *@id while it is a tag in @odb. Ids are not checked, so tags could form a ring. */
static void peel_stored(struct vcs_oid *id, struct odb *odb)
{
	struct odb_reader reader = { .odb = odb };
	struct oid_set seen = { 0 };
	struct buffer body = { 0 };
	struct object_info info;
	struct tag_fields tag;
	bool is_new;

	while (!odb_read_info(&info, &reader, id, NULL) && info.type == VCS_OBJECT_TAG &&
	       !oid_set_add(NULL, &is_new, &seen, id, NULL) && is_new &&
	       !odb_read(&body, &info.type, &reader, id, NULL) &&
	       !tag_parse(&tag, buffer_span(&body), odb_hash(odb), NULL))
		*id = tag.target;
	oid_set_release(&seen);
	buffer_release(&body);
	odb_reader_release(&reader);
}

struct vcs_oid pipeline_new_peeled(const struct pipeline *pipeline, const struct vcs_oid *old_id)
{
	uint32_t tag = node_find(pipeline, old_id), n = tag;
	struct vcs_oid peeled;

	while (node_type(pipeline, n) == VCS_OBJECT_TAG && pipeline->bodies[n].recipe->link_count)
		n = recipe_links(pipeline->bodies[n].recipe)->target;
	if (n == NO_OBJECT)
		return (struct vcs_oid){ { 0 } };
	peeled = pipeline->new_ids[n];
	if (pipeline->input.borrows && pipeline->marks[n] & NODE_EARLIER)
		peel_stored(&peeled, pipeline->input.converted);
	return oid_equal(&peeled, &pipeline->new_ids[tag]) ? (struct vcs_oid){ { 0 } } : peeled;
}
