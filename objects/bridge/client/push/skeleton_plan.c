#include "objects/bridge/client/push/skeleton_plan.h"

#include <stdlib.h>

#include "objects/bridge/export/choose.h"
#include "objects/bridge/export/edges.h"
#include "objects/bridge/export/reading.h"
#include "objects/format/fields.h"
#include "objects/revision/history.h"

/* An object that the remote has, and how it was reached. */
struct path_step {
	uint32_t from;	 /* the number of its child or tag; OID_SET_ABSENT for a tip */
	bool is_on_path; /* to an edge below it */
	uint64_t oldest; /* commit time, from the tip down to here; set once it is read */
};

struct planner {
	struct skeleton_plan *plan;
	struct bridge *bridge;
	struct odb_reader reader;
	struct buffer body;
	struct history *history; /* of the remote */

	struct oid_set reached;
	struct path_step *steps; /* by number in @reached */
	size_t capacity;
	struct oid_list tips; /* peeled, and commits only */

	struct oid_set new_commits;
	struct oid_set edges;	/* parents of new commits, and wanted commits that are not new */
	struct oid_list skewed; /* edges that are dated later than a commit on their path */
	struct oid_set old_commits;
};

static int include(struct planner *self, const struct vcs_oid *id, uint32_t name_hash,
		   struct vcs_error *err)
{
	bool added = false;
	int rc = oid_set_add(NULL, &added, &self->plan->objects, id, err);

	return rc || !added ? rc : numbers_add(&self->plan->name_hashes, name_hash, err);
}

/* git shows its own progress when it pushes. */
static int choose_quietly(struct packing_list *out, struct planner *self,
			  const struct export_request *request, struct vcs_error *err)
{
	struct bridge quiet = *self->bridge;

	quiet.output.progress = NULL;
	return export_choose(out, &quiet, request, err);
}

static int include_rest(struct planner *self, const struct packing_list *list, size_t first,
			struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = first; !rc && i < list->objects.count; i++)
		rc = include(self, &list->objects.ids[i], list->name_hashes.items[i], err);
	return rc;
}

/* git has to read each wanted tag, tree or blob, so only the remote's commits count. */
static int choose_pushed(struct planner *self, const struct oid_list *wants, struct vcs_error *err)
{
	const struct export_request request = { wants, &self->tips, .thin = true };
	struct packing_list *pushed = &self->plan->pushed;
	int rc = choose_quietly(pushed, self, &request, err);

	return rc ? rc : include_rest(self, pushed, pushed->sent_count, err);
}

/* git's walk goes by date, so it may stop short of these, and send them again in full. */
static int include_skewed(struct planner *self, const struct oid_set *leaves, struct vcs_error *err)
{
	const struct export_request request = { &self->skewed, .new_shallow = leaves };
	struct packing_list list = { 0 };
	int rc = choose_quietly(&list, self, &request, err);

	if (!rc)
		rc = include_rest(self, &list, 0, err);
	free(list.objects.ids);
	free(list.name_hashes.items);
	return rc;
}

static int read_commit(struct commit_fields *out, struct planner *self, const struct vcs_oid *id,
		       struct vcs_error *err)
{
	int rc = read_commit_fields(out, &self->body, &self->reader, id, err);

	if (!rc && history_is_cut_at(self->history, id))
		out->parents.size = 0;
	return rc;
}

static bool take_parent(struct vcs_oid *out, const struct planner *self,
			struct commit_fields *commit)
{
	return cursor_take_parent(out, &commit->parents, self->bridge->view->hash);
}

static int reach(bool *added, struct planner *self, const struct vcs_oid *id, uint32_t from,
		 struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(self->steps, self->capacity, self->reached.list.count + 1, err);
	uint32_t n;

	if (!rc)
		rc = oid_set_add(&n, added, &self->reached, id, err);
	if (!rc && *added)
		self->steps[n] =
			(struct path_step){ from, .oldest = from == OID_SET_ABSENT ?
								    UINT64_MAX :
								    self->steps[from].oldest };
	return rc;
}

/* The targets of tags join the queue. */
static int find_tips(struct planner *self, const struct oid_list *haves, struct vcs_error *err)
{
	bool added = false;
	int rc = 0;

	for (size_t i = 0; !rc && i < haves->count; i++)
		rc = reach(&added, self, &haves->ids[i], OID_SET_ABSENT, err);
	for (uint32_t n = 0; !rc && n < self->reached.list.count; n++) {
		struct vcs_oid id = self->reached.list.ids[n];
		enum vcs_object_type type;

		rc = read_tag_target(&type, &id, &self->body, &self->reader, id, err);
		if (!rc && type == VCS_OBJECT_TAG)
			rc = reach(&added, self, &id, n, err);
		if (!rc && type == VCS_OBJECT_COMMIT && !(rc = oid_list_add(&self->tips, &id, err)))
			rc = history_add(self->history, &id, false, err);
	}
	return rc;
}

static int find_new_commits(struct planner *self, const struct oid_list *wants,
			    struct vcs_error *err)
{
	struct oid_set wanted = { 0 };
	struct history *history = NULL;
	struct vcs_oid id;
	int rc = history_open(&history, self->bridge->view, err);

	for (size_t i = 0; !rc && i < self->tips.count; i++)
		rc = history_add(history, &self->tips.ids[i], true, err);
	for (size_t i = 0; !rc && i < wants->count; i++)
		rc = oid_set_add(NULL, NULL, &wanted, &wants->ids[i], err);
	for (size_t i = 0; !rc && i < wanted.list.count; i++) {
		enum vcs_object_type type;

		id = wanted.list.ids[i];
		rc = read_tag_target(&type, &id, &self->body, &self->reader, id, err);
		if (!rc && type == VCS_OBJECT_TAG)
			rc = oid_set_add(NULL, NULL, &wanted, &id, err);
		if (!rc && type == VCS_OBJECT_COMMIT &&
		    !(rc = oid_set_add(NULL, NULL, &self->edges, &id, err)))
			rc = history_add(history, &id, false, err);
	}
	while (!rc && !(rc = history_next(&id, history, err)) && !oid_is_zero(&id))
		rc = oid_set_add(NULL, NULL, &self->new_commits, &id, err);
	history_free(history);
	oid_set_release(&wanted);
	return rc;
}

static bool is_new(const struct planner *self, const struct vcs_oid *id)
{
	return oid_set_contains(&self->new_commits, id);
}

/* Replaces the wanted commits in @self->edges with the edges. */
static int find_edges(struct oid_list *old_roots, struct oid_list *new_roots, struct planner *self,
		      struct vcs_error *err)
{
	const struct oid_list *commits = &self->new_commits.list;
	struct oid_set wanted = self->edges;
	struct commit_fields commit;
	struct vcs_oid parent;
	int rc = 0;

	self->edges = (struct oid_set){ 0 };
	for (size_t i = 0; !rc && i < commits->count; i++) {
		if (!(rc = read_commit(&commit, self, &commits->ids[i], err)))
			rc = oid_list_add(new_roots, &commit.tree, err);
		if (!rc && history_is_cut_at(self->history, &commits->ids[i]))
			rc = oid_list_add(&self->plan->leaves, &commits->ids[i], err);
		while (!rc && take_parent(&parent, self, &commit))
			rc = is_new(self, &parent) ?
				     0 :
				     oid_set_add(NULL, NULL, &self->edges, &parent, err);
	}
	for (size_t i = 0; !rc && i < self->edges.list.count; i++)
		if (!(rc = read_commit(&commit, self, &self->edges.list.ids[i], err)))
			rc = oid_list_add(old_roots, &commit.tree, err);
	for (size_t i = 0; !rc && i < wanted.list.count; i++)
		if (!is_new(self, &wanted.list.ids[i]))
			rc = oid_set_add(NULL, NULL, &self->edges, &wanted.list.ids[i], err);
	oid_set_release(&wanted);
	return rc;
}

/* Those from which the export concluded that the remote has an object, as git must now. */
static int include_edge_trees(struct planner *self, struct vcs_error *err)
{
	struct oid_list old_roots = { 0 }, new_roots = { 0 };
	struct edge_objects edge = { 0 };
	int rc = find_edges(&old_roots, &new_roots, self, err);

	if (!rc && old_roots.count)
		rc = edge_objects_find(&edge, &self->reader, &old_roots, &new_roots, err);
	for (size_t i = 0; !rc && i < edge.ids.list.count; i++)
		if (edge.objects[i].type == VCS_OBJECT_TREE)
			rc = include(self, &edge.ids.list.ids[i], edge.objects[i].name_hash, err);
	edge_objects_release(&edge);
	free(old_roots.ids);
	free(new_roots.ids);
	return rc;
}

static uint64_t commit_time(const struct commit_fields *commit)
{
	struct identity committer;

	return identity_parse(&committer, commit->committer) ? committer.time : 0;
}

/* Walks down from the tips until each edge has been reached. */
static int search_edges(struct planner *self, struct vcs_error *err)
{
	struct commit_fields commit;
	struct vcs_oid id, parent;
	size_t unreached = 0;
	int rc = 0;

	for (size_t i = 0; i < self->edges.list.count; i++)
		unreached += !oid_set_contains(&self->reached, &self->edges.list.ids[i]);
	while (!rc && unreached && !(rc = history_next(&id, self->history, err)) &&
	       !oid_is_zero(&id)) {
		uint32_t n = oid_set_find(&self->reached, &id);
		bool added = false;

		if (n == OID_SET_ABSENT || (rc = read_commit(&commit, self, &id, err)))
			continue;
		self->steps[n].oldest = MIN_OF(self->steps[n].oldest, commit_time(&commit));
		while (!rc && take_parent(&parent, self, &commit)) {
			rc = reach(&added, self, &parent, n, err);
			unreached -= !rc && added && oid_set_contains(&self->edges, &parent);
		}
	}
	return rc;
}

/* A commit has all of its parents or none. */
static int include_on_path(struct planner *self, const struct vcs_oid *id, struct vcs_error *err)
{
	enum vcs_object_type type;
	struct commit_fields commit;
	struct vcs_oid next;
	int rc = read_tag_target(&type, &next, &self->body, &self->reader, *id, err);

	if (!rc)
		rc = include(self, id, 0, err);
	if (rc || type != VCS_OBJECT_COMMIT)
		return rc;
	rc = read_commit(&commit, self, id, err);
	while (!rc && take_parent(&next, self, &commit))
		rc = oid_set_add(NULL, NULL, &self->old_commits, &next, err);
	return rc;
}

static int include_path(struct planner *self, const struct vcs_oid *edge, struct vcs_error *err)
{
	uint32_t n = oid_set_find(&self->reached, edge);
	struct commit_fields commit;
	int rc = read_commit(&commit, self, edge, err);

	if (!rc)
		rc = oid_set_add(NULL, NULL, &self->old_commits, edge, err);
	if (!rc && (n == OID_SET_ABSENT || self->steps[n].oldest < commit_time(&commit)))
		rc = oid_list_add(&self->skewed, edge, err);
	while (!rc && n != OID_SET_ABSENT && (n = self->steps[n].from) != OID_SET_ABSENT &&
	       !self->steps[n].is_on_path) {
		self->steps[n].is_on_path = true;
		rc = include_on_path(self, &self->reached.list.ids[n], err);
	}
	return rc;
}

static int include_leaves(struct oid_set *leaves, struct planner *self, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < self->old_commits.list.count; i++) {
		const struct vcs_oid *id = &self->old_commits.list.ids[i];
		uint32_t n = oid_set_find(&self->reached, id);

		if (is_new(self, id) || (n != OID_SET_ABSENT && self->steps[n].is_on_path))
			continue;
		rc = include(self, id, 0, err);
		if (!rc)
			rc = oid_set_add(NULL, NULL, leaves, id, err);
		if (!rc)
			rc = oid_list_add(&self->plan->leaves, id, err);
	}
	return rc;
}

static int include_old_commits(struct planner *self, struct vcs_error *err)
{
	struct oid_set leaves = { 0 };
	int rc = search_edges(self, err);

	for (size_t i = 0; !rc && i < self->edges.list.count; i++)
		rc = include_path(self, &self->edges.list.ids[i], err);
	if (!rc)
		rc = include_leaves(&leaves, self, err);
	if (!rc && self->skewed.count)
		rc = include_skewed(self, &leaves, err);
	oid_set_release(&leaves);
	return rc;
}

int skeleton_plan_make(struct skeleton_plan *out, struct bridge *bridge,
		       const struct export_request *request, struct vcs_error *err)
{
	struct planner self = { out, bridge, .reader.odb = bridge->view->odb };
	int rc = history_open(&self.history, bridge->view, err);

	if (!rc)
		rc = find_tips(&self, request->haves, err);
	if (!rc)
		rc = find_new_commits(&self, request->wants, err);
	if (!rc)
		rc = choose_pushed(&self, request->wants, err);
	if (!rc)
		rc = include_edge_trees(&self, err);
	if (!rc)
		rc = include_old_commits(&self, err);
	odb_reader_release(&self.reader);
	buffer_release(&self.body);
	history_free(self.history);
	oid_set_release(&self.reached);
	free(self.steps);
	free(self.tips.ids);
	oid_set_release(&self.new_commits);
	oid_set_release(&self.edges);
	free(self.skewed.ids);
	oid_set_release(&self.old_commits);
	return rc;
}

void skeleton_plan_release(struct skeleton_plan *plan)
{
	oid_set_release(&plan->objects);
	free(plan->name_hashes.items);
	free(plan->pushed.objects.ids);
	free(plan->pushed.name_hashes.items);
	free(plan->leaves.ids);
	*plan = (struct skeleton_plan){ 0 };
}
