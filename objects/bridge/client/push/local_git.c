#include "objects/bridge/client/push/local_git.h"

#include "objects/bridge/wire/sideband.h"
#include "objects/pack/pack.h"

#define READ_SIZE (64 * KIB)

/* Without "push-cert", git itself refuses --signed: a certificate would sign the wrong ids. */
static const char *const passed_capabilities[] = {
	"report-status", "report-status-v2", "delete-refs",  "side-band-64k",
	"quiet",	 "atomic",	     "push-options",
};

/* git's pack is thrown away. It stays empty, and costs nothing, if the remote seems to have all. */
static int claim_branches(struct oid_list *haves, const struct vcs_repo *repo,
			  struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	struct vcs_oid head;
	int rc = refs_resolve(&head, repo, "HEAD", NULL) ? 0 : oid_list_add(haves, &head, err);
	size_t count = refs_list(&refs, repo, NULL) ? 0 : refs.count;

	for (const struct ref *ref = refs.refs; !rc && count--; ref++)
		if (!ref->target && (string_starts_with(ref->name, "refs/heads/") ||
				     string_starts_with(ref->name, "refs/remotes/")))
			rc = oid_list_add(haves, &ref->id, err);
	ref_list_release(&refs);
	return rc;
}

static int advertise(struct wire *git, const struct vcs_repo *repo, const struct ref_list *refs,
		     const struct string_list *offered, struct vcs_error *err)
{
	struct advert advert = { .hash = repo->hash, .refs = *refs };
	/* For git's own pack, which is cheapest as it is stored. */
	int rc = string_list_add(&advert.capabilities, "ofs-delta", err);

	for (size_t i = 0; !rc && i < ARRAY_SIZE(passed_capabilities); i++)
		if (capability_value(offered, passed_capabilities[i]))
			rc = string_list_add(&advert.capabilities, passed_capabilities[i], err);
	if (!rc)
		rc = claim_branches(&advert.haves, repo, err);
	if (!rc)
		advert_put(git, &advert);
	advert.refs = (struct ref_list){ 0 };
	advert_release(&advert);
	return rc ? rc : wire_send(git, err);
}

static bool is_checksum(const uint8_t *bytes, const struct hash_state *so_far)
{
	struct hash_state copy = *so_far;
	uint8_t digest[HASH_MAX_DIGEST_SIZE];

	hash_final(digest, &copy);
	return !memcmp(bytes, digest, so_far->digest_size);
}

/*
 * git sends nothing after its pack, so the pack has ended when what was read ends with the checksum
 * of the rest. Finding that takes no inflating and no file. The end of the input would not do: a
 * daemon that a pre-push hook starts inherits git's pipe, and keeps it open.
 */
int local_git_pass_pack(struct wire *git, const struct vcs_hash *hash, chunk_sink *sink,
			void *context, struct vcs_error *err)
{
	uint8_t bytes[HASH_MAX_DIGEST_SIZE + READ_SIZE];
	size_t held = 0; /* the last bytes read, which may be the checksum */
	uint64_t hashed = 0;
	struct hash_state state;

	hash_init(&state, hash);
	while (hashed < PACK_HEADER_SIZE || !is_checksum(bytes, &state)) {
		size_t got = 0, settled;
		int rc = wire_read_raw(&got, git, bytes + held, READ_SIZE, err);

		if (!rc && !got)
			rc = error_set(err, VCS_EIO, "%s did not finish its pack", git->peer);
		if (!rc && sink)
			rc = sink(context, span_of(bytes + held, got), err);
		if (rc)
			return rc;
		settled = held + got - MIN_OF(held + got, hash->digest_size);
		held += got - settled;
		hashed += settled;
		hash_update(&state, bytes, settled);
		memmove(bytes, bytes + settled, held);
	}
	return 0;
}

int local_git_ask(struct push_request *out, struct wire *git, const struct vcs_repo *repo,
		  const struct ref_list *refs, const struct string_list *offered,
		  struct vcs_error *err)
{
	int rc = advertise(git, repo, refs, offered, err);

	if (rc)
		return rc;
	rc = push_request_read(out, git, repo->hash, err);
	/* A git that gives up, as on an option that the remote lacks, has said why. */
	if (rc == VCS_EIO && !out->commands.count)
		return 0;
	if (rc || !push_commands_need_pack(&out->commands))
		return rc;
	return local_git_pass_pack(git, repo->hash, NULL, NULL, err);
}

int local_git_report(struct wire *git, const struct push_request *request,
		     const struct push_report *report, const struct vcs_hash *hash,
		     struct vcs_error *err)
{
	struct band_writer band = { git, BAND_DATA, false };
	struct wire inner = { git->peer, .write = band_write, .write_context = &band };
	bool has_band = request_asks(request, "side-band-64k");
	int rc;

	if (request_asks_report(request))
		push_report_put(has_band ? &inner : git, report,
				request_asks(request, "report-status-v2"), hash);
	rc = wire_send(&inner, err);
	if (has_band)
		wire_put_flush(git);
	wire_release(&inner);
	return rc ? rc : wire_send(git, err);
}

void local_git_refuse(struct wire *git, const struct push_request *request, const char *reason)
{
	struct push_report report = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < request->commands.count; i++) {
		const struct push_command result = { request->commands.items[i].name,
						     .refusal = (char *)reason };

		rc = push_commands_add(&report.results, &result, NULL);
	}
	/* A refusal has no ids, so any hash will do. */
	if (!rc && request_asks_report(request))
		local_git_report(git, request, &report, hash_sha1(), NULL);
	push_report_release(&report);
}
