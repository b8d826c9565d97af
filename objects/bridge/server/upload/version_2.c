/* See gitprotocol-v2(5). */

#include "objects/bridge/server/upload/fetch.h"

static int advertise(const struct upload *upload, struct vcs_error *err)
{
	const struct upload_settings *settings = &upload->settings;
	struct advert advert = { 2, .hash = upload->serving->hash };
	struct string_list *list = &advert.capabilities;
	int rc = capabilities_add(list, span_of_string(AGENT " server-option"), err);

	if (!rc)
		rc = string_list_add(
			list, settings->advertise_unborn ? "ls-refs=unborn" : "ls-refs", err);
	if (!rc)
		rc = string_list_adopt(
			list,
			string_format("fetch=shallow wait-for-done%s%s",
				      settings->allow_filter ? " filter" : "",
				      settings->allow_ref_in_want ? " ref-in-want" : ""),
			err);
	if (!rc)
		advert_put(upload->client, &advert);
	advert_release(&advert);
	return rc;
}

static void put_ref(const struct upload *upload, const struct upload_request *request,
		    const struct ref *ref)
{
	const struct vcs_hash *hash = upload->serving->hash;
	const struct oid_hex id = oid_hex(&ref->id, hash), peeled = oid_hex(&ref->peeled, hash);
	bool has_target = request->symrefs && ref->target;
	bool has_peeled = request->peel && !oid_is_zero(&ref->peeled);
	bool is_unborn = oid_is_zero(&ref->id);

	if (is_unborn && !(has_target && request->unborn && upload->settings.allow_unborn))
		return;
	wire_printf(upload->client, "%s %s%s%s%s%s\n", is_unborn ? "unborn" : id.text, ref->name,
		    has_target ? " symref-target:" : "", has_target ? ref->target : "",
		    has_peeled ? " peeled:" : "", has_peeled ? peeled.text : "");
}

static int answer_ls_refs(struct upload *upload, const struct upload_request *request,
			  struct vcs_error *err)
{
	struct shown_refs refs = { 0 };
	int rc = upload_show_refs(&refs, upload, &request->prefixes, err);

	for (size_t i = 0; !rc && i < refs.count; i++)
		put_ref(upload, request, &refs.items[i].ref);
	if (!rc)
		wire_put_flush(upload->client);
	shown_refs_release(&refs);
	return rc;
}

/* Unless the client is done, this is the section "acknowledgments". */
static int take_haves(struct served_fetch *fetch, struct vcs_error *err)
{
	const struct upload_request *request = fetch->request;
	struct wire *client = fetch->upload->client;
	int rc = 0;

	if (!request->done)
		wire_printf(client, "acknowledgments\n");
	for (size_t i = 0; !rc && i < request->haves.count; i++) {
		const struct vcs_oid *id = &request->haves.ids[i];
		bool is_common;

		rc = served_fetch_have(&is_common, fetch, id, err);
		if (!rc && is_common && !request->done)
			wire_printf(client, "ACK %s\n",
				    oid_hex(id, fetch->upload->serving->hash).text);
	}
	if (!rc && !request->done && !request->wait_for_done)
		rc = served_fetch_check_ready(fetch, err);
	if (rc || request->done)
		return rc;
	if (!fetch->common.list.count)
		wire_printf(client, "NAK\n");
	if (fetch->is_ready)
		wire_printf(client, "ready\n");
	wire_put_marker(client, fetch->is_ready ? PACKET_DELIMITER : PACKET_FLUSH);
	return 0;
}

static void put_wanted_refs(const struct served_fetch *fetch)
{
	const struct string_list *names = &fetch->request->wanted_refs;
	struct wire *client = fetch->upload->client;

	wire_printf(client, "wanted-refs\n");
	for (size_t i = 0; i < names->count; i++) {
		const struct ref *ref = &shown_refs_find(&fetch->refs, names->items[i])->ref;

		wire_printf(client, "%s %s\n", oid_hex(&ref->id, fetch->upload->serving->hash).text,
			    ref->name);
	}
	wire_put_marker(client, PACKET_DELIMITER);
}

static int send_sections(struct served_fetch *fetch, struct vcs_error *err)
{
	const struct upload_request *request = fetch->request;
	struct wire *client = fetch->upload->client;

	if (upload_request_deepens(request) || request->shallow.list.count ||
	    fetch->ancestry.cut.list.count) {
		int rc;

		wire_printf(client, "shallow-info\n");
		rc = served_fetch_deepen(fetch, true, err);
		if (rc)
			return rc;
		wire_put_marker(client, PACKET_DELIMITER);
	}
	if (request->wanted_refs.count)
		put_wanted_refs(fetch);
	return served_fetch_send_pack(fetch, "packfile", err);
}

static int answer_fetch(struct upload *upload, const struct upload_request *request,
			struct vcs_error *err)
{
	struct served_fetch fetch = { upload, .request = request };
	bool has_wants = request->wants.list.count || request->wanted_refs.count;
	bool negotiates = request->haves.count || (request->wait_for_done && !request->done);
	int rc;

	if (!has_wants && !request->wait_for_done)
		return 0;
	rc = served_fetch_begin(&fetch, err);
	/* With no wants to derive ids from, as for push.negotiate, a have may be behind any ref. */
	if (!rc && !has_wants)
		rc = bridge_derive_refs(&upload->bridge, err);
	if (!rc && negotiates)
		rc = take_haves(&fetch, err);
	if (!rc && (!negotiates || request->done || fetch.is_ready))
		rc = send_sections(&fetch, err);
	served_fetch_release(&fetch);
	return rc;
}

int upload_serve_v2(struct upload *upload, struct vcs_error *err)
{
	const struct serving *serving = upload->serving;
	bool goes_on = !serving->advertise_only;
	int rc = serving->advertise_only || !serving->stateless ? advertise(upload, err) : 0;

	while (!rc && goes_on) {
		struct upload_request request = { 0 };

		rc = upload_request_read_v2(&request, upload->client, serving->hash, err);
		if (!rc && request.command == UPLOAD_LS_REFS)
			rc = answer_ls_refs(upload, &request, err);
		if (!rc && request.command == UPLOAD_FETCH)
			rc = answer_fetch(upload, &request, err);
		goes_on = request.command != UPLOAD_END && !serving->stateless;
		upload_request_release(&request);
	}
	return rc;
}
