#include "objects/revision/reachable.h"

#include <stdlib.h>

#include "objects/format/fields.h"

static int ignore_damage(int rc)
{
	return rc == VCS_ENOMEM ? rc : 0;
}

static bool is_found(const struct reachable *self, const struct vcs_oid *id)
{
	return oid_set_contains(&self->tips, id) || oid_set_contains(&self->found, id);
}

int reachable_add_tip(struct reachable *self, const struct vcs_oid *id, struct vcs_error *err)
{
	return oid_set_add(NULL, NULL, &self->tips, id, err);
}

static int add_tag_target(struct reachable *self, const struct vcs_oid *id, struct vcs_error *err)
{
	enum vcs_object_type type;
	struct tag_fields tag;
	int rc = odb_read(&self->body, &type, &self->reader, id, err);

	if (!rc)
		rc = tag_parse(&tag, buffer_span(&self->body), self->repo->hash, err);
	return rc ? rc : reachable_add_tip(self, &tag.target, err);
}

static int enter_tip(struct reachable *self, struct vcs_oid id, struct vcs_error *err)
{
	struct object_info info;
	int rc = odb_read_info(&info, &self->reader, &id, err);

	if (!rc && info.type == VCS_OBJECT_COMMIT)
		rc = history_add(self->history, &id, false, err);
	else if (!rc && info.type == VCS_OBJECT_TAG)
		rc = add_tag_target(self, &id, err);
	return ignore_damage(rc);
}

static int begin_history(struct reachable *self, struct vcs_error *err)
{
	int rc = history_open(&self->history, self->repo, err);

	self->reader.odb = self->repo->odb;
	for (size_t i = 0; !rc && i < self->tips.list.count; i++)
		rc = enter_tip(self, self->tips.list.ids[i], err);
	return rc;
}

int reachable_in_history(bool *out, struct reachable *self, const struct vcs_oid *id,
			 struct vcs_error *err)
{
	int rc = self->history || is_found(self, id) ? 0 : begin_history(self, err);

	while (!(*out = is_found(self, id)) && !rc) {
		struct vcs_oid commit;

		rc = ignore_damage(history_next(&commit, self->history, err));
		if (rc || oid_is_zero(&commit))
			break;
		rc = oid_set_add(NULL, NULL, &self->found, &commit, err);
	}
	return rc || !*out ? rc : oid_list_add(&self->confirmed, id, err);
}

int reachable_add_tree_of(struct reachable *self, const struct vcs_oid *commit,
			  struct vcs_error *err)
{
	self->reader.odb = self->repo->odb;
	self->trees.reader = &self->reader;
	self->trees.skips_parents = true;
	return object_walk_want(&self->trees, commit, err);
}

int reachable_in_trees(bool *out, struct reachable *self, const struct vcs_oid *id,
		       struct vcs_error *err)
{
	int rc = 0;

	*out = is_found(self, id);
	while (!*out && !(*out = oid_set_contains(&self->trees.seen, id)) && !rc &&
	       !object_walk_is_done(&self->trees))
		rc = ignore_damage(object_walk_step(&self->trees, err));
	return rc;
}

int reachable_has(bool *out, struct reachable *self, const struct object_link *link,
		  struct vcs_error *err)
{
	int rc;

	if (link->kind == LINK_ENTRY || link->kind == LINK_TREE)
		return reachable_in_trees(out, self, &link->id, err);
	rc = reachable_in_history(out, self, &link->id, err);
	if (!rc && *out && link->kind == LINK_PARENT)
		rc = reachable_add_tree_of(self, &link->id, err);
	return rc;
}

void reachable_release(struct reachable *self)
{
	odb_reader_release(&self->reader);
	buffer_release(&self->body);
	oid_set_release(&self->tips);
	oid_set_release(&self->found);
	history_free(self->history);
	object_walk_release(&self->trees);
	free(self->confirmed.ids);
	*self = (struct reachable){ 0 };
}
