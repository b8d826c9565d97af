#include <stdlib.h>

#include "objects/convert/pipeline/phases.h"
#include "objects/convert/pipeline/promised.h"
#include "objects/map/writer.h"

static bool node_is_paired(const struct pipeline *pipeline, uint32_t n)
{
	if (pipeline->marks[n] & NODE_EARLIER)
		return false;
	return pipeline->marks[n] & NODE_PRESET ||
	       (pipeline->marks[n] & NODE_CHOSEN && pipeline->outcomes[n] == NODE_CONVERTED);
}

static uint8_t pair_flags(const struct pipeline *pipeline, uint32_t n)
{
	if (pipeline->outcomes[n] == NODE_CONVERTED && !node_is_promised(pipeline, n))
		return 0;
	return MAP_ABSENT | (pipeline->marks[n] & NODE_PADDED ? MAP_PADDED : 0);
}

int pipeline_each_pair(const struct pipeline *pipeline, map_pair_visitor *visit, void *context,
		       struct vcs_error *err)
{
	int rc = 0;

	for (uint32_t n = 0; !rc && n < pipeline->count; n++) {
		struct map_pair pair = { *node_id(pipeline, n), pipeline->new_ids[n],
					 pair_flags(pipeline, n) };

		if (node_is_paired(pipeline, n))
			rc = visit(context, &pair, err);
	}
	return rc;
}

/* @out->picks is for free(). */
static int view_paired(struct oid_view *out, const struct pipeline *pipeline, struct vcs_error *err)
{
	uint32_t *picks = array_new(pipeline->count, sizeof(*picks));

	*out = (struct oid_view){ pipeline->new_ids, picks, 0 };
	if (!picks)
		return error_no_memory(err);
	for (uint32_t n = 0; n < pipeline->count; n++)
		if (node_is_paired(pipeline, n))
			picks[out->count++] = n;
	return 0;
}

int check_ids_differ(const struct pipeline *pipeline, struct vcs_error *err)
{
	uint32_t *order = NULL;
	struct oid_view paired;
	int rc = view_paired(&paired, pipeline, err);

	if (!rc)
		rc = oid_sort(&order, &paired, pipeline->threads, err);
	for (size_t i = 1; !rc && i < paired.count; i++) {
		uint32_t first = paired.picks[order[i - 1]], second = paired.picks[order[i]];

		if (oid_equal(&paired.ids[first], &paired.ids[second]))
			rc = error_set(err, VCS_ECONFLICT, "%s and %s would both have the id %s",
				       node_hex(pipeline, first).text,
				       node_hex(pipeline, second).text,
				       oid_hex(&paired.ids[first], pipeline->to).text);
	}
	free(order);
	free((void *)paired.picks);
	return rc;
}

static size_t list_originals(struct map_original *out, const struct pipeline *pipeline)
{
	size_t count = 0;

	for (size_t i = 0; i < pipeline->verbatim.count; i++) {
		uint32_t n = pipeline->verbatim.items[i];
		const struct recipe *recipe = pipeline->bodies[n].recipe;

		if (node_is_written(pipeline, n))
			out[count++] =
				(struct map_original){ pipeline->new_ids[n],
						       span_of(recipe_text(recipe), recipe->size) };
	}
	return count;
}

static int write_table_back(const struct pipeline *pipeline, const char *common_dir,
			    struct vcs_error *err)
{
	struct map_original *originals = array_new(pipeline->verbatim.count, sizeof(*originals));
	uint8_t *flags = array_new(pipeline->count, sizeof(*flags));
	struct oid_view paired;
	int rc = view_paired(&paired, pipeline, err);

	if (!rc && (!originals || !flags))
		rc = error_no_memory(err);
	if (!rc) {
		const struct map_batch batch = {
			.own_hash = pipeline->to,
			.other_hash = pipeline->from,
			.own = pipeline->new_ids,
			.other = pipeline->inventory.ids,
			.flags = flags,
			.picks = paired.picks,
			.count = paired.count,
			.originals = originals,
			.original_count = list_originals(originals, pipeline),
		};

		for (uint32_t n = 0; n < pipeline->count; n++)
			flags[n] = pair_flags(pipeline, n);
		rc = map_write(common_dir, pipeline->input.sharing, &batch, pipeline->threads, err);
	}
	free((void *)paired.picks);
	free(originals);
	free(flags);
	return rc;
}

struct carrier {
	const struct pipeline *pipeline;
	const struct map_table *table;
	struct map_builder builder;
};

static int carry_pair(struct carrier *carrier, uint32_t n, struct vcs_error *err)
{
	const struct pipeline *pipeline = carrier->pipeline;
	struct span original;
	struct map_pair pair;
	bool has_original;

	if (!map_table_find(&pair, carrier->table, MAP_OWN, node_id(pipeline, n)))
		return 0;
	has_original = map_table_original(&original, carrier->table, &pair.own);
	pair.own = pipeline->new_ids[n];
	pair.flags = (pair.flags | pair_flags(pipeline, n)) & MAP_ABSENT;
	if (pair.flags &&
	    map_pair_is_padding(&pair, pipeline->to, carrier->builder.batch.other_hash))
		pair.flags |= MAP_PADDED;
	return map_builder_add(&carrier->builder, &pair, has_original ? &original : NULL, err);
}

static int carry_table(const struct pipeline *pipeline, const struct map_table *table,
		       const char *common_dir, struct vcs_error *err)
{
	struct carrier carrier = { .pipeline = pipeline, .table = table };
	int rc = 0;

	carrier.builder.batch.own_hash = pipeline->to;
	carrier.builder.batch.other_hash = map_table_hash(table, MAP_OTHER);
	for (uint32_t n = 0; !rc && n < pipeline->count; n++)
		if (node_is_paired(pipeline, n))
			rc = carry_pair(&carrier, n, err);
	if (!rc)
		rc = map_write(common_dir, pipeline->input.sharing, &carrier.builder.batch,
			       pipeline->threads, err);
	map_builder_release(&carrier.builder);
	return rc;
}

int pipeline_write_tables(struct pipeline *pipeline, const char *common_dir, struct vcs_error *err)
{
	const struct map_table *table;
	const struct map_set *maps;
	int rc = repo_maps(&maps, pipeline->input.source, err);

	for (size_t i = 0; !rc && (table = map_set_at(maps, i)); i++)
		if (map_table_hash(table, MAP_OTHER) != pipeline->to)
			rc = carry_table(pipeline, table, common_dir, err);
	/* Last, since a later update takes what this one lists as done. */
	return rc ? rc : write_table_back(pipeline, common_dir, err);
}
