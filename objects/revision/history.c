#include "objects/revision/history.h"

#include <stdlib.h>

#include "objects/format/fields.h"
#include "objects/repo/shallow.h"

/* As in git: clocks are wrong, so the search for excluded commits goes this far past its end. */
#define SLOP 5
#define QUESTIONS_PER_PASS 64

struct node {
	uint64_t time;
	uint32_t first_parent; /* into @parents */
	uint32_t parent_count;
	uint32_t turn; /* in which it was queued, from 1; it breaks ties */
	bool is_queued;
	bool excluded;
};

struct history {
	const struct vcs_hash *hash;
	struct odb_reader reader;
	struct buffer body;
	struct oid_set shallow;
	struct oid_set ids; /* numbers the nodes */
	struct node *nodes;
	size_t node_capacity;
	struct numbers parents;
	struct numbers heap;
	uint32_t turns;
	size_t included_in_heap;

	/* With exclusions, the whole answer is worked out first. */
	bool has_exclusions;
	struct numbers answer;
	size_t answered;
};

int history_open(struct history **out, struct vcs_repo *repo, struct vcs_error *err)
{
	*out = calloc(1, sizeof(**out));
	if (!*out)
		return error_no_memory(err);
	(*out)->hash = repo->hash;
	(*out)->reader.odb = repo->odb;
	return shallow_read(&(*out)->shallow, repo, err);
}

int history_cut_at(struct history *history, const struct vcs_oid *commit, struct vcs_error *err)
{
	return oid_set_add(NULL, NULL, &history->shallow, commit, err);
}

bool history_is_cut_at(const struct history *history, const struct vcs_oid *commit)
{
	return oid_set_contains(&history->shallow, commit);
}

static uint32_t parent_of(const struct history *history, const struct node *node, uint32_t index)
{
	return history->parents.items[node->first_parent + index];
}

static int intern(uint32_t *n, struct history *history, const struct vcs_oid *id,
		  struct vcs_error *err)
{
	bool added = false;
	int rc = ARRAY_RESERVE(history->nodes, history->node_capacity, history->ids.list.count + 1,
			       err);

	if (!rc)
		rc = oid_set_add(n, &added, &history->ids, id, err);
	if (added)
		history->nodes[*n] = (struct node){ 0 };
	return rc;
}

static int read_node(struct history *history, uint32_t n, struct vcs_error *err)
{
	const struct vcs_oid id = history->ids.list.ids[n];
	uint32_t first = (uint32_t)history->parents.count, parent;
	struct commit_fields commit;
	struct identity committer;
	enum vcs_object_type type;
	struct vcs_oid parent_id;
	int rc = odb_read(&history->body, &type, &history->reader, &id, err);

	if (rc)
		return rc;
	rc = type == VCS_OBJECT_COMMIT ?
		     commit_parse(&commit, buffer_span(&history->body), history->hash, err) :
		     error_set(err, VCS_ECORRUPT, "it is a %s", object_type_name(type));
	if (rc)
		return error_wrap(err, rc, "commit %s", oid_hex(&id, history->hash).text);
	while (!rc && !history_is_cut_at(history, &id) &&
	       cursor_take_parent(&parent_id, &commit.parents, history->hash)) {
		rc = intern(&parent, history, &parent_id, err);
		if (!rc)
			rc = numbers_add(&history->parents, parent, err);
	}
	history->nodes[n].time = identity_parse(&committer, commit.committer) ? committer.time : 0;
	history->nodes[n].first_parent = first;
	history->nodes[n].parent_count = (uint32_t)history->parents.count - first;
	return rc;
}

static bool comes_before(const struct history *history, size_t a, size_t b)
{
	const struct node *first = &history->nodes[history->heap.items[a]];
	const struct node *second = &history->nodes[history->heap.items[b]];

	return first->time != second->time ? first->time > second->time :
					     first->turn < second->turn;
}

static void swap(struct numbers *heap, size_t a, size_t b)
{
	uint32_t held = heap->items[a];

	heap->items[a] = heap->items[b];
	heap->items[b] = held;
}

static int enqueue(struct history *history, uint32_t n, struct vcs_error *err)
{
	int rc;

	if (history->nodes[n].turn)
		return 0;
	rc = read_node(history, n, err);
	if (!rc)
		rc = numbers_add(&history->heap, n, err);
	if (rc)
		return rc;
	history->nodes[n].turn = ++history->turns;
	history->nodes[n].is_queued = true;
	history->included_in_heap += !history->nodes[n].excluded;
	for (size_t at = history->heap.count - 1; at && comes_before(history, at, (at - 1) / 2);
	     at = (at - 1) / 2)
		swap(&history->heap, at, (at - 1) / 2);
	return 0;
}

static uint32_t dequeue(struct history *history)
{
	struct numbers *heap = &history->heap;
	uint32_t n = heap->items[0];

	heap->items[0] = heap->items[--heap->count];
	for (size_t at = 0, child; (child = 2 * at + 1) < heap->count; at = child) {
		child += child + 1 < heap->count && comes_before(history, child + 1, child);
		if (!comes_before(history, child, at))
			break;
		swap(heap, at, child);
	}
	history->nodes[n].is_queued = false;
	history->included_in_heap -= !history->nodes[n].excluded;
	return n;
}

/* Excludes @n and, as far as they have been read, its ancestors. */
static int exclude(struct history *history, uint32_t n, struct vcs_error *err)
{
	struct numbers pending = { 0 };
	int rc = numbers_add(&pending, n, err);

	while (!rc && pending.count) {
		struct node *node = &history->nodes[pending.items[--pending.count]];

		if (node->excluded)
			continue;
		node->excluded = true;
		history->included_in_heap -= node->is_queued;
		for (uint32_t i = 0; !rc && i < node->parent_count; i++)
			rc = numbers_add(&pending, parent_of(history, node, i), err);
	}
	free(pending.items);
	return rc;
}

int history_add(struct history *history, const struct vcs_oid *commit, bool excluded,
		struct vcs_error *err)
{
	uint32_t n;
	int rc = intern(&n, history, commit, err);

	if (!rc)
		rc = enqueue(history, n, err);
	history->has_exclusions = history->has_exclusions || excluded;
	return rc || !excluded ? rc : exclude(history, n, err);
}

static int step(uint32_t *n, struct history *history, struct vcs_error *err)
{
	int rc = 0;

	*n = dequeue(history);
	for (uint32_t i = 0; !rc && i < history->nodes[*n].parent_count; i++) {
		uint32_t parent = parent_of(history, &history->nodes[*n], i);

		if (history->nodes[*n].excluded)
			rc = exclude(history, parent, err);
		if (!rc)
			rc = enqueue(history, parent, err);
	}
	return rc;
}

static int work_out_answer(struct history *history, struct vcs_error *err)
{
	uint64_t oldest_included = UINT64_MAX;
	unsigned slop = SLOP;
	int rc = 0;

	while (!rc && history->heap.count && slop) {
		uint32_t n;

		rc = step(&n, history, err);
		if (!rc && !history->nodes[n].excluded) {
			oldest_included = history->nodes[n].time;
			rc = numbers_add(&history->answer, n, err);
		} else if (!history->heap.count || history->included_in_heap ||
			   history->nodes[history->heap.items[0]].time >= oldest_included) {
			slop = SLOP;
		} else {
			slop--;
		}
	}
	history->heap.count = 0;
	return rc;
}

int history_next(struct vcs_oid *out, struct history *history, struct vcs_error *err)
{
	uint32_t n;
	int rc = 0;

	*out = (struct vcs_oid){ { 0 } };
	if (history->has_exclusions) {
		rc = work_out_answer(history, err);
	} else if (history->heap.count) {
		rc = step(&n, history, err);
		*out = history->ids.list.ids[n];
	}
	while (!rc && history->answered < history->answer.count && oid_is_zero(out)) {
		n = history->answer.items[history->answered++];
		if (!history->nodes[n].excluded)
			*out = history->ids.list.ids[n];
	}
	return rc;
}

static int sort_children_first(struct numbers *order, const struct history *history,
			       struct vcs_error *err)
{
	uint32_t *children = array_new(history->ids.list.count, sizeof(*children));
	int rc = 0;

	if (!children)
		return error_no_memory(err);
	for (size_t i = 0; i < history->parents.count; i++)
		children[history->parents.items[i]]++;
	for (uint32_t commit = 0; !rc && commit < history->ids.list.count; commit++)
		if (!children[commit])
			rc = numbers_add(order, commit, err);
	for (size_t i = 0; !rc && i < order->count; i++) {
		const struct node *node = &history->nodes[order->items[i]];

		for (uint32_t p = 0; !rc && p < node->parent_count; p++)
			if (!--children[parent_of(history, node, p)])
				rc = numbers_add(order, parent_of(history, node, p), err);
	}
	free(children);
	return rc;
}

/*
 * Each question is a bit, which its tip hands down to its parents, so one pass answers a whole word
 * of them. Returns whether every answer is yes.
 */
static bool run_pass(const struct ancestry_question *questions, size_t count, uint64_t *bits,
		     const struct numbers *order, const struct history *history)
{
	bool all = true;

	memset(bits, 0, history->ids.list.count * sizeof(*bits));
	for (size_t i = 0; i < count; i++)
		bits[oid_set_find(&history->ids, &questions[i].tip)] |= (uint64_t)1 << i;
	for (size_t i = 0; i < order->count; i++) {
		const struct node *node = &history->nodes[order->items[i]];

		for (uint32_t p = 0; p < node->parent_count; p++)
			bits[parent_of(history, node, p)] |= bits[order->items[i]];
	}
	for (size_t i = 0; i < count; i++) {
		uint32_t ancestor = oid_set_find(&history->ids, &questions[i].ancestor);

		*questions[i].answer = ancestor != OID_SET_ABSENT && bits[ancestor] >> i & 1;
		all &= *questions[i].answer;
	}
	return all;
}

/* By the commits read so far, so only a yes is final. */
static int answer(bool *all, const struct ancestry_question *questions, size_t count,
		  const struct history *history, struct vcs_error *err)
{
	uint64_t *bits = array_new(history->ids.list.count, sizeof(*bits));
	struct numbers order = { 0 };
	int rc = bits ? sort_children_first(&order, history, err) : error_no_memory(err);

	*all = true;
	for (size_t i = 0; !rc && i < count; i += QUESTIONS_PER_PASS)
		*all &= run_pass(questions + i, MIN_OF(count - i, QUESTIONS_PER_PASS), bits, &order,
				 history);
	free(order.items);
	free(bits);
	return rc;
}

/* Unlike in a log, what is no commit is no error: it has no ancestors. */
static int read_if_commit(struct history *history, uint32_t n, struct vcs_error *err)
{
	struct object_info info;
	int rc = odb_read_info(&info, &history->reader, &history->ids.list.ids[n], err);

	return rc || info.type != VCS_OBJECT_COMMIT ? rc : read_node(history, n, err);
}

int history_find_ancestors(const struct ancestry_question *questions, size_t count,
			   struct vcs_repo *repo, struct vcs_error *err)
{
	struct history *history = NULL;
	uint32_t read = 0, tip;
	bool all = false;
	int rc = history_open(&history, repo, err);

	for (size_t i = 0; !rc && i < count; i++)
		rc = intern(&tip, history, &questions[i].tip, err);
	/* Most ancestors are near, so it reads breadth first, in stretches that double. */
	while (!rc && !all && read < history->ids.list.count) {
		size_t goal = 2 * history->ids.list.count;

		while (!rc && read < MIN_OF(goal, history->ids.list.count))
			rc = read_if_commit(history, read++, err);
		if (!rc)
			rc = answer(&all, questions, count, history, err);
	}
	history_free(history);
	return rc;
}

void history_free(struct history *history)
{
	if (!history)
		return;
	odb_reader_release(&history->reader);
	buffer_release(&history->body);
	oid_set_release(&history->shallow);
	oid_set_release(&history->ids);
	free(history->nodes);
	free(history->parents.items);
	free(history->heap.items);
	free(history->answer.items);
	free(history);
}
