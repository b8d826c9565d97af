/* Protocol versions 0 and 1. See gitprotocol-pack(5). */

#include "objects/bridge/server/upload/fetch.h"
#include "objects/repo/shallow.h"

static int list_capabilities(struct string_list *out, const struct upload *upload,
			     struct vcs_error *err)
{
	const struct upload_settings *settings = &upload->settings;
	const struct {
		bool applies;
		const char *words;
	} groups[] = {
		{ true,
		  "multi_ack multi_ack_detailed thin-pack side-band side-band-64k ofs-delta" },
		{ true, "shallow deepen-since deepen-not deepen-relative no-progress include-tag" },
		{ settings->allow_tip, "allow-tip-sha1-in-want" },
		{ settings->allow_reachable, "allow-reachable-sha1-in-want" },
		{ upload->serving->advertise_only, "no-done" },
		{ settings->allow_filter, "filter" },
		{ true, AGENT },
	};
	int rc = 0;

	for (size_t i = 0; !rc && i < ARRAY_SIZE(groups); i++)
		if (groups[i].applies)
			rc = capabilities_add(out, span_of_string(groups[i].words), err);
	return rc;
}

static int list_shallow(struct oid_list *out, struct upload *upload, struct vcs_error *err)
{
	struct oid_set own = { 0 };
	struct vcs_oid id;
	int rc = shallow_read(&own, upload->serving->repo, err);

	/* One without an id is behind no ref that is shown. */
	for (size_t i = 0; !rc && i < own.list.count; i++)
		if (bridge_other_id(&id, &upload->bridge, &own.list.ids[i]))
			rc = oid_list_add(out, &id, err);
	oid_set_release(&own);
	return rc;
}

static int advertise(struct served_fetch *fetch, struct vcs_error *err)
{
	struct upload *upload = fetch->upload;
	struct advert advert = { upload->serving->version, .hash = upload->serving->hash };
	int rc = served_fetch_list_refs(fetch, err);

	for (size_t i = 0; !rc && i < fetch->refs.count; i++)
		if (!oid_is_zero(&fetch->refs.items[i].ref.id))
			rc = ref_list_add(&advert.refs, &fetch->refs.items[i].ref, err);
	if (!rc)
		rc = list_capabilities(&advert.capabilities, upload, err);
	if (!rc)
		rc = list_shallow(&advert.shallow, upload, err);
	if (!rc)
		advert_put(upload->client, &advert);
	advert_release(&advert);
	return rc;
}

struct negotiation {
	struct served_fetch *fetch;
	struct wire *client;
	struct oid_hex last_common; /* "" while there is none */
	bool is_over;
	bool sends_pack;
};

static int answer_have(struct negotiation *self, const struct vcs_oid *id, struct vcs_error *err)
{
	const struct upload_request *request = self->fetch->request;
	bool is_first = !self->last_common.text[0], is_common;
	int rc = served_fetch_have(&is_common, self->fetch, id, err);

	if (rc || !is_common)
		return rc;
	self->last_common = oid_hex(id, self->fetch->upload->serving->hash);
	if (request->multi_ack)
		wire_printf(self->client, "ACK %s %s\n", self->last_common.text,
			    request->multi_ack_detailed ? "common" : "continue");
	else if (is_first)
		wire_printf(self->client, "ACK %s\n", self->last_common.text);
	return 0;
}

static void answer_done(struct negotiation *self)
{
	if (!self->last_common.text[0])
		wire_printf(self->client, "NAK\n");
	else if (self->fetch->request->multi_ack)
		wire_printf(self->client, "ACK %s\n", self->last_common.text);
	self->is_over = self->sends_pack = true;
}

static int answer_flush(struct negotiation *self, struct vcs_error *err)
{
	struct served_fetch *fetch = self->fetch;
	int rc = fetch->request->multi_ack_detailed ? served_fetch_check_ready(fetch, err) : 0;

	if (rc)
		return rc;
	if (fetch->is_ready)
		wire_printf(self->client, "ACK %s ready\n", self->last_common.text);
	if (fetch->request->multi_ack || !self->last_common.text[0])
		wire_printf(self->client, "NAK\n");
	self->is_over = fetch->upload->serving->stateless;
	if (fetch->is_ready && fetch->request->no_done)
		answer_done(self);
	return 0;
}

static int answer_line(struct negotiation *self, struct vcs_error *err)
{
	const struct serving *serving = self->fetch->upload->serving;
	struct have_line line;
	int rc = have_line_read(&line, self->client, serving->hash, err);

	if (rc)
		return rc;
	switch (line.kind) {
	case HAVE_ID:
		return answer_have(self, &line.id, err);
	case HAVE_FLUSH:
		return answer_flush(self, err);
	case HAVE_DONE:
		answer_done(self);
		return 0;
	default:
		/* A stateless client asks for the shallow lines alone, before it negotiates. */
		self->is_over = true;
		return serving->stateless ?
			       0 :
			       wire_unexpected(self->client,
					       (struct packet){ .kind = PACKET_HANGUP }, "'done'",
					       err);
	}
}

static int answer(struct served_fetch *fetch, struct vcs_error *err)
{
	struct negotiation negotiation = { fetch, .client = fetch->upload->client };
	bool deepens = upload_request_deepens(fetch->request);
	int rc = served_fetch_begin(fetch, err);

	if (!rc)
		rc = served_fetch_deepen(fetch, deepens, err);
	if (!rc && deepens)
		wire_put_flush(negotiation.client);
	while (!rc && !negotiation.is_over)
		rc = answer_line(&negotiation, err);
	return rc || !negotiation.sends_pack ? rc : served_fetch_send_pack(fetch, NULL, err);
}

int upload_serve_v0(struct upload *upload, struct vcs_error *err)
{
	const struct serving *serving = upload->serving;
	struct upload_request request = { 0 };
	struct served_fetch fetch = { upload, .request = &request };
	int rc = serving->advertise_only || !serving->stateless ? advertise(&fetch, err) : 0;

	if (!rc && !serving->advertise_only)
		rc = upload_request_read_v0(&request, upload->client, serving->hash, err);
	if (!rc && request.command == UPLOAD_FETCH)
		rc = answer(&fetch, err);
	served_fetch_release(&fetch);
	upload_request_release(&request);
	return rc;
}
