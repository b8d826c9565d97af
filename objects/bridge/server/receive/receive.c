/* The course of a push, and the advertisement. */

#include <stdlib.h>

#include "objects/bridge/server/receive/reception.h"
#include "objects/repo/format.h"

#define DEFAULT_KEEPALIVE_SECONDS 5

/* Those that mean the same under every hash. A push certificate signs ids. */
static const char *const offered[] = {
	"report-status", "report-status-v2", "delete-refs", "side-band-64k",
	"quiet",	 "atomic",	     "ofs-delta",   "push-options",
};

/* These would describe another repository, or another push. */
static const char *const forgotten[] = {
	"GIT_WORK_TREE",
	"GIT_IMPLICIT_WORK_TREE",
	"GIT_COMMON_DIR",
	"GIT_INDEX_FILE",
	"GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_QUARANTINE_PATH",
	"GIT_SHALLOW_FILE",
	"GIT_PUSH_OPTION_COUNT",
	"GIT_PROTOCOL",
	"GIT_PREFIX",
};

static void pass_warning(void *self, const char *text)
{
	client_say(self, "warning: %s", text);
}

static int note_progress(void *self, UNUSED const char *phase, UNUSED uint64_t done,
			 UNUSED uint64_t total)
{
	client_keep_alive(self);
	return 0;
}

static int open_reception(struct reception *self, struct vcs_error *err)
{
	const struct bridge_output output = { &self->progress, pass_warning, .context = self };
	const struct config *config = self->repo->config;
	int rc = config_get_int(&self->keepalive_seconds, config, "receive.keepAlive", err);

	self->progress = (struct progress){ note_progress, self, NULL };
	if (!rc)
		rc = config_get_int(&self->max_input_size, config, "receive.maxInputSize", err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(forgotten); i++)
		rc = string_list_add(&self->variables, forgotten[i], err);
	if (!rc)
		rc = string_list_adopt(&self->variables,
				       string_format("VCS_PUSHED_AS=%s", self->serving->hash->name),
				       err);
	if (!rc)
		rc = bridge_open(&self->bridge, self->repo, self->serving->hash, &output, err);
	if (self->serving->root.dir)
		self->bridge.root = self->serving->root;
	return rc;
}

static int list_refs(struct reception *self, struct vcs_error *err)
{
	struct ref_list *refs = &self->own.refs;
	int rc = git_knows(self->repo->hash) ? through_git_list(self, err) : direct_list(self, err);

	if (!rc)
		rc = bridge_drop_aliases(refs, NULL, &self->bridge, err);
	if (rc)
		return rc;
	ref_list_sort(refs);
	self->shown = array_new(refs->count, sizeof(*self->shown));
	if (!self->shown)
		return error_no_memory(err);
	return bridge_show_refs(self->shown, &self->bridge, refs->refs, refs->count, true, err);
}

/* Leaves out those that have no other id. */
static int translate_ids(struct oid_list *out, struct bridge *bridge, const struct oid_list *own,
			 struct vcs_error *err)
{
	struct vcs_oid id;
	int rc = own->count ? bridge_derive(bridge, own, true, err) : 0;

	for (size_t i = 0; !rc && i < own->count; i++)
		if (bridge_other_id(&id, bridge, &own->ids[i]))
			rc = oid_list_add(out, &id, err);
	return rc;
}

static int advertise(struct reception *self, struct vcs_error *err)
{
	const struct serving *serving = self->serving;
	/* There is no version 2 of a push. */
	struct advert advert = { .version = serving->version == 1, .hash = serving->hash };
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(offered); i++)
		if (capability_value(&self->own.capabilities, offered[i]))
			rc = string_list_add(&advert.capabilities, offered[i], err);
	if (!rc)
		rc = string_list_add(&advert.capabilities, AGENT, err);
	for (size_t i = 0; !rc && i < self->own.refs.count; i++) {
		const struct ref *ref = &self->shown[i].ref;

		if (!oid_is_zero(&ref->id))
			rc = ref_list_add(&advert.refs, &(struct ref){ ref->name, .id = ref->id },
					  err);
	}
	if (!rc)
		rc = translate_ids(&advert.haves, &self->bridge, &self->own.haves, err);
	if (!rc)
		rc = translate_ids(&advert.shallow, &self->bridge, &self->own.shallow, err);
	if (!rc) {
		advert_put(serving->client, &advert);
		rc = wire_send(serving->client, err);
	}
	advert_release(&advert);
	return rc;
}

static int check_capabilities(const struct reception *self, struct vcs_error *err)
{
	static const char *const optional[] = { "atomic", "push-options" };

	for (size_t i = 0; i < ARRAY_SIZE(optional); i++)
		if (client_asked(self, optional[i]) &&
		    !capability_value(&self->own.capabilities, optional[i]))
			return error_set(err, VCS_EUNSUPPORTED,
					 "this repository does not offer '%s'; push without it",
					 optional[i]);
	return 0;
}

static int take_push(struct reception *self, struct vcs_error *err)
{
	const struct serving *serving = self->serving;
	int rc = push_request_read(&self->request, serving->client, serving->hash, err);

	self->has_side_band = client_asked(self, "side-band-64k");
	if (rc || !self->request.commands.count)
		return rc;
	client_note_contact(self);
	/* The old ids in the commands are judged by what the client could have been shown. */
	if (serving->stateless)
		rc = list_refs(self, err);
	if (!rc)
		rc = check_capabilities(self, err);
	if (!rc)
		rc = updates_translate(self, err);
	if (!rc && updates_remain(self))
		rc = git_knows(self->repo->hash) ? through_git_push(self, err) :
						   direct_push(self, err);
	return rc;
}

static void release_reception(struct reception *self)
{
	updates_release(self);
	for (size_t i = 0; self->shown && i < self->own.refs.count; i++)
		ref_release(&self->shown[i].ref);
	free(self->shown);
	advert_release(&self->own);
	push_request_release(&self->request);
	string_list_release(&self->texts);
	string_list_release(&self->variables);
	bridge_release(&self->bridge);
}

int serve_receive_pack(const struct serving *serving, struct vcs_error *err)
{
	struct reception self = { serving, serving->repo,
				  .keepalive_seconds = DEFAULT_KEEPALIVE_SECONDS };
	struct vcs_error failure = { 0 };
	int rc = open_reception(&self, &failure);

	if (!rc && (serving->advertise_only || !serving->stateless)) {
		rc = list_refs(&self, &failure);
		if (!rc)
			rc = advertise(&self, &failure);
	}
	if (!rc && !serving->advertise_only)
		rc = take_push(&self, &failure);
	client_finish(&self, rc ? &failure : NULL);
	release_reception(&self);
	if (rc)
		return error_set(err, rc, "%s", failure.message);
	return self.lost.code ? error_set(err, self.lost.code, "%s", self.lost.message) : 0;
}
