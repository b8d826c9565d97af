#include "objects/bridge/export/choose.h"

#include <stdlib.h>

#include "objects/bridge/export/edges.h"
#include "objects/bridge/export/filter.h"
#include "objects/bridge/export/reading.h"
#include "objects/format/fields.h"
#include "objects/revision/history.h"
#include "objects/revision/object_walk.h"
#include "objects/store/bulk/delta_search.h"

struct tree_place {
	uint32_t name_hash;
	uint32_t entry_depth;
};

struct selection {
	struct bridge *bridge;
	const struct export_request *request;
	struct object_filter filter;
	struct odb_reader reader;
	struct buffer body;
	struct meter meter;

	struct oid_set sent;
	struct numbers *name_hashes; /* by number in @sent */
	struct oid_set haves;	     /* with the targets of tags */
	struct oid_set wants;	     /* likewise; the filter does not apply to them */
	struct oid_list wanted_trees;

	struct history *history;
	struct oid_set commits; /* that the peer lacks */
	struct oid_set edges;	/* their parents, and other commits whose trees are of use */
	struct oid_list new_roots;
	struct edge_objects at_peer;

	struct object_walk walk;
	struct tree_place *places; /* by position in the walk's queue */
	size_t place_capacity;
};

static int choose(struct selection *self, const struct vcs_oid *id, uint32_t name_hash,
		  struct vcs_error *err)
{
	bool added = false;
	int rc = oid_set_add(NULL, &added, &self->sent, id, err);

	if (rc || !added)
		return rc;
	rc = numbers_add(self->name_hashes, name_hash, err);
	return rc ? rc : meter_advance(&self->meter, 0, 1, err);
}

/* Gives the type of *@id, and replaces that of a tag with its target. */
static int peel_once(enum vcs_object_type *type, struct vcs_oid *id, struct selection *self,
		     struct vcs_error *err)
{
	return read_tag_target(type, id, &self->body, &self->reader, *id, err);
}

static size_t set_count(const struct oid_set *set)
{
	return set ? set->list.count : 0;
}

static int add_have(struct selection *self, struct vcs_oid id, struct vcs_error *err)
{
	const struct export_request *request = self->request;
	enum vcs_object_type type = VCS_OBJECT_TAG;
	bool added = true;
	int rc = 0;

	while (!rc && added && type == VCS_OBJECT_TAG) {
		rc = oid_set_add(NULL, &added, &self->haves, &id, err);
		if (!rc && added)
			rc = peel_once(&type, &id, self, err);
	}
	if (rc || type != VCS_OBJECT_COMMIT)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	/* A cut may hide that the peer has a parent, but its files are likely to be the same. */
	if (set_count(request->peer_shallow) || set_count(request->new_shallow))
		rc = oid_set_add(NULL, NULL, &self->edges, &id, err);
	return rc ? rc : history_add(self->history, &id, true, err);
}

static int add_want(struct selection *self, struct vcs_oid id, struct vcs_error *err)
{
	enum vcs_object_type type = VCS_OBJECT_TAG;
	int rc = 0;

	while (!rc && type == VCS_OBJECT_TAG) {
		const struct vcs_oid want = id;
		bool added = false;

		rc = oid_set_add(NULL, &added, &self->wants, &want, err);
		if (rc || !added || oid_set_contains(&self->haves, &want))
			break;
		rc = peel_once(&type, &id, self, err);
		if (!rc && type == VCS_OBJECT_COMMIT)
			return history_add(self->history, &want, false, err);
		if (!rc && type == VCS_OBJECT_TREE)
			rc = oid_list_add(&self->wanted_trees, &want, err);
		if (!rc)
			rc = choose(self, &want, 0, err);
	}
	return rc;
}

/* The peer has @id and is to get its parents. */
static int deepen(struct selection *self, const struct vcs_oid *id, struct vcs_error *err)
{
	struct commit_fields commit;
	struct vcs_oid parent;
	int rc = add_have(self, *id, err);

	if (!rc)
		rc = read_commit_fields(&commit, &self->body, &self->reader, id, err);
	while (!rc && cursor_take_parent(&parent, &commit.parents, self->bridge->view->hash))
		rc = history_add(self->history, &parent, false, err);
	return rc;
}

static int apply_boundaries(struct selection *self, struct vcs_error *err)
{
	const struct oid_set *before = self->request->peer_shallow;
	const struct oid_set *after = self->request->new_shallow;
	struct oid_list deepened = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < set_count(after); i++)
		rc = history_cut_at(self->history, &after->list.ids[i], err);
	for (size_t i = 0; !rc && i < set_count(before); i++) {
		const struct vcs_oid *id = &before->list.ids[i];

		if (after && !history_is_cut_at(self->history, id) &&
		    !odb_exists(self->reader.odb, id, NULL))
			rc = oid_list_add(&deepened, id, err);
		if (!rc)
			rc = history_cut_at(self->history, id, err);
	}
	for (size_t i = 0; !rc && i < deepened.count; i++)
		rc = deepen(self, &deepened.ids[i], err);
	free(deepened.ids);
	return rc;
}

static int take_commit(struct selection *self, const struct vcs_oid *id, struct vcs_error *err)
{
	struct commit_fields commit;
	struct vcs_oid parent;
	int rc = read_commit_fields(&commit, &self->body, &self->reader, id, err);

	if (!rc)
		rc = oid_set_add(NULL, NULL, &self->commits, id, err);
	if (!rc)
		rc = oid_list_add(&self->new_roots, &commit.tree, err);
	while (!rc && !history_is_cut_at(self->history, id) &&
	       cursor_take_parent(&parent, &commit.parents, self->bridge->view->hash))
		rc = oid_set_add(NULL, NULL, &self->edges, &parent, err);
	if (rc || !(filter_passes_type(&self->filter, VCS_OBJECT_COMMIT) ||
		    oid_set_contains(&self->wants, id)))
		return rc;
	return choose(self, id, 0, err);
}

static int choose_commits(struct selection *self, size_t most, struct vcs_error *err)
{
	const struct export_request *request = self->request;
	struct vcs_oid id;
	int rc = history_open(&self->history, self->bridge->view, err);

	if (!rc)
		rc = apply_boundaries(self, err);
	for (size_t i = 0; !rc && request->haves && i < request->haves->count; i++)
		rc = add_have(self, request->haves->ids[i], err);
	for (size_t i = 0; !rc && i < request->wants->count; i++)
		rc = add_want(self, request->wants->ids[i], err);
	while (!rc && self->commits.list.count <= most &&
	       !(rc = history_next(&id, self->history, err)) && !oid_is_zero(&id))
		rc = take_commit(self, &id, err);
	return rc;
}

static int read_edges(struct selection *self, struct vcs_error *err)
{
	struct oid_list roots = { 0 };
	struct commit_fields commit;
	int rc = 0;

	for (size_t i = 0; !rc && i < self->edges.list.count; i++) {
		if (oid_set_contains(&self->commits, &self->edges.list.ids[i]))
			continue;
		rc = read_commit_fields(&commit, &self->body, &self->reader,
					&self->edges.list.ids[i], err);
		if (!rc)
			rc = oid_list_add(&roots, &commit.tree, err);
	}
	if (!rc && roots.count)
		rc = edge_objects_find(&self->at_peer, &self->reader, &roots, &self->new_roots,
				       err);
	free(roots.ids);
	return rc;
}

/* For a tree or blob. */
static int passes_filter(bool *out, struct selection *self, const struct vcs_oid *id,
			 enum vcs_object_type type, uint32_t depth, struct vcs_error *err)
{
	const struct object_filter *filter = &self->filter;
	struct object_info info;
	int rc;

	*out = filter_passes_type(filter, type) && depth < filter->depth_limit;
	if (!*out || type != VCS_OBJECT_BLOB || filter->blob_limit == UINT64_MAX)
		return 0;
	rc = odb_read_info(&info, &self->reader, id, err);
	*out = !rc && info.size < filter->blob_limit;
	return rc;
}

static bool is_worth_reading(const struct object_filter *filter, uint32_t entry_depth)
{
	return entry_depth < filter->depth_limit && (filter_passes_type(filter, VCS_OBJECT_TREE) ||
						     filter_passes_type(filter, VCS_OBJECT_BLOB));
}

/* The walk is breadth first, so it meets each object where that is least deep. */
static int visit(void *context, bool *follow, const struct object_link *link, struct vcs_error *err)
{
	struct selection *self = context;
	bool is_entry = link->kind == LINK_ENTRY, passes = false;
	struct tree_place holder =
		is_entry ? self->places[self->walk.read - 1] : (struct tree_place){ 0 };
	enum vcs_object_type type = is_entry ? link->type : VCS_OBJECT_TREE;
	struct tree_place place = { is_entry ? name_hash_of_entry(holder.name_hash, link->name) : 0,
				    holder.entry_depth + 1 };
	int rc;

	*follow = false;
	if (oid_set_contains(&self->at_peer.ids, &link->id) ||
	    oid_set_contains(&self->haves, &link->id))
		return 0;
	/* As in git, depth counts from the entries of a wanted tree. */
	if (!is_entry && oid_set_contains(&self->wants, &link->id))
		place.entry_depth = 0;
	rc = passes_filter(&passes, self, &link->id, type, holder.entry_depth, err);
	if (!rc && passes)
		rc = choose(self, &link->id, place.name_hash, err);
	if (rc || type != VCS_OBJECT_TREE || !is_worth_reading(&self->filter, place.entry_depth))
		return rc;
	*follow = true;
	rc = ARRAY_RESERVE(self->places, self->place_capacity, self->walk.queue.count + 1, err);
	if (!rc)
		self->places[self->walk.queue.count] = place;
	return rc;
}

static int choose_trees_and_blobs(struct selection *self, struct vcs_error *err)
{
	struct object_walk *walk = &self->walk;
	int rc = read_edges(self, err);

	*walk = (struct object_walk){ &self->reader, .visit = visit, .context = self };
	for (size_t i = 0; !rc && i < self->wanted_trees.count; i++)
		rc = object_walk_want(walk, &self->wanted_trees.ids[i], err);
	for (size_t i = 0; !rc && i < self->new_roots.count; i++)
		rc = object_walk_want(walk, &self->new_roots.ids[i], err);
	while (!rc && !object_walk_is_done(walk))
		rc = object_walk_step(walk, err);
	return rc;
}

/* A tag that cannot be read or has no id stays behind; nobody asked for it. */
static int include_tag(struct selection *self, struct vcs_oid id, struct vcs_error *err)
{
	enum vcs_object_type type = VCS_OBJECT_TAG;
	struct oid_set chain = { 0 };
	struct vcs_oid other;
	bool goes_on = true;
	int rc = 0;

	while (!rc && goes_on && !oid_set_contains(&self->sent, &id)) {
		const struct vcs_oid tag = id;

		rc = peel_once(&type, &id, self, err);
		goes_on = !rc && type == VCS_OBJECT_TAG &&
			  bridge_other_id(&other, self->bridge, &tag);
		if (goes_on)
			rc = oid_set_add(NULL, &goes_on, &chain, &tag, err);
	}
	for (size_t i = 0; !rc && goes_on && i < chain.list.count; i++)
		rc = choose(self, &chain.list.ids[i], 0, err);
	oid_set_release(&chain);
	return status_is_damage(rc) ? 0 : rc;
}

static int compare_numbers(const void *a, const void *b)
{
	uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;

	return (first > second) - (first < second);
}

/* What the peer has at the paths that it gets; a partial clone lacks what its filter stops. */
static int add_thin_bases(struct selection *self, struct vcs_error *err)
{
	const struct edge_objects *at_peer = &self->at_peer;
	size_t count = self->name_hashes->count;
	uint32_t *names = array_new(count, sizeof(*names));
	int rc = 0;

	if (!names)
		return error_no_memory(err);
	memcpy(names, self->name_hashes->items, count * sizeof(*names));
	qsort(names, count, sizeof(*names), compare_numbers);
	for (size_t i = 0; !rc && i < at_peer->ids.list.count; i++) {
		const struct edge_object *object = &at_peer->objects[i];
		const struct vcs_oid *id = &at_peer->ids.list.ids[i];
		bool passes = false;

		if (bsearch(&object->name_hash, names, count, sizeof(*names), compare_numbers) &&
		    !odb_exists(self->reader.odb, id, NULL))
			rc = passes_filter(&passes, self, id, object->type, object->depth, err);
		if (!rc && passes)
			rc = choose(self, id, object->name_hash, err);
	}
	free(names);
	return rc;
}

static int choose_the_rest(size_t *sent_count, struct selection *self, struct vcs_error *err)
{
	const struct export_request *request = self->request;
	int rc = choose_trees_and_blobs(self, err);

	for (size_t i = 0; !rc && request->tags && i < request->tags->count; i++)
		rc = include_tag(self, request->tags->ids[i], err);
	*sent_count = self->sent.list.count;
	self->meter.progress = NULL;
	return !rc && request->thin && *sent_count ? add_thin_bases(self, err) : rc;
}

static void selection_release(struct selection *self)
{
	odb_reader_release(&self->reader);
	buffer_release(&self->body);
	oid_set_release(&self->sent);
	oid_set_release(&self->haves);
	oid_set_release(&self->wants);
	free(self->wanted_trees.ids);
	history_free(self->history);
	oid_set_release(&self->commits);
	oid_set_release(&self->edges);
	free(self->new_roots.ids);
	edge_objects_release(&self->at_peer);
	object_walk_release(&self->walk);
	free(self->places);
}

int export_choose_up_to(struct packing_list *out, bool *is_listed, struct bridge *bridge,
			const struct export_request *request, size_t most_commits,
			struct vcs_error *err)
{
	struct selection self = {
		.bridge = bridge,
		.request = request,
		.filter = request->filter ? *request->filter : OBJECT_FILTER_NONE,
		.reader.odb = bridge->view->odb,
		.meter = { .progress = bridge->output.progress, .phase = "Enumerating objects" },
		.name_hashes = &out->name_hashes,
	};
	int rc = choose_commits(&self, most_commits, err);

	*is_listed = self.commits.list.count <= most_commits;
	if (!rc && *is_listed)
		rc = choose_the_rest(&out->sent_count, &self, err);
	out->objects = self.sent.list;
	self.sent.list = (struct oid_list){ 0 };
	selection_release(&self);
	return rc;
}

int export_choose(struct packing_list *out, struct bridge *bridge,
		  const struct export_request *request, struct vcs_error *err)
{
	bool is_listed;

	return export_choose_up_to(out, &is_listed, bridge, request, SIZE_MAX, err);
}
