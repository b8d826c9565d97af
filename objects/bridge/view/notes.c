/* A notes ref crosses as in a conversion: it loses the commit that re-keyed it, or gains one. */

#include <stdlib.h>

#include "objects/bridge/view/notes_cache.h"
#include "objects/bridge/view/state.h"
#include "objects/convert/refs/names.h"
#include "objects/convert/refs/rekey.h"
#include "objects/repo/shallow.h"

/* Fewer are re-keyed in a few milliseconds, which is not worth writing to the repository for. */
#define MANY_NOTES 256

struct crossing {
	struct bridge *bridge;
	enum map_side from; /* of the ids in the notes' paths */
	struct rekey_commit commit;
	struct odb_reader reader;
	struct notes_commit parent;
	struct notes_tree tree;
	struct notes_cache_entry outcome;
	bool worth_keeping;
};

static void weigh(struct crossing *self, size_t notes)
{
	struct vcs_repo *repo = self->bridge->repo;

	self->worth_keeping = notes >= MANY_NOTES && !self->bridge->state->read_only &&
			      !odb_exists(repo->odb, &self->outcome.tip, NULL) &&
			      !repo_check_accepts_objects(repo, NULL);
}

static int try_undo(struct vcs_oid *tip, struct crossing *self, struct vcs_error *err)
{
	struct oid_set shallow = { 0 };
	size_t notes = 0;
	const struct rekey_undo undo = { .repo = self->bridge->view,
					 .reader = &self->reader,
					 .shallow = &shallow,
					 .from = self->commit.from,
					 .to = self->commit.to,
					 .notes_read = &notes };
	int rc = shallow_read(&shallow, undo.repo, err);

	if (!rc)
		rc = notes_rekey_undo(tip, &undo, err);
	weigh(self, notes);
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

/*
 * Leaves in @targets those that are not stored. That must not depend on how much of the table
 * happens to be there.
 */
static int keep_absent(struct oid_list *targets, struct crossing *self, struct vcs_error *err)
{
	struct vcs_oid found;
	size_t kept = 0;
	int rc = 0;

	if (targets->count)
		rc = self->from == MAP_OWN ? bridge_try_derive(self->bridge, targets, err) :
					     bridge_derive_refs(self->bridge, err);
	for (size_t i = 0; i < targets->count; i++)
		if (!find_stored(&found, self, &targets->ids[i]))
			targets->ids[kept++] = targets->ids[i];
	targets->count = kept;
	return rc;
}

static int list_absent_targets(struct oid_list *out, struct crossing *self, struct vcs_error *err)
{
	struct vcs_oid target, found;
	int rc = 0;

	for (size_t i = 0; !rc && i < self->tree.count; i++)
		if (notes_entry_target(&target, &self->tree.entries[i], self->commit.from) &&
		    !find_stored(&found, self, &target))
			rc = oid_list_add(out, &target, err);
	return rc ? rc : keep_absent(out, self, err);
}

static int store_in(struct vcs_repo *repo, struct new_objects *made, struct vcs_error *err)
{
	made->sharing = &repo->sharing;
	return new_objects_store(made, odb_store_path(repo->odb, 0), err);
}

static int add_commit(struct vcs_oid *tip, struct crossing *self, struct vcs_error *err)
{
	struct bridge *bridge = self->bridge;
	struct new_objects made = { .hash = bridge->repo->hash };
	int rc = rekey_commit_add(tip, &made, self->commit, &self->tree, err);

	if (!rc && self->worth_keeping)
		self->worth_keeping = !store_in(bridge->repo, &made, NULL);
	if (!rc && !self->worth_keeping)
		rc = bridge_open_scratch(bridge, err);
	if (!rc && !self->worth_keeping)
		rc = store_in(bridge->view, &made, err);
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
		rc = list_absent_targets(&self->outcome.stayed, self, err);
	weigh(self, self->tree.count);
	if (!rc)
		rc = rekey_move_notes(&moved, &self->tree, &self->commit, find_stored, self, err);
	return rc || !moved ? rc : add_commit(tip, self, err);
}

/* Sets the outcome's result to the commit below any re-keying, and else to its tip. */
static int undo_once(struct crossing *self, struct vcs_error *err)
{
	struct bridge_state *state = self->bridge->state;
	struct notes_cache_entry *outcome = &self->outcome;
	const bool is_own = self->from == MAP_OWN;
	uint32_t number = is_own ? oid_set_find(&state->rekeyings, &outcome->tip) : OID_SET_ABSENT;
	int rc;

	outcome->result = number == OID_SET_ABSENT ? outcome->tip : state->rekeyed.ids[number];
	if (number != OID_SET_ABSENT)
		return 0;
	rc = try_undo(&outcome->result, self, err);
	if (rc || !is_own || oid_equal(&outcome->result, &outcome->tip))
		return rc;
	rc = oid_list_add(&state->rekeyed, &outcome->result, err);
	if (!rc)
		rc = oid_set_add(NULL, NULL, &state->rekeyings, &outcome->tip, err);
	state->rekeyed.count = state->rekeyings.list.count;
	return rc;
}

static int skip_rekeying(struct crossing *self, struct vcs_error *err)
{
	struct notes_cache_entry *outcome = &self->outcome;
	int rc;

	/* A result that is a new commit will do as well, since it reaches the tip. */
	if (notes_cache_read(outcome))
		return 0;
	rc = undo_once(self, err);
	if (!rc && self->worth_keeping && !oid_equal(&outcome->result, &outcome->tip))
		notes_cache_write(outcome);
	return rc;
}

static int cross(struct crossing *self, struct vcs_error *err)
{
	struct notes_cache_entry *outcome = &self->outcome;
	int rc;

	if (notes_cache_read(outcome)) {
		const size_t stayed = outcome->stayed.count;

		rc = keep_absent(&outcome->stayed, self, err);
		if (rc || outcome->stayed.count == stayed)
			return rc;
	}
	outcome->stayed.count = 0;
	rc = undo_once(self, err);
	if (!rc && oid_equal(&outcome->result, &outcome->tip))
		rc = rekey(&outcome->result, self, err);
	if (!rc && self->worth_keeping)
		notes_cache_write(outcome);
	return rc;
}

static int run_crossing(struct vcs_oid *tip, struct bridge *bridge, const char *name,
			enum map_side from, int (*step)(struct crossing *, struct vcs_error *),
			struct vcs_error *err)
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
		.outcome = { bridge, name, from, .tip = *tip },
	};
	int rc = step(&self, err);

	if (!rc)
		*tip = self.outcome.result;
	free(self.outcome.stayed.ids);
	notes_tree_release(&self.tree);
	notes_commit_release(&self.parent);
	odb_reader_release(&self.reader);
	return rc ? error_wrap(err, rc, "cannot re-key the notes in %s", name) : 0;
}

int bridge_cross_notes(struct vcs_oid *tip, struct bridge *bridge, const char *name,
		       enum map_side from, struct vcs_error *err)
{
	return run_crossing(tip, bridge, name, from, cross, err);
}

int bridge_crossing_tips(struct oid_list *out, struct bridge *bridge, const struct ref *refs,
			 size_t count, struct vcs_error *err)
{
	int rc = 0;

	for (const struct ref *ref = refs; !rc && count--; ref++) {
		struct vcs_oid tip = ref->id, other;

		if (!oid_is_zero(&tip) &&
		    ref_name_holds_notes(ref->target ? ref->target : ref->name) &&
		    !bridge_other_id(&other, bridge, &tip))
			rc = run_crossing(&tip, bridge, ref->name, MAP_OWN, skip_rekeying, err);
		if (!rc)
			rc = oid_list_add(out, &tip, err);
	}
	return rc;
}
