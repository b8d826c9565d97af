#include "objects/convert/pipeline/body.h"

#include <stdlib.h>

/* Room for a batch and the bases before it, yet mostly within the second-level cache. */
#define MIN_RING_SIZE MIB
/* A ring holds at least this many of its largest body, since each wrap may waste one. */
#define RING_BODIES 4

static int check_link(const struct pipeline *pipeline, const struct link *link,
		      struct vcs_error *err)
{
	uint32_t target = link->target;

	if (((link->weak || pipeline->shipment) && pipeline->marks[target] & NODE_PRESET) ||
	    pipeline->outcomes[target] == NODE_CONVERTED)
		return 0;
	if (pipeline->shipment)
		return refuse_unpaired(pipeline, target, err);
	return error_set(err, VCS_ENOTFOUND, "it refers to %s, which is %s",
			 node_hex(pipeline, target).text,
			 node_is_stored(pipeline, target) ? "left out" : "absent");
}

/* No translation doubles a size: an id grows by at most 3/5, and a signature by a space a line. */
static size_t size_bound(const struct pipeline *pipeline, uint32_t n)
{
	size_t size = pipeline->bodies[n].recipe->size;

	return node_type(pipeline, n) == VCS_OBJECT_TREE ? size : 2 * size + KIB;
}

bool body_fits(const struct body_maker *maker, uint32_t n, size_t held_size)
{
	/* Wrapping wastes less than the body that wraps, be it this one or a held one. */
	return held_size + RING_BODIES * size_bound(maker->pipeline, n) <= maker->ring_size / 2;
}

static int take_room(uint8_t **out, struct body_maker *maker, size_t size, struct vcs_error *err)
{
	size_t at;

	if (!maker->ring || size > maker->ring_size / RING_BODIES) {
		free(maker->ring);
		memset(maker->recent, 0, sizeof(maker->recent));
		maker->ring_used = 0;
		maker->ring_size = MAX_OF(size * (RING_BODIES + 1), MIN_RING_SIZE);
		maker->ring = malloc(maker->ring_size);
		if (!maker->ring)
			return error_no_memory(err);
	}
	at = maker->ring_used % maker->ring_size;
	if (size > maker->ring_size - at) {
		maker->ring_used += maker->ring_size - at;
		at = 0;
	}
	maker->ring_used += size;
	*out = maker->ring + at;
	return 0;
}

static const uint8_t *find_recent(const struct body_maker *maker, uint32_t tree)
{
	const struct recent_tree *recent = &maker->recent[tree % BODY_CACHE_SLOTS];
	uint64_t start;

	if (recent->node != tree || !recent->end)
		return NULL;
	start = recent->end - maker->pipeline->bodies[tree].recipe->size;
	return maker->ring_used - start <= maker->ring_size ?
		       maker->ring + start % maker->ring_size :
		       NULL;
}

struct tree_in_making {
	const struct pipeline *pipeline;
	uint8_t *bytes;
};

static int fill_text(void *context, const struct traced_text *found, struct vcs_error *err)
{
	const struct tree_in_making *tree = context;
	const struct pipeline *pipeline = tree->pipeline;
	uint8_t *to = tree->bytes + found->stretch.to;

	memcpy(to, found->text, found->stretch.size);
	for (const struct link *link = found->links; link < found->links_end; link++) {
		int rc = check_link(pipeline, link, err);

		if (rc)
			return rc;
		memcpy(to + (link->offset - found->stretch.from), &pipeline->new_ids[link->target],
		       pipeline->to->digest_size);
	}
	return 0;
}

static void fill_from_base(uint8_t *tree, const struct buffer *open, const uint8_t *base)
{
	const struct stretch *stretches = (const struct stretch *)open->data;

	for (size_t i = 0; i < open->size / sizeof(*stretches); i++)
		memcpy(tree + stretches[i].to, base + stretches[i].from, stretches[i].size);
}

static int make_tree(struct span *out, struct body_maker *maker, uint32_t n, struct vcs_error *err)
{
	struct tree_in_making tree = { .pipeline = maker->pipeline };
	size_t size = maker->pipeline->bodies[n].recipe->size;
	struct trace *trace = &maker->trace;
	int rc = take_room(&tree.bytes, maker, size, err);

	if (!rc)
		rc = trace_begin(trace, maker->pipeline, n, err);
	while (!rc && trace->tree != NO_OBJECT) {
		const uint8_t *base = find_recent(maker, trace->tree);

		if (base) {
			fill_from_base(tree.bytes, &trace->open, base);
			break;
		}
		rc = trace_step(trace, maker->pipeline, fill_text, &tree, err);
	}
	if (rc)
		return rc;
	maker->recent[n % BODY_CACHE_SLOTS] = (struct recent_tree){ n, maker->ring_used };
	*out = span_of(tree.bytes, size);
	return 0;
}

struct link_cursor {
	const struct pipeline *pipeline;
	const struct link *next;
	const struct link *end;
};

static int resolve(struct vcs_oid *out, void *context, UNUSED const struct object_link *link,
		   struct vcs_error *err)
{
	struct link_cursor *links = context;
	int rc;

	if (links->next == links->end)
		return error_set(err, VCS_ECORRUPT, "its links cannot be told apart");
	rc = check_link(links->pipeline, links->next, err);
	if (!rc)
		*out = links->pipeline->new_ids[links->next++->target];
	return rc;
}

static int make_commit_or_tag(struct span *out, bool *reversible, struct body_maker *maker,
			      uint32_t n, struct vcs_error *err)
{
	const struct pipeline *pipeline = maker->pipeline;
	const struct recipe *recipe = pipeline->bodies[n].recipe;
	const struct map_table *table = pipeline->input.known->table;
	struct link_cursor links = { pipeline, recipe_links(recipe),
				     recipe_links(recipe) + recipe->link_count };
	struct span original;
	uint8_t *room;
	int rc;

	maker->translator = (struct translator){ pipeline->from, pipeline->to, resolve, &links,
						 maker->translator.scratch };
	rc = object_translate(&maker->translated, reversible, &maker->translator,
			      node_type(pipeline, n), span_of(recipe_text(recipe), recipe->size),
			      err);
	maker->translator.context = NULL;
	if (rc)
		return rc;
	/* These bytes were translated once before, to the source's, and could not be recovered. */
	if (table && map_table_original(&original, table, node_id(pipeline, n))) {
		*out = original;
		return 0;
	}
	rc = take_room(&room, maker, maker->translated.size, err);
	if (!rc)
		*out = span_of(memcpy(room, maker->translated.data, maker->translated.size),
			       maker->translated.size);
	return rc;
}

int body_make(struct span *out, bool *reversible, struct body_maker *maker, uint32_t n,
	      struct vcs_error *err)
{
	if (node_type(maker->pipeline, n) != VCS_OBJECT_TREE)
		return make_commit_or_tag(out, reversible, maker, n, err);
	if (reversible)
		*reversible = true;
	return make_tree(out, maker, n, err);
}

void body_maker_release(struct body_maker *maker)
{
	free(maker->ring);
	trace_release(&maker->trace);
	translator_release(&maker->translator);
	buffer_release(&maker->translated);
}
