/* A notes ref crosses as in a conversion: it loses the commit that re-keyed it, or gains one. */

#include <stdlib.h>

#include "objects/bridge/view/state.h"
#include "objects/convert/refs/rekey.h"
#include "objects/repo/shallow.h"

struct crossing {
	struct bridge *bridge;
	enum map_side from; /* of the ids in the notes' paths */
	struct rekey_commit commit;
	struct odb_reader reader;
	struct notes_commit parent;
	struct notes_tree tree;
};

static int try_undo(struct vcs_oid *tip, struct crossing *self, struct vcs_error *err)
{
	struct oid_set shallow = { 0 };
	const struct rekey_undo undo = { .repo = self->bridge->view,
					 .reader = &self->reader,
					 .shallow = &shallow,
					 .from = self->commit.from,
					 .to = self->commit.to };
	int rc = shallow_read(&shallow, undo.repo, err);

	if (!rc)
		rc = notes_rekey_undo(tip, &undo, err);
	oid_set_release(&shallow);
	return rc;
}

static bool find_stored(struct vcs_oid *out, void *context, const struct vcs_oid *old_id)
{
	const struct crossing *self = context;

	if (self->from == MAP_OTHER)
		return bridge_own_id(out, self->bridge, old_id);
	return bridge_other_id(out, self->bridge, old_id) &&
	       !odb_exists(self->bridge->view->odb, old_id, NULL);
}

/* The result must not depend on how much of the table happens to be there. */
static int derive_targets(struct crossing *self, struct vcs_error *err)
{
	struct oid_list unknown = { 0 };
	struct vcs_oid target, found;
	int rc = 0;

	for (size_t i = 0; !rc && i < self->tree.count; i++)
		if (notes_entry_target(&target, &self->tree.entries[i], self->commit.from) &&
		    !find_stored(&found, self, &target))
			rc = oid_list_add(&unknown, &target, err);
	if (!rc && unknown.count)
		rc = self->from == MAP_OWN ? bridge_try_derive(self->bridge, &unknown, err) :
					     bridge_derive_refs(self->bridge, err);
	free(unknown.ids);
	return rc;
}

static int add_commit(struct vcs_oid *tip, struct crossing *self, struct vcs_error *err)
{
	struct bridge *bridge = self->bridge;
	struct new_objects made = { .hash = bridge->repo->hash };
	int rc = rekey_commit_add(tip, &made, self->commit, &self->tree, err);

	if (!rc)
		rc = bridge_open_scratch(bridge, err);
	made.sharing = &bridge->view->sharing;
	if (!rc)
		rc = new_objects_store(&made, odb_store_path(bridge->view->odb, 0), err);
	new_objects_release(&made);
	return rc;
}

static int rekey(struct vcs_oid *tip, struct crossing *self, struct vcs_error *err)
{
	bool moved = false;
	int rc = notes_commit_read(&self->parent, &self->reader, tip, err);

	if (!rc)
		rc = notes_tree_read(&self->tree, &self->reader, &self->parent.fields.tree, err);
	if (rc == VCS_EINVALID) /* no commit, or no tree: it holds no notes */
		return 0;
	if (!rc)
		rc = derive_targets(self, err);
	if (!rc)
		rc = rekey_move_notes(&moved, &self->tree, &self->commit, find_stored, self, err);
	return rc || !moved ? rc : add_commit(tip, self, err);
}

int bridge_cross_notes(struct vcs_oid *tip, struct bridge *bridge, const char *name,
		       enum map_side from, struct vcs_error *err)
{
	const struct vcs_hash *own = bridge->repo->hash;
	struct crossing self = {
		.bridge = bridge,
		.from = from,
		.commit = { .parent = *tip,
			    .parent_fields = &self.parent.fields,
			    .from = from == MAP_OWN ? own : bridge->other,
			    .to = from == MAP_OWN ? bridge->other : own },
		.reader = { .odb = bridge->view->odb },
	};
	int rc = try_undo(tip, &self, err);

	if (!rc && oid_equal(tip, &self.commit.parent))
		rc = rekey(tip, &self, err);
	notes_tree_release(&self.tree);
	notes_commit_release(&self.parent);
	odb_reader_release(&self.reader);
	return rc ? error_wrap(err, rc, "cannot re-key the notes in %s", name) : 0;
}
