/* What only the remote helper reads: URLs, and the answers of an upload-pack. */

#include <stdlib.h>

#include "objects/bridge/client/fetch/request.h"
#include "objects/bridge/client/fetch/responses.h"
#include "objects/bridge/wire/url.h"
#include "t/fuzz/fuzz.h"

/* A URL, then the one that it is relative to. No part may pass for an option. */
bool fuzz_url(const struct fuzz_input *input)
{
	struct span rest = input->bytes;
	char *text = string_from_span(take_part(&rest)), *base = string_from_span(rest);
	char *resolved = url_resolve(text, base), *shown = url_shown(resolved);
	struct url url = { 0 };
	bool valid = accepted(url_parse(&url, resolved, &fuzz_error));

	REQUIRE(strlen(shown) <= strlen(resolved));
	if (valid && url.scheme != URL_HTTP && url.scheme != URL_HTTPS) {
		REQUIRE(url.path[0] && url.path[0] != '-');
		REQUIRE(url.host ? url.host[0] != '-' : url.scheme == URL_FILE);
		REQUIRE(!url.port || !url.port[strspn(url.port, "0123456789")]);
	}
	url_release(&url);
	free(shown);
	free(resolved);
	free(base);
	free(text);
	return valid;
}

/* The variant asks for branches alone. */
bool fuzz_ls_refs(const struct fuzz_input *input)
{
	char heads[] = "refs/heads/", *items[] = { heads };
	const struct string_list prefixes = { .items = items, .count = input->variant };
	struct ref_list refs = { 0 };
	struct fuzz_peer peer;
	bool valid;

	fuzz_peer_open(&peer, input->bytes, false);
	valid = accepted_from_peer(
		ls_refs_read(&refs, &peer.wire, input->hash, &prefixes, &fuzz_error));
	for (size_t i = 0; i < refs.count; i++) {
		const struct ref *ref = &refs.refs[i];

		REQUIRE(wire_refname_is_valid(span_of_string(ref->name)));
		REQUIRE(!input->variant || string_starts_with(ref->name, heads));
		REQUIRE(ref->target ? wire_refname_is_valid(span_of_string(ref->target)) :
				      !oid_is_zero(&ref->id));
	}
	ref_list_release(&refs);
	fuzz_peer_release(&peer);
	return valid;
}

/*
 * Rounds of answers to the haves 111… and 222…, and what comes before the pack. Our boundary is
 * those two as well. The variant is protocol version 0.
 */
bool fuzz_acks(const struct fuzz_input *input)
{
	const unsigned version = input->variant ? 0 : 2;
	struct acks acks = { .hash = input->hash };
	struct fuzz_peer peer;
	int rc = 0;

	for (int byte = 0x11; byte <= 0x22; byte += 0x11) {
		uint8_t raw[HASH_MAX_DIGEST_SIZE];
		struct vcs_oid id = oid_from_raw(memset(raw, byte, sizeof(raw)), input->hash);

		REQUIRE(!oid_set_add(NULL, NULL, &acks.offered, &id, &fuzz_error));
	}
	fuzz_peer_open(&peer, input->bytes, false);
	while (!rc && !acks.ready)
		rc = acks_read(&acks, &peer.wire, version, &fuzz_error);
	if (!rc)
		rc = pack_preamble_read(&peer.wire, version, input->hash, &acks.offered,
					&fuzz_error);
	for (size_t i = 0; i < acks.common.list.count; i++)
		REQUIRE(oid_set_contains(&acks.offered, &acks.common.list.ids[i]));
	acks_release(&acks);
	fuzz_peer_release(&peer);
	return accepted_from_peer(rc);
}

/* What git asks of the helper. */
bool fuzz_git_request(const struct fuzz_input *input)
{
	struct git_request request = { 0 };
	struct fuzz_peer peer;
	bool valid;

	fuzz_peer_open(&peer, input->bytes, false);
	valid = accepted_from_peer(
		git_request_read(&request, &peer.wire, input->hash, &fuzz_error));
	for (size_t i = 0; valid && i < request.names.count; i++)
		REQUIRE(git_request_covers(&request, request.names.items[i]));
	git_request_release(&request);
	fuzz_peer_release(&peer);
	return valid;
}
