#include "objects/bridge/server/upload/fetch.h"

#include <stdlib.h>

int served_fetch_list_refs(struct served_fetch *self, struct vcs_error *err)
{
	return self->refs.items ? 0 : upload_show_refs(&self->refs, self->upload, NULL, err);
}

static int parse_filter(struct served_fetch *self, struct vcs_error *err)
{
	if (!self->upload->settings.allow_filter)
		return error_set(err, VCS_EUNSUPPORTED,
				 "a filter needs uploadpack.allowFilter on the server");
	return upload_filter_parse(&self->filter, self->request->filter,
				   self->upload->serving->repo->config, err);
}

int served_fetch_begin(struct served_fetch *self, struct vcs_error *err)
{
	struct bridge *bridge = &self->upload->bridge;
	int rc = self->request->filter ? parse_filter(self, err) : 0;

	self->oldest_common = UINT64_MAX;
	if (!rc)
		rc = served_fetch_find_wants(self, err);
	if (!rc && self->request->deepen_not.count)
		rc = served_fetch_list_refs(self, err);
	if (!rc)
		rc = bridge_derive(bridge, &self->wants, false, err);
	if (!rc)
		rc = ancestry_open(&self->ancestry, bridge->view, err);
	for (size_t i = 0; !rc && i < self->wants.count; i++) {
		uint32_t commit;

		rc = ancestry_find(&commit, &self->ancestry, &self->wants.ids[i], err);
		if (!rc && commit != NO_COMMIT)
			rc = numbers_add(&self->wanted_commits, commit, err);
	}
	return rc;
}

int served_fetch_have(bool *is_common, struct served_fetch *self, const struct vcs_oid *other_id,
		      struct vcs_error *err)
{
	struct ancestry *ancestry = &self->ancestry;
	uint32_t commit = NO_COMMIT;
	struct vcs_oid id;
	bool added;
	int rc;

	*is_common = bridge_own_id(&id, &self->upload->bridge, other_id);
	if (!*is_common)
		return 0;
	rc = oid_set_add(NULL, &added, &self->common, &id, err);
	if (!rc && added)
		rc = ancestry_find(&commit, ancestry, &id, err);
	if (rc || commit == NO_COMMIT)
		return rc;
	self->oldest_common = MIN_OF(self->oldest_common, ancestry->commits[commit].time);
	ancestry->commits[commit].reaches_common = true;
	for (size_t i = 0; i < ancestry->commits[commit].parent_count; i++)
		ancestry->commits[ancestry_parent(ancestry, commit, i)].reaches_common = true;
	return 0;
}

int served_fetch_check_ready(struct served_fetch *self, struct vcs_error *err)
{
	if (self->is_ready || self->common_when_asked == self->common.list.count)
		return 0;
	self->common_when_asked = self->common.list.count;
	return ancestry_all_reach_common(&self->is_ready, &self->ancestry, &self->wanted_commits,
					 self->oldest_common, err);
}

/* Branches are shown too for the sake of their warnings, which a stateless client has missed. */
static int show_tags(struct shown_refs *out, struct served_fetch *self, struct vcs_error *err)
{
	struct string_list prefixes = { 0 };
	int rc = string_list_add(&prefixes, "refs/tags/", err);

	if (!rc && self->upload->serving->stateless)
		rc = string_list_add(&prefixes, "refs/heads/", err);
	if (!rc)
		rc = upload_show_refs(out, self->upload, &prefixes, err);
	string_list_release(&prefixes);
	return rc;
}

static int list_tags(struct oid_list *out, struct served_fetch *self, struct vcs_error *err)
{
	struct shown_refs some = { 0 };
	const struct shown_refs *refs = self->refs.items ? &self->refs : &some;
	int rc = self->refs.items ? 0 : show_tags(&some, self, err);

	for (size_t i = 0; !rc && i < refs->count; i++) {
		const struct shown_ref *shown = &refs->items[i];

		if (string_starts_with(shown->ref.name, "refs/tags/") &&
		    !oid_is_zero(&shown->ref.peeled))
			rc = oid_list_add(out, &shown->source, err);
	}
	shown_refs_release(&some);
	return rc;
}

int served_fetch_send_pack(struct served_fetch *self, const char *heading, struct vcs_error *err)
{
	struct upload *upload = self->upload;
	struct oid_list tags = { 0 };
	const struct export_request request = {
		.wants = &self->wants,
		.haves = &self->common.list,
		.peer_shallow = &self->client_shallow,
		.new_shallow = &self->boundary,
		.filter = self->filter,
		.tags = &tags,
		.thin = self->request->thin,
		.no_offset_deltas = !self->request->offset_deltas,
	};
	int rc = self->request->include_tag ? list_tags(&tags, self, err) : 0;

	if (!rc) {
		if (heading)
			wire_printf(upload->client, "%s\n", heading);
		rc = reply_begin_pack(&upload->reply, self->request,
				      upload->settings.keepalive_seconds, err);
		if (!rc)
			rc = bridge_export(&upload->bridge, &request, reply_write_pack,
					   &upload->reply, err);
		rc = reply_end_pack(&upload->reply, rc, err);
	}
	free(tags.ids);
	return rc;
}

void served_fetch_release(struct served_fetch *self)
{
	shown_refs_release(&self->refs);
	object_filter_free(self->filter);
	free(self->wants.ids);
	ancestry_release(&self->ancestry);
	free(self->wanted_commits.items);
	oid_set_release(&self->common);
	oid_set_release(&self->client_shallow);
	oid_set_release(&self->boundary);
}
