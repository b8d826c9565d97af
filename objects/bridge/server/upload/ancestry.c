#include "objects/bridge/server/upload/ancestry.h"

#include <stdlib.h>

#include "objects/format/fields.h"
#include "objects/repo/shallow.h"
#include "objects/store/checked.h"

int ancestry_open(struct ancestry *self, const struct vcs_repo *repo, struct vcs_error *err)
{
	self->hash = repo->hash;
	self->reader.odb = repo->odb;
	return shallow_read(&self->cut, repo, err);
}

void ancestry_release(struct ancestry *self)
{
	odb_reader_release(&self->reader);
	buffer_release(&self->body);
	oid_set_release(&self->cut);
	oid_set_release(&self->ids);
	free(self->commits);
	free(self->parents.items);
	*self = (struct ancestry){ 0 };
}

static int intern(uint32_t *out, struct ancestry *self, const struct vcs_oid *id,
		  struct vcs_error *err)
{
	bool added = false;
	int rc = ARRAY_RESERVE(self->commits, self->capacity, self->ids.list.count + 1, err);

	if (!rc)
		rc = oid_set_add(out, &added, &self->ids, id, err);
	if (!rc && added)
		self->commits[*out] =
			(struct ancestor){ .is_cut = oid_set_contains(&self->cut, id) };
	return rc;
}

static int add_parents(struct ancestry *self, struct span parents, struct vcs_error *err)
{
	struct vcs_oid id;
	uint32_t parent;
	int rc = 0;

	while (!rc && cursor_take_parent(&id, &parents, self->hash)) {
		rc = intern(&parent, self, &id, err);
		if (!rc)
			rc = numbers_add(&self->parents, parent, err);
	}
	return rc;
}

int ancestry_read(struct ancestry *self, uint32_t commit, struct vcs_error *err)
{
	const struct vcs_oid id = *ancestry_id(self, commit);
	size_t first_parent = self->parents.count;
	struct commit_fields fields;
	struct identity committer;
	enum vcs_object_type type;
	struct ancestor *node;
	int rc;

	if (self->commits[commit].is_read)
		return 0;
	rc = odb_read(&self->body, &type, &self->reader, &id, err);
	if (rc)
		return rc;
	rc = type == VCS_OBJECT_COMMIT ?
		     commit_parse(&fields, buffer_span(&self->body), self->hash, err) :
		     error_set(err, VCS_ECORRUPT, "it is a parent, but no commit");
	if (!rc && !self->commits[commit].is_cut)
		rc = add_parents(self, fields.parents, err);
	if (rc)
		return error_wrap(err, rc, "object %s", oid_hex(&id, self->hash).text);
	node = &self->commits[commit];
	node->time = identity_parse(&committer, fields.committer) ? committer.time : 0;
	node->first_parent = first_parent;
	node->parent_count = (uint32_t)(self->parents.count - first_parent);
	node->is_read = true;
	return 0;
}

static int follow_tag(struct vcs_oid *id, struct ancestry *self, struct vcs_error *err)
{
	enum vcs_object_type type;
	struct tag_fields tag;
	int rc = odb_read(&self->body, &type, &self->reader, id, err);
	struct span body = buffer_span(&self->body);

	/* Tags that match their ids form no ring. */
	if (!rc)
		rc = object_check_id(id, object_id(self->hash, type, body), self->hash, err);
	if (!rc)
		rc = tag_parse(&tag, body, self->hash, err);
	if (!rc)
		*id = tag.target;
	return rc;
}

int ancestry_find(uint32_t *out, struct ancestry *self, const struct vcs_oid *id,
		  struct vcs_error *err)
{
	struct vcs_oid peeled = *id;
	struct object_info info;
	int rc = odb_read_info(&info, &self->reader, &peeled, err);

	*out = NO_COMMIT;
	while (!rc && info.type == VCS_OBJECT_TAG) {
		rc = follow_tag(&peeled, self, err);
		if (!rc)
			rc = odb_read_info(&info, &self->reader, &peeled, err);
	}
	if (rc || info.type != VCS_OBJECT_COMMIT)
		return rc;
	rc = intern(out, self, &peeled, err);
	return rc ? rc : ancestry_read(self, *out, err);
}

/* The next parent to try: one that settles the matter, or else one that is new to this walk. */
static uint32_t next_parent(struct ancestry *self, uint32_t commit)
{
	uint32_t count = self->commits[commit].parent_count;

	for (uint32_t i = 0; i < count; i++)
		if (self->commits[ancestry_parent(self, commit, i)].reaches_common)
			return ancestry_parent(self, commit, i);
	for (uint32_t i = 0; i < count; i++)
		if (ancestry_visit(self, ancestry_parent(self, commit, i)))
			return ancestry_parent(self, commit, i);
	return NO_COMMIT;
}

/* Depth first, so that a find holds for the whole @path, and what was left holds none. */
static int search(struct ancestry *self, struct numbers *path, uint64_t oldest,
		  struct vcs_error *err)
{
	int rc = 0;

	while (!rc && path->count) {
		uint32_t commit = path->items[path->count - 1], parent = NO_COMMIT;

		if (self->commits[commit].reaches_common)
			break;
		rc = ancestry_read(self, commit, err);
		if (!rc && self->commits[commit].time >= oldest)
			parent = next_parent(self, commit);
		if (parent == NO_COMMIT)
			path->count--;
		else
			rc = numbers_add(path, parent, err);
	}
	while (!rc && path->count)
		self->commits[path->items[--path->count]].reaches_common = true;
	return rc;
}

int ancestry_all_reach_common(bool *out, struct ancestry *self, const struct numbers *tips,
			      uint64_t oldest, struct vcs_error *err)
{
	struct numbers path = { 0 };
	int rc = 0;

	*out = true;
	ancestry_begin_walk(self);
	for (size_t i = 0; !rc && *out && i < tips->count; i++) {
		rc = numbers_add(&path, tips->items[i], err);
		if (!rc)
			rc = search(self, &path, oldest, err);
		*out = self->commits[tips->items[i]].reaches_common;
	}
	free(path.items);
	return rc;
}
