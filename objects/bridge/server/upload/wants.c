/* What a client may want. As in git, version 2 serves any object whose id the client knows. */

#include "objects/bridge/server/upload/fetch.h"
#include "objects/repo/shallow.h"
#include "objects/revision/reachable.h"

static int not_ours(const struct served_fetch *self, const struct vcs_oid *other_id,
		    struct vcs_error *err)
{
	const struct upload *upload = self->upload;
	/* The same for an object that exists and one that does not, so that it tells nothing. */
	bool may_help = upload->serving->version < 2 && !upload->settings.allow_reachable;

	return error_set(err, VCS_ENOTFOUND, "not our ref %s%s",
			 oid_hex(other_id, upload->serving->hash).text,
			 may_help ? "; fetching by id needs protocol version 2, or "
				    "uploadpack.allowReachableSHA1InWant on the server" :
				    "");
}

/* The table may lag behind the refs, and a read-only repository's always may. */
static int add_by_id(struct served_fetch *self, const struct vcs_oid *other_id,
		     struct vcs_error *err)
{
	struct bridge *bridge = &self->upload->bridge;
	struct vcs_oid id;
	bool found = bridge_own_id(&id, bridge, other_id);
	int rc = 0;

	if (!found) {
		rc = served_fetch_list_refs(self, err);
		found = !rc && bridge_own_id(&id, bridge, other_id);
	}
	if (!rc && !found) {
		rc = bridge_derive_refs(bridge, err);
		found = !rc && bridge_own_id(&id, bridge, other_id);
	}
	if (rc)
		return rc;
	return found ? oid_list_add(&self->wants, &id, err) : not_ours(self, other_id, err);
}

static int add_by_name(struct served_fetch *self, const char *name, struct vcs_error *err)
{
	const struct shown_ref *shown;
	int rc;

	if (!self->upload->settings.allow_ref_in_want)
		return error_set(err, VCS_EUNSUPPORTED,
				 "want-ref needs uploadpack.allowRefInWant on the server");
	rc = served_fetch_list_refs(self, err);
	if (rc)
		return rc;
	shown = shown_refs_find(&self->refs, name);
	if (!shown || oid_is_zero(&shown->ref.id))
		return error_set(err, VCS_ENOTFOUND, "unknown ref %s",
				 peer_text(span_of_string(name)).text);
	return oid_list_add(&self->wants, &shown->source, err);
}

static int add_hidden_tips(struct reachable *tips, const struct upload *upload,
			   struct vcs_error *err)
{
	struct ref_list visible = { 0 }, hidden = { 0 };
	int rc = visible_refs_list(&visible, &hidden, &upload->visibility, upload->serving->repo,
				   err);

	for (size_t i = 0; !rc && i < hidden.count; i++)
		if (!oid_is_zero(&hidden.refs[i].id))
			rc = reachable_add_tip(tips, &hidden.refs[i].id, err);
	ref_list_release(&visible);
	ref_list_release(&hidden);
	return rc;
}

/* The lazy fetch of a partial clone wants trees and blobs, which any commit may hold. */
static int find_in_trees(bool *out, struct object_walk *walk, const struct oid_list *tips,
			 const struct vcs_oid *id, struct vcs_error *err)
{
	bool has_begun = walk->seen.list.count;
	int rc = 0;

	for (size_t i = 0; !rc && !has_begun && i < tips->count; i++)
		rc = object_walk_want(walk, &tips->ids[i], err);
	while (!(*out = oid_set_contains(&walk->seen, id)) && !rc && !object_walk_is_done(walk))
		rc = object_walk_step(walk, err);
	return rc;
}

static int is_reached(bool *out, struct reachable *tips, struct object_walk *walk,
		      const struct vcs_oid *id, struct vcs_error *err)
{
	struct object_info info;
	int rc = odb_read_info(&info, walk->reader, id, err);

	if (rc)
		return rc;
	if (info.type == VCS_OBJECT_COMMIT || info.type == VCS_OBJECT_TAG)
		return reachable_in_history(out, tips, id, err);
	return find_in_trees(out, walk, &tips->tips.list, id, err);
}

static int check_allowed(struct served_fetch *self, struct vcs_error *err)
{
	const struct upload *upload = self->upload;
	const struct upload_settings *settings = &upload->settings;
	/* A stateless client chose from refs that may have moved on since. */
	bool ancestors_count = settings->allow_reachable || upload->serving->stateless;
	struct odb_reader reader = { .odb = upload->bridge.view->odb };
	struct reachable tips = { .repo = upload->bridge.view };
	struct oid_set shallow = { 0 };
	struct object_walk walk = { &reader, .shallow = &shallow };
	int rc = shallow_read(&shallow, upload->serving->repo, err);

	for (size_t i = 0; !rc && i < self->refs.count; i++)
		if (!oid_is_zero(&self->refs.items[i].source))
			rc = reachable_add_tip(&tips, &self->refs.items[i].source, err);
	if (!rc && (settings->allow_tip || settings->allow_reachable))
		rc = add_hidden_tips(&tips, upload, err);
	for (size_t i = 0; !rc && i < self->wants.count; i++) {
		bool allowed = oid_set_contains(&tips.tips, &self->wants.ids[i]);

		if (!allowed && ancestors_count)
			rc = is_reached(&allowed, &tips, &walk, &self->wants.ids[i], err);
		if (!rc && !allowed)
			rc = not_ours(self, &self->request->wants.list.ids[i], err);
	}
	object_walk_release(&walk);
	oid_set_release(&shallow);
	reachable_release(&tips);
	odb_reader_release(&reader);
	return rc;
}

int served_fetch_find_wants(struct served_fetch *self, struct vcs_error *err)
{
	const struct upload_request *request = self->request;
	bool is_restricted =
		self->upload->serving->version < 2 && !self->upload->settings.allow_any;
	int rc = is_restricted ? served_fetch_list_refs(self, err) : 0;

	for (size_t i = 0; !rc && i < request->wants.list.count; i++)
		rc = add_by_id(self, &request->wants.list.ids[i], err);
	if (!rc && is_restricted)
		rc = check_allowed(self, err);
	for (size_t i = 0; !rc && i < request->wanted_refs.count; i++)
		rc = add_by_name(self, request->wanted_refs.items[i], err);
	return rc;
}
