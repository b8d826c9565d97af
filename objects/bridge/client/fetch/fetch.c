#include "objects/bridge/client/fetch/fetch.h"

#include "objects/bridge/client/fetch/download.h"
#include "objects/bridge/client/fetch/listing.h"
#include "objects/bridge/wire/sideband.h"
#include "objects/pack/pack_writer.h"

struct fetcher {
	struct wire *git;
	struct upstream *upstream;
	bool is_clone;
	struct bridge bridge;
	struct git_request request;
};

int fetch_refuse_depth(struct vcs_error *err)
{
	return error_set(
		err, VCS_EUNSUPPORTED,
		"--depth, --deepen, --unshallow and --shallow-* do not work across hashes, where an id depends on the whole history; leave the option out");
}

/* "filter" is left out and not refused: git has saved it by now, and would ask every time. */
static void advertise(const struct fetcher *self)
{
	const struct advert *theirs = &self->upstream->connection.advert;
	static const char *const words[] = { AGENT, "ls-refs=unborn", "fetch=shallow",
					     "server-option" };
	bool has_options = capability_value(&theirs->capabilities, "server-option");
	struct advert ours = { 2, .hash = self->bridge.repo->hash };

	ours.capabilities =
		(struct string_list){ (char **)words, .count = ARRAY_SIZE(words) - !has_options };
	advert_put(self->git, &ours);
}

static void put_ref(const struct fetcher *self, const struct ref *ref)
{
	const struct vcs_hash *hash = self->bridge.repo->hash;
	const struct git_request *request = &self->request;
	bool unborn = oid_is_zero(&ref->id), symbolic = request->symrefs && ref->target;
	bool peeled = request->peel && !oid_is_zero(&ref->peeled);

	if (!unborn || (symbolic && request->unborn))
		wire_printf(self->git, "%s %s%s%s%s%s\n",
			    unborn ? "unborn" : oid_hex(&ref->id, hash).text, ref->name,
			    symbolic ? " symref-target:" : "", symbolic ? ref->target : "",
			    peeled ? " peeled:" : "",
			    peeled ? oid_hex(&ref->peeled, hash).text : "");
}

static int serve_ls_refs(struct fetcher *self, struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	int rc = listing_make(&refs, &self->bridge, self->upstream, &self->request, self->is_clone,
			      err);

	if (!rc)
		rc = bridge_publish(&self->bridge, err);
	for (size_t i = 0; !rc && i < refs.count; i++)
		put_ref(self, &refs.refs[i]);
	wire_put_flush(self->git);
	ref_list_release(&refs);
	return rc;
}

static const struct vcs_oid *first_absent(const struct fetcher *self)
{
	const struct oid_list *wants = &self->request.wants;

	for (size_t i = 0; i < wants->count; i++)
		if (odb_exists(self->bridge.view->odb, &wants->ids[i], NULL))
			return &wants->ids[i];
	return NULL;
}

/* A table outlives the objects that were pruned. */
static int download_recorded(struct fetcher *self, struct vcs_error *err)
{
	const struct oid_list *wants = &self->request.wants;
	struct ref_list tips = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < wants->count; i++) {
		struct oid_hex name = oid_hex(&wants->ids[i], self->bridge.repo->hash);
		struct ref tip = { .name = name.text };

		if (bridge_other_id(&tip.id, &self->bridge, &wants->ids[i]))
			rc = ref_list_add(&tips, &tip, err);
	}
	if (!rc)
		rc = download_tips(&self->bridge, self->upstream, &tips, self->is_clone, err);
	ref_list_release(&tips);
	return rc;
}

/* The remote cannot look up an own id, but its branches and tags may lead there. */
static int download_absent(struct fetcher *self, struct vcs_error *err)
{
	static const char *const usual[] = { "HEAD", "refs/heads/", "refs/tags/" };
	const struct git_request request = { .prefixes = { (char **)usual,
							   .count = ARRAY_SIZE(usual) } };
	struct bridge *bridge = &self->bridge;
	struct ref_list refs = { 0 };
	const struct vcs_oid *absent;
	int rc = download_recorded(self, err);

	if (!rc && first_absent(self))
		rc = listing_make(&refs, bridge, self->upstream, &request, self->is_clone, err);
	ref_list_release(&refs);
	if (!rc && (absent = first_absent(self)))
		return error_set(
			err, VCS_ENOTFOUND,
			"%s is on no branch or tag of the remote, which knows only %s ids; fetch it by that id, or by a ref",
			oid_hex(absent, bridge->repo->hash).text, bridge->other->name);
	return rc ? rc : bridge_publish(bridge, err);
}

static int send_empty_pack(const struct fetcher *self, struct vcs_error *err)
{
	struct band_writer band = { self->git, BAND_DATA, false };
	struct pack_writer writer = { 0 };
	int rc = pack_writer_open_stream(&writer, band_write, &band, self->bridge.repo->hash, 0,
					 err);

	if (!rc)
		rc = pack_writer_finish(NULL, &writer, &(struct oid_view){ 0 }, 1, err);
	pack_writer_release(&writer);
	wire_put_flush(self->git);
	return rc;
}

static int serve_fetch(struct fetcher *self, struct vcs_error *err)
{
	int rc = self->request.deepens ? fetch_refuse_depth(err) : 0;

	if (!rc && first_absent(self))
		rc = download_absent(self, err);
	if (rc)
		return rc;
	if (!self->request.done) {
		wire_printf(self->git, "acknowledgments\n");
		wire_printf(self->git, "ready\n");
		wire_put_marker(self->git, PACKET_DELIMITER);
	}
	wire_printf(self->git, "packfile\n");
	return send_empty_pack(self, err);
}

int helper_serve_fetch(struct wire *git, struct vcs_repo *repo, struct upstream *upstream,
		       bool is_clone, struct vcs_error *err)
{
	struct fetcher self = { git, upstream, .is_clone = is_clone };
	int rc = bridge_open(&self.bridge, repo, upstream->hash, &upstream->remote->output, err);

	if (!rc)
		advertise(&self);
	upstream->server_options = &self.request.server_options;
	while (!rc && !(rc = git_request_read(&self.request, git, repo->hash, err)) &&
	       self.request.kind != GIT_REQUEST_NONE) {
		rc = self.request.kind == GIT_REQUEST_LS_REFS ? serve_ls_refs(&self, err) :
								serve_fetch(&self, err);
		git_request_release(&self.request);
	}
	upstream->server_options = NULL;
	git_request_release(&self.request);
	bridge_release(&self.bridge);
	return rc;
}
