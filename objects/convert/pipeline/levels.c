/*
 * A node's level is above that of everything it links to. Listing each tree's entries would cost
 * as much as all trees are long, so a tree takes the level of its base as a bound for whatever it
 * copies. To that end the search visits a tree's base first, on a guess: a base may hold the very
 * tree that is a delta of it, and then the guess is taken back and the entries are listed after
 * all.
 */

#include <stdlib.h>

#include "objects/convert/pipeline/phases.h"
#include "objects/convert/pipeline/trace.h"

enum visit {
	VISIT_OPEN = 1 << 0, /* on the stack */
	VISIT_DONE = 1 << 1,
	VISIT_NO_GUESS = 1 << 2,
};

struct level_frame {
	uint32_t node;
	size_t first_pending;
	bool guessing; /* waiting for the base; the links are not listed yet */
};

struct level_search {
	struct pipeline *pipeline;
	uint32_t *levels;
	uint8_t *visits;
	struct level_frame *frames;
	size_t depth;
	size_t frame_capacity;
	struct numbers pending; /* targets that each frame has yet to see done */
	struct trace trace;
};

static bool is_to_be_translated(const struct pipeline *pipeline, uint32_t n)
{
	return pipeline->marks[n] & NODE_CHOSEN && pipeline->outcomes[n] == NODE_PENDING;
}

static bool needs_level(const struct pipeline *pipeline, uint32_t n)
{
	return is_to_be_translated(pipeline, n) && node_recipe(pipeline, n);
}

static void raise_level(struct level_search *search, uint32_t at_least)
{
	uint32_t *level = &search->levels[search->frames[search->depth - 1].node];

	*level = MAX_OF(*level, at_least);
}

static int note_links(struct level_search *search, const struct link *link, const struct link *end,
		      struct vcs_error *err)
{
	struct pipeline *pipeline = search->pipeline;
	int rc = 0;

	for (; !rc && link < end; link++) {
		uint32_t target = link->target;

		if (link->weak && pipeline->marks[target] & NODE_PRESET)
			continue;
		if (!(pipeline->marks[target] & NODE_CHOSEN)) {
			/* Only unreached objects get here: the empty tree is theirs too. */
			if (pipeline->outcomes[target] == NODE_CONVERTED)
				pipeline->marks[target] |= NODE_CHOSEN;
			else if (link->weak)
				preset_id(pipeline, target);
		} else if (needs_level(pipeline, target)) {
			rc = numbers_add(&search->pending, target, err);
		}
	}
	return rc;
}

static int note_traced(void *context, const struct traced_text *found, struct vcs_error *err)
{
	return note_links(context, found->links, found->links_end, err);
}

static int list_links(struct level_search *search, uint32_t n, struct vcs_error *err)
{
	const struct recipe *recipe = search->pipeline->bodies[n].recipe;
	const struct link *links = recipe_links(recipe);
	struct trace *trace = &search->trace;
	int rc;

	if (recipe->base == NO_OBJECT || search->visits[recipe->base] & VISIT_DONE) {
		if (recipe->base != NO_OBJECT)
			raise_level(search, search->levels[recipe->base]);
		return note_links(search, links, links + recipe->link_count, err);
	}
	rc = trace_begin(trace, search->pipeline, n, err);
	while (!rc && trace->tree != NO_OBJECT && !(search->visits[trace->tree] & VISIT_DONE))
		rc = trace_step(trace, search->pipeline, note_traced, search, err);
	if (trace->tree != NO_OBJECT)
		raise_level(search, search->levels[trace->tree]);
	return rc;
}

/* The nearest base of @n that has a level coming, if it is worth visiting first. */
static uint32_t base_to_guess(const struct level_search *search, uint32_t n)
{
	const struct pipeline *pipeline = search->pipeline;

	if (search->visits[n] & VISIT_NO_GUESS)
		return NO_OBJECT;
	/* A tree that is copied from has a recipe. */
	do
		n = pipeline->bodies[n].recipe->base;
	while (n != NO_OBJECT && !is_to_be_translated(pipeline, n));
	return n == NO_OBJECT || search->visits[n] & (VISIT_OPEN | VISIT_DONE) ? NO_OBJECT : n;
}

static int enter(struct level_search *search, uint32_t n, struct vcs_error *err)
{
	for (;;) {
		uint32_t base = base_to_guess(search, n);
		int rc = ARRAY_RESERVE(search->frames, search->frame_capacity, search->depth + 1,
				       err);

		if (rc)
			return rc;
		search->frames[search->depth++] =
			(struct level_frame){ n, search->pending.count, base != NO_OBJECT };
		search->visits[n] |= VISIT_OPEN;
		search->levels[n] = 0;
		if (base == NO_OBJECT)
			return list_links(search, n, err);
		n = base;
	}
}

/* The top of the stack links to @open, which is below it: a guess in between was wrong. */
static int take_back_guess(struct level_search *search, uint32_t open, struct vcs_error *err)
{
	struct level_frame *top = &search->frames[search->depth - 1];

	for (; !top->guessing; top--, search->depth--) {
		if (top->node == open)
			return error_set(err, VCS_ECORRUPT,
					 "object %s refers to itself, in a circle",
					 node_hex(search->pipeline, open).text);
		search->visits[top->node] &= (uint8_t)~VISIT_OPEN;
	}
	search->pending.count = top->first_pending;
	search->visits[top->node] |= VISIT_NO_GUESS;
	return 0;
}

static int advance(struct level_search *search, struct vcs_error *err)
{
	struct level_frame *top = &search->frames[search->depth - 1];
	struct numbers *pending = &search->pending;

	if (top->guessing) {
		top->guessing = false;
		return list_links(search, top->node, err);
	}
	for (; pending->count > top->first_pending; pending->count--) {
		uint32_t target = pending->items[pending->count - 1];

		if (search->visits[target] & VISIT_OPEN)
			return take_back_guess(search, target, err);
		if (!(search->visits[target] & VISIT_DONE))
			return enter(search, target, err);
		raise_level(search, search->levels[target] + 1);
	}
	search->visits[top->node] = VISIT_DONE;
	search->depth--;
	return 0;
}

static int group_by_level(struct levels *out, const struct level_search *search,
			  struct vcs_error *err)
{
	const struct inventory *inventory = &search->pipeline->inventory;
	uint32_t total = 0;

	for (uint32_t n = 0; n < inventory->count; n++)
		if (search->visits[n])
			out->count = MAX_OF(out->count, search->levels[n] + 1);
	out->ends = array_new(out->count, sizeof(*out->ends));
	if (!out->ends)
		return error_no_memory(err);
	for (uint32_t n = 0; n < inventory->count; n++)
		if (search->visits[n])
			out->ends[search->levels[n]]++;
	/* Each end starts out as its level's start, and gets there as the level fills. */
	for (uint32_t level = 0; level < out->count; level++) {
		total += out->ends[level];
		out->ends[level] = total - out->ends[level];
	}
	out->nodes = array_new(total, sizeof(*out->nodes));
	if (!out->nodes)
		return error_no_memory(err);
	for (uint32_t at = 0; at < inventory->count; at++) {
		uint32_t n = inventory->forest[at];

		if (search->visits[n])
			out->nodes[out->ends[search->levels[n]]++] = n;
	}
	return 0;
}

int levels_build(struct levels *levels, struct pipeline *pipeline, struct vcs_error *err)
{
	const struct inventory *inventory = &pipeline->inventory;
	struct level_search search = {
		.pipeline = pipeline,
		.levels = array_new(inventory->count, sizeof(*search.levels)),
		.visits = array_new(inventory->count, sizeof(*search.visits)),
	};
	int rc = search.levels && search.visits ? 0 : error_no_memory(err);

	for (uint32_t at = 0; !rc && at < inventory->count; at++) {
		uint32_t n = inventory->forest[at];

		if (!(search.visits[n] & VISIT_DONE) && needs_level(pipeline, n))
			rc = enter(&search, n, err);
		while (!rc && search.depth)
			rc = advance(&search, err);
	}
	if (!rc)
		rc = group_by_level(levels, &search, err);
	free(search.levels);
	free(search.visits);
	free(search.frames);
	free(search.pending.items);
	trace_release(&search.trace);
	return rc;
}
