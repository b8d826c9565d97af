#include "objects/bridge/export/edges.h"

#include <stdlib.h>

#include "lib/sort.h"
#include "objects/format/links.h"
#include "objects/store/bulk/delta_search.h"

/* Breadth first. Paths with one name hash count as one path, which at worst costs some reading. */
struct edge_search {
	struct edge_objects *edge;
	struct odb_reader *reader;
	struct buffer body;
	struct oid_set trees;	 /* old and new */
	struct sort_item *queue; /* their name hashes and numbers, level after level */
	size_t capacity;
	uint32_t depth;

	uint32_t name_hash; /* of the tree being read */
	bool is_old;
};

static int meet(struct edge_search *search, const struct vcs_oid *id, enum vcs_object_type type,
		uint32_t name_hash, struct vcs_error *err)
{
	struct edge_objects *edge = search->edge;
	bool added = false;
	uint32_t n;
	int rc = 0;

	if (search->is_old) {
		rc = ARRAY_RESERVE(edge->objects, edge->capacity, edge->ids.list.count + 1, err);
		if (!rc)
			rc = oid_set_add(&n, &added, &edge->ids, id, err);
		if (!rc && added)
			edge->objects[n] = (struct edge_object){ name_hash, search->depth, type };
	}
	if (rc || type != VCS_OBJECT_TREE)
		return rc;
	rc = ARRAY_RESERVE(search->queue, search->capacity, search->trees.list.count + 1, err);
	if (!rc)
		rc = oid_set_add(&n, &added, &search->trees, id, err);
	if (!rc && added)
		search->queue[n] = (struct sort_item){ name_hash, n };
	return rc;
}

static int meet_entry(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct edge_search *search = context;

	if (link->kind != LINK_ENTRY || (!search->is_old && link->type != VCS_OBJECT_TREE))
		return 0;
	return meet(search, &link->id, link->type,
		    name_hash_of_entry(search->name_hash, link->name), err);
}

static bool is_old(const struct edge_search *search, size_t at)
{
	return oid_set_contains(&search->edge->ids,
				&search->trees.list.ids[search->queue[at].value]);
}

/* Damage only makes the pack larger, unless it is in a new tree, where the walk reports it. */
static int read_tree(struct edge_search *search, size_t at, struct vcs_error *err)
{
	enum vcs_object_type type;
	int rc = odb_read(&search->body, &type, search->reader,
			  &search->trees.list.ids[search->queue[at].value], err);

	search->name_hash = (uint32_t)search->queue[at].key;
	search->is_old = is_old(search, at);
	if (!rc && type == VCS_OBJECT_TREE)
		rc = object_each_link(type, buffer_span(&search->body),
				      odb_hash(search->reader->odb), meet_entry, search, err);
	return status_is_damage(rc) ? 0 : rc;
}

static int read_level(struct edge_search *search, size_t first, size_t end, struct vcs_error *err)
{
	int rc = sort_by_key(search->queue + first, end - first, 1, err);

	search->depth++;
	for (size_t next = first; !rc && first < end; first = next) {
		size_t old = 0;

		for (; next < end && search->queue[next].key == search->queue[first].key; next++)
			old += is_old(search, next);
		for (size_t at = first; !rc && old && old < next - first && at < next; at++)
			rc = read_tree(search, at, err);
	}
	return rc;
}

int edge_objects_find(struct edge_objects *out, struct odb_reader *reader,
		      const struct oid_list *old_roots, const struct oid_list *new_roots,
		      struct vcs_error *err)
{
	struct edge_search search = { .edge = out, .reader = reader, .is_old = true };
	int rc = 0;

	for (size_t i = 0; !rc && i < old_roots->count; i++)
		rc = meet(&search, &old_roots->ids[i], VCS_OBJECT_TREE, 0, err);
	search.is_old = false;
	for (size_t i = 0; !rc && i < new_roots->count; i++)
		rc = meet(&search, &new_roots->ids[i], VCS_OBJECT_TREE, 0, err);
	for (size_t first = 0, end; !rc && first < (end = search.trees.list.count); first = end)
		rc = read_level(&search, first, end, err);
	buffer_release(&search.body);
	oid_set_release(&search.trees);
	free(search.queue);
	return rc;
}

void edge_objects_release(struct edge_objects *edge)
{
	oid_set_release(&edge->ids);
	free(edge->objects);
}
