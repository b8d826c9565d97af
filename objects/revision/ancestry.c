/*
 * Each question is a bit, which its tip hands down to its parents, children first. One pass over
 * the commits in memory thus answers a whole word of questions.
 */

#include "objects/revision/ancestry.h"

#include <stdlib.h>

#include "objects/format/fields.h"

#define QUESTIONS_PER_PASS 64

struct graph {
	struct odb_reader *reader;
	const struct oid_set *shallow;
	struct buffer body;
	struct oid_set commits; /* they are read in the order of their numbers */
	struct numbers parents;
	struct numbers ends; /* of the parents of each commit that has been read */
};

static int read_next(struct graph *graph, struct vcs_error *err)
{
	const struct vcs_hash *hash = odb_hash(graph->reader->odb);
	struct vcs_oid id = graph->commits.list.ids[graph->ends.count];
	struct commit_fields fields = { 0 };
	struct object_info info;
	int rc = odb_read_info(&info, graph->reader, &id, err);

	if (!rc && info.type == VCS_OBJECT_COMMIT && !oid_set_contains(graph->shallow, &id)) {
		rc = odb_read(&graph->body, &info.type, graph->reader, &id, err);
		if (!rc)
			rc = commit_parse(&fields, buffer_span(&graph->body), hash, err);
	}
	while (!rc && cursor_take_parent(&id, &fields.parents, hash)) {
		uint32_t parent;

		rc = oid_set_add(&parent, NULL, &graph->commits, &id, err);
		if (!rc)
			rc = numbers_add(&graph->parents, parent, err);
	}
	return rc ? rc : numbers_add(&graph->ends, (uint32_t)graph->parents.count, err);
}

static bool has_unread(const struct graph *graph)
{
	return graph->ends.count < graph->commits.list.count;
}

/* Where the parents of @commit start, and so where those of the one before end. */
static uint32_t first_parent(const struct graph *graph, size_t commit)
{
	commit = MIN_OF(commit, graph->ends.count);
	return commit ? graph->ends.items[commit - 1] : 0;
}

static int sort_children_first(struct numbers *order, const struct graph *graph,
			       struct vcs_error *err)
{
	uint32_t *children = array_new(graph->commits.list.count, sizeof(*children));
	int rc = 0;

	if (!children)
		return error_no_memory(err);
	for (size_t i = 0; i < graph->parents.count; i++)
		children[graph->parents.items[i]]++;
	for (uint32_t commit = 0; !rc && commit < graph->commits.list.count; commit++)
		if (!children[commit])
			rc = numbers_add(order, commit, err);
	for (size_t i = 0; !rc && i < order->count; i++) {
		uint32_t commit = order->items[i], end = first_parent(graph, commit + 1);

		for (uint32_t at = first_parent(graph, commit); !rc && at < end; at++)
			if (!--children[graph->parents.items[at]])
				rc = numbers_add(order, graph->parents.items[at], err);
	}
	free(children);
	return rc;
}

/* Returns whether every answer is yes. */
static bool run_pass(const struct ancestry_question *questions, size_t count, uint64_t *bits,
		     const struct numbers *order, const struct graph *graph)
{
	bool all = true;

	memset(bits, 0, graph->commits.list.count * sizeof(*bits));
	for (size_t i = 0; i < count; i++)
		bits[oid_set_find(&graph->commits, &questions[i].tip)] |= (uint64_t)1 << i;
	for (size_t i = 0; i < order->count; i++) {
		uint32_t commit = order->items[i], end = first_parent(graph, commit + 1);

		for (uint32_t at = first_parent(graph, commit); at < end; at++)
			bits[graph->parents.items[at]] |= bits[commit];
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t ancestor = oid_set_find(&graph->commits, &questions[i].ancestor);

		*questions[i].answer = ancestor != OID_SET_ABSENT && bits[ancestor] >> i & 1;
		all &= *questions[i].answer;
	}
	return all;
}

/* By the commits read so far, so only a yes is final. */
static int answer(bool *all, const struct ancestry_question *questions, size_t count,
		  const struct graph *graph, struct vcs_error *err)
{
	uint64_t *bits = array_new(graph->commits.list.count, sizeof(*bits));
	struct numbers order = { 0 };
	int rc = bits ? sort_children_first(&order, graph, err) : error_no_memory(err);

	*all = true;
	for (size_t i = 0; !rc && i < count; i += QUESTIONS_PER_PASS)
		*all &= run_pass(questions + i, MIN_OF(count - i, QUESTIONS_PER_PASS), bits, &order,
				 graph);
	free(order.items);
	free(bits);
	return rc;
}

int ancestry_answer(const struct ancestry_question *questions, size_t count,
		    struct odb_reader *reader, const struct oid_set *shallow, struct vcs_error *err)
{
	struct graph graph = { .reader = reader, .shallow = shallow };
	bool all = false;
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++)
		rc = oid_set_add(NULL, NULL, &graph.commits, &questions[i].tip, err);
	/* Most ancestors are near, so the history is read in stretches that double. */
	while (!rc && !all && has_unread(&graph)) {
		size_t goal = 2 * graph.commits.list.count;

		while (!rc && has_unread(&graph) && graph.ends.count < goal)
			rc = read_next(&graph, err);
		if (!rc)
			rc = answer(&all, questions, count, &graph, err);
	}
	buffer_release(&graph.body);
	oid_set_release(&graph.commits);
	free(graph.parents.items);
	free(graph.ends.items);
	return rc;
}
