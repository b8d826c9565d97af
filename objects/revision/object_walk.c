#include "objects/revision/object_walk.h"

#include <stdlib.h>

static int meet(struct object_walk *walk, const struct object_link *link, struct vcs_error *err)
{
	bool follow;
	int rc = oid_set_add(NULL, &follow, &walk->seen, &link->id, err);

	if (!rc && follow && walk->visit)
		rc = walk->visit(walk->context, &follow, link, err);
	if (rc || !follow || (link->kind == LINK_ENTRY && link->type == VCS_OBJECT_BLOB))
		return rc;
	return oid_list_add(&walk->queue, &link->id, err);
}

int object_walk_want(struct object_walk *walk, const struct vcs_oid *id, struct vcs_error *err)
{
	return meet(walk, &(struct object_link){ *id, .kind = LINK_TAG_TARGET }, err);
}

static bool parents_count(const struct object_walk *walk)
{
	const struct vcs_oid *commit = &walk->queue.ids[walk->read - 1];

	return !walk->skips_parents && !(walk->shallow && oid_set_contains(walk->shallow, commit));
}

static int meet_link(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct object_walk *walk = context;

	if (!link_is_followed(link->kind) || (link->kind == LINK_PARENT && !parents_count(walk)))
		return 0;
	return link->kind == LINK_TREE ? oid_list_add(&walk->trees, &link->id, err) :
					 meet(walk, link, err);
}

static int read_next(struct object_walk *walk, struct vcs_error *err)
{
	const struct vcs_hash *hash = odb_hash(walk->reader->odb);
	const struct vcs_oid id = walk->queue.ids[walk->read++];
	struct object_info info;
	int rc = odb_read_info(&info, walk->reader, &id, err);

	if (rc || info.type == VCS_OBJECT_BLOB)
		return rc;
	rc = odb_read(&walk->body, &info.type, walk->reader, &id, err);
	if (rc)
		return rc;
	rc = object_each_link(info.type, buffer_span(&walk->body), hash, meet_link, walk, err);
	return rc ? error_wrap(err, rc, "object %s", oid_hex(&id, hash).text) : 0;
}

int object_walk_step(struct object_walk *walk, struct vcs_error *err)
{
	struct object_link link = { .kind = LINK_TREE, .type = VCS_OBJECT_TREE };
	int rc = 0;

	if (walk->read < walk->queue.count)
		return read_next(walk, err);
	for (size_t i = 0; !rc && i < walk->trees.count; i++) {
		link.id = walk->trees.ids[i];
		rc = meet(walk, &link, err);
	}
	walk->trees.count = 0;
	return rc;
}

void object_walk_release(struct object_walk *walk)
{
	oid_set_release(&walk->seen);
	free(walk->queue.ids);
	free(walk->trees.ids);
	buffer_release(&walk->body);
}
