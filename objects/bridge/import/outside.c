/*
 * The own objects that a pack builds on. To be stored is not enough: one that no ref reaches may
 * have lost what it links to, so it is walked down to what the refs do reach.
 */

#include "objects/bridge/import/run.h"
#include "objects/repo/advice.h"
#include "objects/revision/reachable.h"

struct outside_walk {
	struct importer *import;
	struct reachable reachable;
	struct object_walk walk;
};

int import_note_link(void *context, const struct odd_link *link, struct vcs_error *err)
{
	struct importer *import = context;
	const struct vcs_hash *hash = import->bridge->other;
	enum vcs_object_type actual =
		oid_equal(link->target, &import->empty_tree) ? VCS_OBJECT_TREE : link->actual;
	int rc;

	if (actual && link->claimed && actual != link->claimed)
		return error_set(err, VCS_ECORRUPT, "%s: %s links to %s as a %s, but it is a %s",
				 import->request->input->name, oid_hex(link->holder, hash).text,
				 oid_hex(link->target, hash).text, object_type_name(link->claimed),
				 object_type_name(actual));
	if (actual)
		return 0;
	pthread_mutex_lock(&import->lock);
	rc = oid_set_add(NULL, NULL, &import->outside[link->claimed], link->target, err);
	pthread_mutex_unlock(&import->lock);
	return rc;
}

static int visit(void *context, bool *follow, const struct object_link *link, struct vcs_error *err)
{
	struct outside_walk *self = context;
	const struct vcs_repo *view = self->import->bridge->view;
	struct object_link asked = *link;
	struct object_info info;
	bool reached = false;
	int rc = 0;

	if (link->kind == LINK_TAG_TARGET) {
		rc = odb_read_info(&info, self->walk.reader, &link->id, err);
		if (!rc && info.type != VCS_OBJECT_TAG)
			asked.kind = info.type == VCS_OBJECT_COMMIT ? LINK_PARENT : LINK_ENTRY;
	}
	if (!rc)
		rc = reachable_has(&reached, &self->reachable, &asked, err);
	if (!rc && !reached)
		rc = odb_exists(view->odb, &link->id, err);
	*follow = !reached;
	if (rc != VCS_ENOTFOUND)
		return rc;
	return error_set(
		err, VCS_ECORRUPT,
		"%s builds on an object that no ref reaches, and %s, which that needs, is missing; run %s`git gc --prune=now` in %s and try again",
		self->import->request->input->name, oid_hex(&link->id, view->hash).text,
		advice_before_git(view->hash), self->import->bridge->repo->common_dir);
}

/* One that is unknown is needed only by objects that no tip reaches. */
static int enter(struct outside_walk *self, const struct vcs_oid *id, enum vcs_object_type claimed,
		 struct vcs_error *err)
{
	struct importer *import = self->import;
	struct object_info info;
	struct vcs_oid own;
	int rc;

	if (!bridge_own_id(&own, import->bridge, id))
		return 0;
	rc = odb_read_info(&info, self->walk.reader, &own, err);
	if (!rc && claimed && info.type != claimed)
		rc = error_set(err, VCS_ECORRUPT, "%s links to %s as a %s, but it is a %s",
			       import->request->input->name,
			       oid_hex(id, import->bridge->other).text, object_type_name(claimed),
			       object_type_name(info.type));
	/* A blob links to nothing. */
	return rc || info.type == VCS_OBJECT_BLOB ? rc : object_walk_want(&self->walk, &own, err);
}

static int pass_over(UNUSED void *context, UNUSED const char *name,
		     UNUSED const struct vcs_error *damage, UNUSED struct vcs_error *err)
{
	return 0;
}

static int add_tips(struct reachable *reachable, struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	int rc = refs_list_lenient(&refs, reachable->repo, pass_over, NULL, err);

	for (size_t i = 0; !rc && i < refs.count; i++)
		if (!refs.refs[i].target)
			rc = reachable_add_tip(reachable, &refs.refs[i].id, err);
	ref_list_release(&refs);
	return rc;
}

int import_check_outside(struct importer *import, struct vcs_error *err)
{
	/* Commits go first: their trees are where the other trees are looked for. */
	static const enum vcs_object_type order[] = { VCS_OBJECT_COMMIT, VCS_OBJECT_TAG,
						      VCS_OBJECT_NONE, VCS_OBJECT_TREE,
						      VCS_OBJECT_BLOB };
	struct outside_walk self = { import, .reachable.repo = import->bridge->repo };
	int rc = add_tips(&self.reachable, err);

	self.walk = (struct object_walk){ import_own_reader(import), &import->own_shallow,
					  .visit = visit, .context = &self };
	for (size_t at = 0; !rc && at < ARRAY_SIZE(order); at++) {
		const struct oid_list *ids = &import->outside[order[at]].list;

		for (size_t i = 0; !rc && i < ids->count; i++)
			rc = enter(&self, &ids->ids[i], order[at], err);
		while (!rc && !object_walk_is_done(&self.walk))
			rc = object_walk_step(&self.walk, err);
	}
	object_walk_release(&self.walk);
	reachable_release(&self.reachable);
	return rc;
}
