#include "objects/bridge/client/fetch/download.h"

#include <stdlib.h>

#include "objects/bridge/client/fetch/haves.h"
#include "objects/bridge/client/fetch/submodules.h"
#include "objects/bridge/import/import.h"
#include "objects/repo/shallow.h"

struct downloader {
	struct bridge *bridge;
	const struct remote *remote;
	bool fetches_submodules;
	struct ref_list lacking;
	struct oid_set wants;
	struct oid_list shared;
	struct oid_set shallow;
	struct haves haves;
};

static int sort_tips(struct downloader *self, const struct ref_list *tips, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < tips->count; i++) {
		const struct ref *tip = &tips->refs[i];
		struct vcs_oid own;

		if (bridge_own_id(&own, self->bridge, &tip->id))
			rc = oid_list_add(&self->shared, &own, err);
		else if (!(rc = ref_list_add(&self->lacking, tip, err)))
			rc = oid_set_add(NULL, NULL, &self->wants, &tip->id, err);
	}
	return rc;
}

static int translate_boundary(struct downloader *self, struct vcs_error *err)
{
	struct oid_set own = { 0 };
	struct vcs_oid id;
	int rc = shallow_read(&own, self->bridge->repo, err);

	for (size_t i = 0; !rc && i < own.list.count; i++)
		if (bridge_other_id(&id, self->bridge, &own.list.ids[i]))
			rc = oid_set_add(NULL, NULL, &self->shallow, &id, err);
	oid_set_release(&own);
	return rc;
}

static int offer(void *context, struct acks *acks, size_t count, struct vcs_error *err)
{
	return haves_offer(&((struct downloader *)context)->haves, acks, count, err);
}

static int find_submodules(void *context, struct bridge *bridge, const struct string_list *urls,
			   const char *dir, struct vcs_error *err)
{
	return submodules_fetch(bridge, ((struct downloader *)context)->remote, urls, dir, err);
}

static int take_pack(void *context, const struct pack_stream *pack, struct vcs_error *err)
{
	struct downloader *self = context;
	const struct import_request request = {
		.input = pack,
		.tips = &self->lacking,
		.find_submodules = self->fetches_submodules ? find_submodules : NULL,
		.context = self,
	};

	return bridge_import(self->bridge, &request, err);
}

int download_tips(struct bridge *bridge, struct upstream *upstream, const struct ref_list *tips,
		  bool is_clone, struct vcs_error *err)
{
	const struct remote *remote = upstream->remote;
	struct downloader self = { bridge, .remote = remote };
	const struct download download = { &self.wants.list, &self.shallow,
					   .offer = is_clone ? NULL : offer, .take_pack = take_pack,
					   .context = &self };
	int rc;

	if (bridge_has_all(bridge, tips))
		return 0;
	self.haves = (struct haves){ bridge, remote->name, &self.lacking, .shared = &self.shared };
	rc = config_get_bool(&self.fetches_submodules, remote->config, "vcs.fetchSubmodules", err);
	/* The table may be behind the repository, or gone. */
	if (!rc && !is_clone)
		rc = bridge_derive_refs(bridge, err);
	if (!rc)
		rc = sort_tips(&self, tips, err);
	if (!rc)
		rc = translate_boundary(&self, err);
	if (!rc && self.wants.list.count)
		rc = upstream_download(upstream, &download, err);
	haves_release(&self.haves);
	oid_set_release(&self.shallow);
	free(self.shared.ids);
	oid_set_release(&self.wants);
	ref_list_release(&self.lacking);
	return rc;
}
