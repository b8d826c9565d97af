/*
 * A shipment's objects may be loose, or have lost their bases, and the peer has others to offer. A
 * conversion finds bases only for loose ones: once they lie whole in a pack, nobody compares them
 * again.
 */

#include <stdlib.h>

#include "objects/convert/pipeline/layout.h"
#include "objects/convert/pipeline/send.h"
#include "objects/format/tree.h"
#include "objects/store/bulk/delta_search.h"

static void take_listed_names(uint32_t *names, const struct pipeline *pipeline)
{
	const struct packing_list *list = pipeline->shipment->list;

	for (size_t i = 0; i < list->objects.count; i++)
		names[node_find(pipeline, &list->objects.ids[i])] = list->name_hashes.items[i];
}

/* Only a hint is needed, so it will do to know the entries of the trees that are stored whole. */
static void name_entries(uint32_t *names, const struct pipeline *pipeline,
			 const struct recipe *tree)
{
	const struct link *link = recipe_links(tree), *end = link + tree->link_count;
	struct span rest = span_of(recipe_text(tree), tree->size);
	struct tree_entry entry;

	while (link < end && cursor_take_tree_entry(&entry, &rest, pipeline->to->digest_size))
		if (entry.id == recipe_text(tree) + link->offset)
			names[link++->target] = name_hash_of_entry(0, entry.name);
}

static bool is_searched(const struct pipeline *pipeline, uint32_t n)
{
	return pipeline->shipment || pipeline->inventory.objects[n].flags & STORED_LOOSE;
}

/* A conversion places its blobs before any tree is translated. */
static void take_names_from_trees(uint32_t *names, const struct pipeline *pipeline)
{
	for (uint32_t n = 0; n < pipeline->inventory.count; n++)
		if (node_type(pipeline, n) == VCS_OBJECT_TREE && pipeline->marks[n] & NODE_CHOSEN &&
		    node_recipe(pipeline, n) && node_recipe(pipeline, n)->base == NO_OBJECT)
			name_entries(names, pipeline, node_recipe(pipeline, n));
}

static bool is_candidate(const uint32_t *bases, const struct pipeline *pipeline, bool of_blobs,
			 uint32_t n)
{
	return bases[n] == NO_OBJECT &&
	       (pipeline->shipment || (node_type(pipeline, n) == VCS_OBJECT_BLOB) == of_blobs) &&
	       (node_is_written(pipeline, n) || pipeline->marks[n] & NODE_AT_PEER);
}

/* A base comes before its deltas in the forest, unless the peer has it. */
static void measure_heights(uint16_t *heights, const uint32_t *bases,
			    const struct inventory *inventory)
{
	for (uint32_t at = inventory->count; at--;) {
		uint32_t n = inventory->forest[at];

		if (bases[n] != NO_OBJECT)
			heights[bases[n]] = (uint16_t)MAX_OF(heights[bases[n]], heights[n] + 1);
	}
}

/* *@out is for free(). */
static int list_candidates(struct delta_candidate **out, size_t *count, const uint32_t *bases,
			   const struct pipeline *pipeline, bool of_blobs, struct vcs_error *err)
{
	const struct inventory *inventory = &pipeline->inventory;
	uint32_t *names;
	uint16_t *heights;
	size_t needed = 0, searched = 0;
	int rc = 0;

	for (uint32_t n = 0; n < inventory->count; n++) {
		if (!is_candidate(bases, pipeline, of_blobs, n))
			continue;
		needed++;
		searched += is_searched(pipeline, n);
	}
	if (!searched)
		return 0;
	names = array_new(pipeline->count, sizeof(*names));
	heights = array_new(inventory->count, sizeof(*heights));
	*out = array_new(needed, sizeof(**out));
	if (!*out || !names || !heights)
		rc = error_no_memory(err);
	else if (pipeline->shipment && pipeline->shipment->list)
		take_listed_names(names, pipeline);
	else
		take_names_from_trees(names, pipeline);
	if (!rc)
		measure_heights(heights, bases, inventory);
	for (uint32_t n = 0; !rc && n < inventory->count; n++)
		if (is_candidate(bases, pipeline, of_blobs, n))
			(*out)[(*count)++] = (struct delta_candidate){
				inventory->objects[n].weight, n, names[n], heights[n],
				.only_base =
					!node_is_written(pipeline, n) || !is_searched(pipeline, n)
			};
	free(names);
	free(heights);
	return rc;
}

/* The delta is between untranslated, unchecked bodies, so the encoder makes its own. */
static int keep_base(void *bases, UNUSED unsigned worker, uint32_t n, uint32_t base,
		     UNUSED struct span delta, UNUSED struct vcs_error *err)
{
	((uint32_t *)bases)[n] = base;
	return 0;
}

int find_new_bases(uint32_t *bases, const struct pipeline *pipeline, bool of_blobs,
		   struct vcs_error *err)
{
	struct delta_candidate *candidates = NULL;
	struct delta_search search = {
		.inventory = &pipeline->inventory,
		.threads = pipeline->threads,
		.window = DELTA_DEFAULT_WINDOW,
		.depth = DELTA_DEFAULT_DEPTH,
		.memory = pipeline->memory / 2 / pipeline->threads,
		.progress = pipeline->shipment ? pipeline->input.options->progress : NULL,
		.found = keep_base,
		.context = bases,
	};
	int rc = list_candidates(&candidates, &search.count, bases, pipeline, of_blobs, err);

	search.candidates = candidates;
	if (!rc && search.count)
		rc = delta_search_run(&search, err);
	free(candidates);
	return rc;
}
