/* Where a shallow client's history is to end. */

#include <stdlib.h>

#include "objects/bridge/server/upload/fetch.h"
#include "objects/revision/history.h"
#include "objects/revision/shorthand.h"

struct deepening {
	struct served_fetch *fetch;
	struct ancestry *ancestry;
	struct numbers queue;
	struct numbers client_shallow;
	struct oid_set whole; /* commits whose parents the client is to have */
};

static int enqueue(struct deepening *self, uint32_t commit, struct vcs_error *err)
{
	return ancestry_visit(self->ancestry, commit) ? numbers_add(&self->queue, commit, err) : 0;
}

static int enqueue_all(struct deepening *self, const struct numbers *commits, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < commits->count; i++)
		rc = enqueue(self, commits->items[i], err);
	return rc;
}

static int begin_walk(struct deepening *self, const struct numbers *tips, struct vcs_error *err)
{
	ancestry_begin_walk(self->ancestry);
	self->queue.count = 0;
	return enqueue_all(self, tips, err);
}

static int enqueue_parents(struct deepening *self, uint32_t commit, struct vcs_error *err)
{
	int rc = ancestry_read(self->ancestry, commit, err);

	for (size_t i = 0; !rc && i < self->ancestry->commits[commit].parent_count; i++)
		rc = enqueue(self, ancestry_parent(self->ancestry, commit, i), err);
	return rc;
}

static int add_to(struct oid_set *set, const struct deepening *self, uint32_t commit,
		  struct vcs_error *err)
{
	return oid_set_add(NULL, NULL, set, ancestry_id(self->ancestry, commit), err);
}

static bool is_in(const struct oid_set *set, const struct deepening *self, uint32_t commit)
{
	return oid_set_contains(set, ancestry_id(self->ancestry, commit));
}

/* As in git, one that the server lacks is of no concern. */
static int find_client_shallow(struct deepening *self, const struct vcs_oid *other_id,
			       struct vcs_error *err)
{
	struct bridge *bridge = &self->fetch->upload->bridge;
	struct vcs_oid id;
	uint32_t commit;
	int rc;

	if (!bridge_own_id(&id, bridge, other_id))
		return 0;
	rc = ancestry_find(&commit, self->ancestry, &id, err);
	if (!rc && (commit == NO_COMMIT || !oid_equal(ancestry_id(self->ancestry, commit), &id)))
		rc = error_set(err, VCS_EINVALID, "the shallow object %s is no commit",
			       oid_hex(other_id, bridge->other).text);
	if (!rc)
		rc = add_to(&self->fetch->client_shallow, self, commit, err);
	return rc ? rc : numbers_add(&self->client_shallow, commit, err);
}

/* Breadth first from the queue, whose commits are at depth 1, so the shortest way counts. */
static int cut_at_depth(struct deepening *self, uint64_t limit, struct vcs_error *err)
{
	size_t level_end = self->queue.count;
	uint64_t depth = 1;
	int rc = 0;

	for (size_t i = 0; !rc && i < self->queue.count; i++) {
		uint32_t commit = self->queue.items[i];
		bool is_last;

		if (i == level_end) {
			depth++;
			level_end = self->queue.count;
		}
		is_last = depth >= limit || self->ancestry->commits[commit].is_cut;
		rc = add_to(is_last ? &self->fetch->boundary : &self->whole, self, commit, err);
		if (!rc && !is_last)
			rc = enqueue_parents(self, commit, err);
	}
	return rc;
}

/* Counts from those of the client's shallow commits that the wants reach. */
static int cut_relative(struct deepening *self, uint64_t depth, struct vcs_error *err)
{
	struct numbers reached = { 0 };
	int rc = begin_walk(self, &self->fetch->wanted_commits, err);

	for (size_t i = 0; !rc && i < self->queue.count; i++) {
		uint32_t commit = self->queue.items[i];

		if (is_in(&self->fetch->client_shallow, self, commit))
			rc = numbers_add(&reached, commit, err);
		if (rc || reached.count == self->client_shallow.count)
			break;
		rc = enqueue_parents(self, commit, err);
	}
	if (!rc)
		rc = begin_walk(self, &reached, err);
	free(reached.items);
	return rc ? rc : cut_at_depth(self, depth + 1, err);
}

static int cut_by_depth(struct deepening *self, struct vcs_error *err)
{
	const struct upload_request *request = self->fetch->request;
	int rc = 0;

	if (request->depth == DEPTH_INFINITE && !self->ancestry->cut.list.count) {
		for (size_t i = 0; !rc && i < self->client_shallow.count; i++)
			rc = add_to(&self->whole, self, self->client_shallow.items[i], err);
		return rc;
	}
	if (request->deepen_relative)
		return cut_relative(self, request->depth, err);
	rc = begin_walk(self, &self->fetch->wanted_commits, err);
	return rc ? rc : cut_at_depth(self, request->depth, err);
}

/* A hidden ref, or one of another namespace, is no ref to the client. */
static int exclude_ref(struct history *history, struct deepening *self, const char *text,
		       struct vcs_error *err)
{
	const struct shown_ref *found = NULL;
	size_t count = 0;
	uint32_t commit;
	int rc;

	for (size_t i = 0; i < REF_RULE_COUNT; i++) {
		const struct shown_ref *shown = NULL;
		struct path name;

		if (!path_format(&name, NULL, "%s%s%s", ref_rules[i].before, text,
				 ref_rules[i].after))
			shown = shown_refs_find(&self->fetch->refs, name.text);
		if (shown && !oid_is_zero(&shown->source)) {
			found = shown;
			count++;
		}
	}
	if (count != 1)
		return error_set(err, VCS_EINVALID,
				 "deepen-not: '%s' is %s; give a full name from git ls-remote",
				 peer_text(span_of_string(text)).text,
				 count ? "ambiguous" : "not a ref");
	rc = ancestry_find(&commit, self->ancestry, &found->source, err);
	if (rc || commit == NO_COMMIT)
		return rc;
	return history_add(history, ancestry_id(self->ancestry, commit), true, err);
}

/* The commits that the wants reach and the refs of "deepen-not" do not. */
static int list_unexcluded(struct oid_set *out, struct deepening *self, struct vcs_error *err)
{
	const struct string_list *names = &self->fetch->request->deepen_not;
	const struct numbers *wants = &self->fetch->wanted_commits;
	struct history *history = NULL;
	int rc = history_open(&history, self->fetch->upload->bridge.view, err);

	for (size_t i = 0; !rc && i < names->count; i++)
		rc = exclude_ref(history, self, names->items[i], err);
	for (size_t i = 0; !rc && i < wants->count; i++)
		rc = history_add(history, ancestry_id(self->ancestry, wants->items[i]), false, err);
	while (!rc) {
		struct vcs_oid id;

		rc = history_next(&id, history, err);
		if (rc || oid_is_zero(&id))
			break;
		rc = oid_set_add(NULL, NULL, out, &id, err);
	}
	history_free(history);
	return rc;
}

static int select_commits(struct oid_set *out, struct deepening *self, struct vcs_error *err)
{
	const struct upload_request *request = self->fetch->request;
	struct oid_set unexcluded = { 0 };
	int rc = request->deepen_not.count ? list_unexcluded(&unexcluded, self, err) : 0;

	if (!rc)
		rc = begin_walk(self, &self->fetch->wanted_commits, err);
	for (size_t i = 0; !rc && i < self->queue.count; i++) {
		uint32_t commit = self->queue.items[i];

		rc = ancestry_read(self->ancestry, commit, err);
		if (rc || MAX_OF(self->ancestry->commits[commit].time, 1) < request->since ||
		    (request->deepen_not.count && !is_in(&unexcluded, self, commit)))
			continue;
		rc = add_to(out, self, commit, err);
		if (!rc)
			rc = enqueue_parents(self, commit, err);
	}
	oid_set_release(&unexcluded);
	if (!rc && !out->list.count)
		rc = error_set(err, VCS_EINVALID,
			       "no commits selected for shallow requests; give an earlier "
			       "--shallow-since or --shallow-exclude");
	return rc;
}

/*
 * git also calls commits shallow that lie behind the boundary, though it never sends them, and its
 * client then cannot deepen ("error in object: unshallow"). So this walk stops at the boundary.
 */
static int cut_by_selection(struct deepening *self, struct vcs_error *err)
{
	struct oid_set selected = { 0 };
	int rc = select_commits(&selected, self, err);

	if (!rc)
		rc = begin_walk(self, &self->fetch->wanted_commits, err);
	for (size_t i = 0; !rc && i < self->queue.count; i++) {
		uint32_t commit = self->queue.items[i];
		const struct ancestor *node = &self->ancestry->commits[commit];
		bool is_last = node->is_cut;

		if (!is_in(&selected, self, commit))
			continue;
		for (size_t k = 0; k < node->parent_count; k++)
			is_last |=
				!is_in(&selected, self, ancestry_parent(self->ancestry, commit, k));
		rc = add_to(is_last ? &self->fetch->boundary : &self->whole, self, commit, err);
		if (!rc && !is_last)
			rc = enqueue_parents(self, commit, err);
	}
	oid_set_release(&selected);
	return rc;
}

/*
 * A commit that stays shallow is part of the boundary. The parents of the others are wanted, since
 * the client's haves hide them, and are left in the queue.
 */
static int settle_client_shallow(struct deepening *self, struct vcs_error *err)
{
	int rc = begin_walk(self, &(struct numbers){ 0 }, err);

	for (size_t i = 0; !rc && i < self->client_shallow.count; i++) {
		uint32_t commit = self->client_shallow.items[i];

		rc = is_in(&self->whole, self, commit) ?
			     enqueue_parents(self, commit, err) :
			     add_to(&self->fetch->boundary, self, commit, err);
	}
	for (size_t i = 0; !rc && i < self->queue.count; i++)
		rc = oid_list_add(&self->fetch->wants,
				  ancestry_id(self->ancestry, self->queue.items[i]), err);
	return rc;
}

/* Goes on with that queue, to find where the server's own history ends. */
static int add_own_boundary(struct deepening *self, struct vcs_error *err)
{
	struct oid_set *boundary = &self->fetch->boundary;
	int rc = enqueue_all(self, &self->fetch->wanted_commits, err);

	for (size_t i = 0; !rc && i < self->queue.count; i++) {
		uint32_t commit = self->queue.items[i];

		if (self->ancestry->commits[commit].is_cut)
			rc = add_to(boundary, self, commit, err);
		else if (!is_in(boundary, self, commit))
			rc = enqueue_parents(self, commit, err);
	}
	return rc;
}

/* Puts a line for each of @ids that is not among the @exceptions. */
static int put_lines(const struct served_fetch *fetch, const char *word, const struct oid_set *ids,
		     const struct oid_set *exceptions, struct vcs_error *err)
{
	struct bridge *bridge = &fetch->upload->bridge;

	for (size_t i = 0; i < ids->list.count; i++) {
		const struct vcs_oid *id = &ids->list.ids[i];
		struct vcs_oid other_id;

		if (oid_set_contains(exceptions, id))
			continue;
		if (!bridge_other_id(&other_id, bridge, id))
			return error_set(err, VCS_ECORRUPT,
					 "the %s table lacks the commit %s; run vcs map build",
					 bridge->other->name, oid_hex(id, bridge->repo->hash).text);
		wire_printf(fetch->upload->client, "%s %s\n", word,
			    oid_hex(&other_id, bridge->other).text);
	}
	return 0;
}

int served_fetch_deepen(struct served_fetch *fetch, bool tell, struct vcs_error *err)
{
	const struct upload_request *request = fetch->request;
	struct deepening self = { .fetch = fetch, &fetch->ancestry };
	int rc = 0;

	for (size_t i = 0; !rc && i < request->shallow.list.count; i++)
		rc = find_client_shallow(&self, &request->shallow.list.ids[i], err);
	if (!rc && upload_request_deepens(request))
		rc = request->depth ? cut_by_depth(&self, err) : cut_by_selection(&self, err);
	if (!rc)
		rc = settle_client_shallow(&self, err);
	if (!rc && fetch->ancestry.cut.list.count)
		rc = add_own_boundary(&self, err);
	if (!rc && tell)
		rc = put_lines(fetch, "shallow", &fetch->boundary, &fetch->client_shallow, err);
	if (!rc && tell)
		rc = put_lines(fetch, "unshallow", &fetch->client_shallow, &fetch->boundary, err);
	free(self.queue.items);
	free(self.client_shallow.items);
	oid_set_release(&self.whole);
	return rc;
}
