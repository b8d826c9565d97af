/* What only the server reads: how a client names a service, and its requests to upload-pack. */

#include <stdlib.h>

#include "objects/bridge/server/http/body.h"
#include "objects/bridge/server/serve.h"
#include "objects/bridge/server/served.h"
#include "objects/repo/refs/update.h"
#include "objects/store/odb_write.h"
#include "t/fuzz/fuzz.h"

#define WHO "A <a@example.com> 1 +0000\n"

/* SSH_ORIGINAL_COMMAND, then GIT_PROTOCOL. */
bool fuzz_ssh_command(const struct fuzz_input *input)
{
	struct span rest = input->bytes;
	char *command = string_from_span(take_part(&rest)), *protocol = string_from_span(rest);
	enum service service;
	char *path = NULL;
	bool valid = accepted(ssh_command_parse(&service, &path, command, &fuzz_error));

	REQUIRE(!valid ||
		(strstr(command, service_name(service)) && strlen(path) < strlen(command)));
	REQUIRE(protocol_version_parse(protocol) <= 2);
	free(path);
	free(protocol);
	free(command);
	return valid;
}

/* Stores and empties @body. */
static struct vcs_oid store(struct vcs_repo *repo, enum vcs_object_type type, struct buffer *body)
{
	struct vcs_oid id = object_id(repo->hash, type, buffer_span(body));
	struct odb_writer writer = { .odb = repo->odb };

	REQUIRE(!odb_write(&writer, &id, type, buffer_span(body), &fuzz_error));
	odb_writer_release(&writer);
	buffer_release(body);
	return id;
}

static struct vcs_oid store_commit(struct vcs_repo *repo, const char *text,
				   const struct vcs_oid *parent)
{
	struct buffer body = { 0 };
	struct vcs_oid id;

	buffer_printf(&body, "%s", text);
	id = store(repo, VCS_OBJECT_BLOB, &body);
	buffer_printf(&body, "100644 file%c", 0);
	buffer_append(&body, id.bytes, repo->hash->digest_size);
	id = store(repo, VCS_OBJECT_TREE, &body);
	buffer_printf(&body, "tree %s\n", oid_hex(&id, repo->hash).text);
	if (parent)
		buffer_printf(&body, "parent %s\n", oid_hex(parent, repo->hash).text);
	buffer_printf(&body, "author " WHO "committer " WHO "\n%s", text);
	return store(repo, VCS_OBJECT_COMMIT, &body);
}

/* The inputs name these objects by their ids. */
static void fill(struct vcs_repo *repo)
{
	const struct vcs_oid first = store_commit(repo, "one\n", NULL);
	const struct vcs_oid second = store_commit(repo, "two\n", &first);
	const struct ref_update updates[] = {
		{ "refs/heads/main", .new_id = second },
		{ "refs/tags/first", .new_id = first },
		{ "refs/hidden/third", .new_id = store_commit(repo, "hidden\n", &second) },
	};
	const struct ref_transaction all = { updates, ARRAY_SIZE(updates), .who = WHO };

	REQUIRE(!refs_update(repo, &all, &fuzz_error));
}

/* A whole conversation. The variant is protocol version 0, and a verbatim input is stateless. */
bool fuzz_upload_pack(const struct fuzz_input *input)
{
	struct fuzz_peer peer;
	const struct serving serving = {
		.repo = scratch_repo("served", input->other_hash, fill),
		.hash = input->hash,
		.client = &peer.wire,
		.version = input->variant ? 0 : 2,
		.stateless = input->verbatim,
	};
	bool valid;

	fuzz_peer_open(&peer, input->bytes, false);
	valid = accepted_from_peer(serve_upload_pack(&serving, &fuzz_error));
	fuzz_peer_release(&peer);
	repo_free(serving.repo);
	return valid;
}

/* The six members of struct cgi_variables, then a body of packets. */
bool fuzz_http(const struct fuzz_input *input)
{
	const struct config config = { 0 };
	struct http_body body = { 0 };
	struct packet packet = { 0 };
	struct span rest = input->bytes;
	struct http_request request;
	struct cgi_variables cgi;
	struct fuzz_peer peer;
	char *parts[6];
	bool valid;
	int rc;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		parts[i] = string_from_span(take_part(&rest));
	cgi = (struct cgi_variables){ parts[0], parts[1], parts[2], parts[3], parts[4], parts[5] };
	fuzz_peer_open(&peer, rest, input->variant);
	valid = http_request_parse(&request, &cgi, &fuzz_error) == HTTP_OK;
	if (valid) {
		REQUIRE(string_starts_with(cgi.path, request.repository.text));
		/* No spelling of a request gets a push past the need for a user. */
		REQUIRE((http_request_permit(&request, &config, "", &fuzz_error) == HTTP_OK) ==
			(request.service == SERVICE_UPLOAD_PACK));
	}
	if (valid && !request.wants_advert) {
		rc = http_body_attach(&body, &peer.wire, &request, &fuzz_error);
		if (!rc && request.service == SERVICE_UPLOAD_PACK)
			rc = http_body_hold(&body, &config, &fuzz_error);
		while (!rc && packet.kind != PACKET_HANGUP)
			rc = wire_read(&packet, &peer.wire, &fuzz_error);
		valid = accepted_from_peer(rc);
	}
	http_body_release(&body);
	fuzz_peer_release(&peer);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		free(parts[i]);
	return valid;
}
