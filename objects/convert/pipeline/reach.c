#include <stdlib.h>

#include "objects/convert/pipeline/locate.h"
#include "objects/convert/pipeline/phases.h"
#include "objects/convert/pipeline/promised.h"
#include "objects/convert/pipeline/trace.h"

#define REPAIR_HINT "`vcs fsck` lists the damage; restore it from another clone or a backup"
#define PARTIAL_CLONE_HINT                                                                         \
	"this is a partial clone. Once its server is converted, run `vcs map export >FILE` there " \
	"and give --map=FILE here; until then, `git fetch --refetch --no-filter` completes it"
#define SHORT_MAP_HINT                                                                       \
	"this is a partial clone, and the map lacks that object. If the server has it, run " \
	"`vcs map build` there and export the map again"
#define WHOLE_TARGET_HINT                                                                         \
	"this is a partial clone, and the destination is not; `git fetch --refetch --no-filter` " \
	"completes it"

struct reach_search {
	struct pipeline *pipeline;
	uint32_t *referrers;
	const struct pipeline_root *root; /* being entered */
	uint32_t current;		  /* whose links are being followed */
	struct numbers unexpanded;
	struct numbers with_base; /* reached trees whose copied entries are not followed yet */
	struct trace trace;
	bool takes_promises;
};

static const char *repair_hint(const struct pipeline *pipeline)
{
	return pipeline->input.received ? pipeline->input.received->hint : REPAIR_HINT;
}

static const char *missing_hint(const struct reach_search *search)
{
	const struct pipeline *pipeline = search->pipeline;

	if (pipeline->input.received || !source_is_partial(pipeline))
		return repair_hint(pipeline);
	if (!search->takes_promises)
		return WHOLE_TARGET_HINT;
	return pipeline->input.options->map_files.count ? SHORT_MAP_HINT : PARTIAL_CLONE_HINT;
}

static int refuse_missing(const struct reach_search *search, uint32_t n, struct vcs_error *err)
{
	const struct pipeline *pipeline = search->pipeline;
	const char *hint = missing_hint(search);
	struct locator locator = { .pipeline = pipeline, .referrers = search->referrers };
	struct location where;
	int rc;

	if (search->current == NO_OBJECT)
		return error_set(err, VCS_ECORRUPT, "%s names the missing object %s; %s",
				 search->root->label, node_hex(pipeline, n).text, hint);
	rc = locate(&where, &locator, n, err);
	if (!rc)
		rc = error_set(err, VCS_ECORRUPT,
			       "object %s is missing, which %s %s needs%s%.900s; %s",
			       node_hex(pipeline, n).text,
			       object_type_name(node_type(pipeline, where.holder)),
			       node_hex(pipeline, where.holder).text, where.path ? " as " : "",
			       where.path ? where.path : "", hint);
	free(where.path);
	locator_release(&locator);
	return rc;
}

static int refuse_damaged(const struct pipeline *pipeline, uint32_t n, struct vcs_error *err)
{
	const struct report_item *failure = pipeline->failures.items;

	while (!oid_equal(&failure->id, node_id(pipeline, n)))
		failure++;
	return error_set(err, VCS_ECORRUPT, "%s; %s", failure->text, repair_hint(pipeline));
}

static int reach(struct reach_search *search, uint32_t n, struct vcs_error *err)
{
	struct pipeline *pipeline = search->pipeline;

	if (pipeline->marks[n] & NODE_REACHED)
		return 0;
	pipeline->marks[n] |= NODE_REACHED | NODE_CHOSEN;
	search->referrers[n] = search->current;
	if (pipeline->outcomes[n] == NODE_FAILED)
		return refuse_damaged(pipeline, n, err);
	if (!node_is_stored(pipeline, n) && pipeline->outcomes[n] != NODE_CONVERTED &&
	    !(search->takes_promises && take_promise(pipeline, n)))
		return refuse_missing(search, n, err);
	return node_recipe(pipeline, n) ? numbers_add(&search->unexpanded, n, err) : 0;
}

static int follow(struct reach_search *search, const struct link *link, const struct link *end,
		  struct vcs_error *err)
{
	uint8_t *marks = search->pipeline->marks;
	int rc = 0;

	for (; !rc && link < end; link++) {
		if (!link->weak) {
			rc = reach(search, link->target, err);
		} else if (!(marks[link->target] & (NODE_REACHED | NODE_MENTIONED))) {
			marks[link->target] |= NODE_MENTIONED;
			search->referrers[link->target] = search->current;
		}
	}
	return rc;
}

static int expand(struct reach_search *search, uint32_t n, struct vcs_error *err)
{
	const struct recipe *recipe = search->pipeline->bodies[n].recipe;
	int rc = recipe->base == NO_OBJECT ? 0 : numbers_add(&search->with_base, n, err);

	search->current = n;
	return rc ? rc :
		    follow(search, recipe_links(recipe), recipe_links(recipe) + recipe->link_count,
			   err);
}

static int follow_traced(void *context, const struct traced_text *found, struct vcs_error *err)
{
	return follow(context, found->links, found->links_end, err);
}

/*
 * Entries copied from a base that is reached too are followed there. Putting this off until
 * nothing else is left makes that the case for nearly every tree.
 */
static int expand_copied(struct reach_search *search, uint32_t n, struct vcs_error *err)
{
	const struct pipeline *pipeline = search->pipeline;
	struct trace *trace = &search->trace;
	int rc;

	if (pipeline->marks[pipeline->bodies[n].recipe->base] & NODE_REACHED)
		return 0;
	search->current = n;
	rc = trace_begin(trace, pipeline, n, err);
	while (!rc && trace->tree != NO_OBJECT &&
	       (trace->tree == n || !(pipeline->marks[trace->tree] & NODE_REACHED)))
		rc = trace_step(trace, pipeline, follow_traced, search, err);
	return rc;
}

static void choose_own_store(struct pipeline *pipeline)
{
	for (uint32_t n = 0; n < pipeline->inventory.count; n++)
		if (!(pipeline->inventory.objects[n].flags &
		      (STORED_BORROWED | STORED_DUPLICATE)) &&
		    !oid_set_contains(pipeline->input.omit, node_id(pipeline, n)))
			pipeline->marks[n] |= NODE_CHOSEN;
}

/* Otherwise the objects that no root reaches would be left out for lack of them. */
static void take_unreached_promises(struct pipeline *pipeline)
{
	for (uint32_t n = pipeline->inventory.count; n < pipeline->count; n++)
		if (!pipeline->marks[n] && pipeline->outcomes[n] == NODE_PENDING)
			take_promise(pipeline, n);
}

int reach_from_roots(uint32_t *referrers, struct pipeline *pipeline, struct vcs_error *err)
{
	struct reach_search search = { .pipeline = pipeline,
				       .referrers = referrers,
				       .current = NO_OBJECT };
	struct numbers *unexpanded = &search.unexpanded, *with_base = &search.with_base;
	int rc = may_take_promises(&search.takes_promises, pipeline, err);

	for (size_t i = 0; !rc && i < pipeline->input.root_count; i++) {
		const struct pipeline_root *root = &pipeline->input.roots[i];
		struct link link = { node_find(pipeline, &root->id), .weak = root->is_gitlink };

		search.root = root;
		rc = follow(&search, &link, &link + 1, err);
	}
	while (!rc && (unexpanded->count || with_base->count)) {
		if (unexpanded->count)
			rc = expand(&search, unexpanded->items[--unexpanded->count], err);
		else
			rc = expand_copied(&search, with_base->items[--with_base->count], err);
	}
	if (!pipeline->input.reachable_only)
		choose_own_store(pipeline);
	if (!pipeline->input.reachable_only && search.takes_promises)
		take_unreached_promises(pipeline);
	free(unexpanded->items);
	free(with_base->items);
	trace_release(&search.trace);
	return rc;
}
