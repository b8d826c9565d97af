#include "objects/revision/reachable.h"

#include <stdlib.h>

#include "objects/format/links.h"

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

static int visit_links(struct reachable *self, struct vcs_oid id, link_visitor *visit,
		       struct vcs_error *err)
{
	enum vcs_object_type type;
	int rc;

	self->reader.odb = self->repo->odb;
	rc = odb_read(&self->body, &type, &self->reader, &id, err);
	return rc ? rc :
		    object_each_link(type, buffer_span(&self->body), self->repo->hash, visit, self,
				     err);
}

static int add_tag_target(void *self, const struct object_link *link, struct vcs_error *err)
{
	return reachable_add_tip(self, &link->id, err);
}

static int enter_tip(struct reachable *self, struct vcs_oid id, struct vcs_error *err)
{
	struct object_info info;
	int rc = odb_read_info(&info, &self->reader, &id, err);

	if (!rc && info.type == VCS_OBJECT_COMMIT)
		rc = history_add(self->history, &id, false, err);
	else if (!rc && info.type == VCS_OBJECT_TAG)
		rc = visit_links(self, id, add_tag_target, err);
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
	return oid_list_add(&self->trees, commit, err);
}

static int add_content(void *context, const struct object_link *link, struct vcs_error *err)
{
	struct reachable *self = context;
	bool added;
	int rc;

	if (link->kind != LINK_TREE && link->kind != LINK_ENTRY)
		return 0;
	rc = oid_set_add(NULL, &added, &self->found, &link->id, err);
	if (rc || !added || link->type == VCS_OBJECT_BLOB)
		return rc;
	return oid_list_add(&self->trees, &link->id, err);
}

int reachable_in_trees(bool *out, struct reachable *self, const struct vcs_oid *id,
		       struct vcs_error *err)
{
	int rc = 0;

	while (!(*out = is_found(self, id)) && !rc && self->trees_read < self->trees.count)
		rc = ignore_damage(
			visit_links(self, self->trees.ids[self->trees_read++], add_content, err));
	return rc;
}

void reachable_release(struct reachable *self)
{
	odb_reader_release(&self->reader);
	buffer_release(&self->body);
	oid_set_release(&self->tips);
	oid_set_release(&self->found);
	history_free(self->history);
	free(self->trees.ids);
	free(self->confirmed.ids);
	*self = (struct reachable){ 0 };
}
