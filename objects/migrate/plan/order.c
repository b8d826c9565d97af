/*
 * Levels. Tarjan's algorithm gives the groups of repositories that need each other, each after all
 * that it needs besides. Within a group, lenders and containers go first, and only a submodule
 * comes after one that needs it.
 */

#include "objects/migrate/plan/planner.h"

#include <stdlib.h>

struct order_node {
	struct found_repo *repo;
	size_t found; /* from 1, in the order of the search */
	size_t low;
	size_t next_need;
	struct order_node *caller;
	bool placed;
};

struct group_search {
	struct order_node *nodes;
	struct order_node **open; /* found, and not placed yet */
	size_t open_count;
	size_t found;
};

/* PLAN_NONE past the last. */
static size_t need_at(const struct found_repo *repo, size_t index)
{
	if (index < repo->lenders.count)
		return repo->lenders.items[index];
	index -= repo->lenders.count;
	if (index < repo->submodules.count)
		return repo->submodules.items[index];
	return index == repo->submodules.count ? repo->planned.container : PLAN_NONE;
}

static int compare_in_group(const void *first, const void *second)
{
	const struct found_repo *a = (*(struct order_node *const *)first)->repo;
	const struct found_repo *b = (*(struct order_node *const *)second)->repo;

	if (a->alternate_count != b->alternate_count)
		return a->alternate_count < b->alternate_count ? -1 : 1;
	return strcmp(a->planned.name, b->planned.name);
}

static void place(struct order_node *node, const struct order_node *nodes)
{
	struct planned_repo *planned = &node->repo->planned;
	size_t need;

	for (size_t i = 0; (need = need_at(node->repo, i)) != PLAN_NONE; i++)
		if (nodes[need].placed)
			planned->level =
				MAX_OF(planned->level, nodes[need].repo->planned.level + 1);
	node->placed = true;
}

static void place_group(struct group_search *search, const struct order_node *first)
{
	size_t end = search->open_count;

	while (search->open[--search->open_count] != first)
		continue;
	qsort(search->open + search->open_count, end - search->open_count,
	      sizeof(struct order_node *), compare_in_group);
	for (size_t i = search->open_count; i < end; i++)
		place(search->open[i], search->nodes);
}

static struct order_node *enter(struct group_search *search, struct order_node *node,
				struct order_node *caller)
{
	node->found = node->low = ++search->found;
	node->caller = caller;
	search->open[search->open_count++] = node;
	return node;
}

static void search_from(struct group_search *search, struct order_node *start)
{
	for (struct order_node *node = enter(search, start, NULL); node;) {
		size_t need = need_at(node->repo, node->next_need++);

		if (need == PLAN_NONE) {
			if (node->low == node->found)
				place_group(search, node);
			if (node->caller)
				node->caller->low = MIN_OF(node->caller->low, node->low);
			node = node->caller;
		} else if (!search->nodes[need].found) {
			node = enter(search, &search->nodes[need], node);
		} else if (!search->nodes[need].placed) {
			node->low = MIN_OF(node->low, search->nodes[need].found);
		}
	}
}

int planner_order(struct folder_planner *planner, struct vcs_error *err)
{
	struct group_search search = {
		.nodes = array_new(planner->count, sizeof(struct order_node)),
		.open = array_new(planner->count, sizeof(struct order_node *))
	};
	int rc = search.nodes && search.open ? 0 : error_no_memory(err);

	for (size_t i = 0; !rc && i < planner->count; i++)
		search.nodes[i].repo = &planner->repos[i];
	for (size_t i = 0; !rc && i < planner->count; i++)
		if (!search.nodes[i].found)
			search_from(&search, &search.nodes[i]);
	free(search.nodes);
	free(search.open);
	return rc;
}
