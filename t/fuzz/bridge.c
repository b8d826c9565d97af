/* What a peer sends to a repository, which is under the other hash than the input's. */

#include <stdlib.h>

#include "objects/bridge/export/filter.h"
#include "objects/bridge/import/import.h"
#include "objects/bridge/source/bundle_header.h"
#include "t/fuzz/fuzz.h"

/* What was imported keeps its id, and can be sent back. */
static void export_again(struct bridge *bridge, const struct vcs_oid *tip)
{
	struct vcs_oid own, back;
	const struct oid_list wants = { .ids = &own, .count = 1 };
	struct buffer pack = { 0 };

	REQUIRE(bridge_own_id(&own, bridge, tip));
	REQUIRE(bridge_other_id(&back, bridge, &own) && oid_equal(&back, tip));
	REQUIRE(!bridge_export(bridge, &(struct export_request){ .wants = &wants }, collect, &pack,
			       &fuzz_error));
	buffer_release(&pack);
}

/* The id of a tip, if there is one, then a pack on a stream. The variant is a push. */
bool fuzz_import(const struct fuzz_input *input)
{
	char name[] = "refs/tags/tip";
	struct vcs_repo *repo = scratch_repo("empty", input->other_hash, NULL);
	struct span bytes = input->bytes;
	struct ref tip = { .name = name };
	const struct ref_list tips = { &tip, .count = oid_parse(&tip.id, take_part(&bytes),
								input->hash) };
	struct buffer pack = { 0 }, rest = { 0 };
	struct bridge bridge = { 0 };
	struct fuzz_peer peer;
	const struct pack_stream stream = { wire_read_raw, &peer.wire, "the pack",
					    input->variant ? &rest : NULL };
	const struct import_request request = { &stream, &tips, .is_push = input->variant };
	bool valid;

	buffer_append_span(&pack, bytes);
	if (pack.size && !input->verbatim) {
		repair_stored_streams(&pack);
		repair_trailer(&pack, input->hash);
	}
	fuzz_peer_open(&peer, buffer_span(&pack), false);
	REQUIRE(!bridge_open(&bridge, repo, input->hash, &(struct bridge_output){ 0 },
			     &fuzz_error));
	bridge.options.threads = 1;
	valid = accepted(bridge_import(&bridge, &request, &fuzz_error));
	if (valid && tips.count)
		export_again(&bridge, &tip.id);
	bridge_release(&bridge);
	fuzz_peer_release(&peer);
	buffer_release(&pack);
	buffer_release(&rest);
	repo_free(repo);
	return valid;
}

/* The argument of --filter. */
bool fuzz_filter(const struct fuzz_input *input)
{
	struct object_filter *filter = NULL;
	bool valid = accepted(object_filter_parse(&filter, input->bytes, &fuzz_error));

	REQUIRE(!valid || filter);
	object_filter_free(filter);
	return valid;
}

bool fuzz_bundle(const struct fuzz_input *input)
{
	struct bundle_header header = { 0 };
	struct span rest = input->bytes;
	bool valid = accepted(bundle_header_take(&header, &rest, &fuzz_error));

	for (size_t i = 1; valid && i < header.refs.count; i++)
		REQUIRE(strcmp(header.refs.refs[i - 1].name, header.refs.refs[i].name) < 0);
	touch(rest);
	bundle_header_release(&header);
	return valid;
}
