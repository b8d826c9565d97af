#include "objects/bridge/source/bundle.h"

#include "objects/bridge/client/fetch/mirror.h"
#include "objects/bridge/source/bundle_header.h"
#include "objects/bridge/wire/advert.h"
#include "objects/repo/create.h"
#include "objects/repo/incoming/incoming.h"

#define BRANCH_PREFIX "refs/heads/"

bool path_is_bundle(const char *path)
{
	struct span file = { 0 }, in;
	uint64_t version;
	bool found;

	if (file_map(&file, path, NULL))
		return false;
	in = file;
	found = cursor_skip_prefix(&in, "# v") && cursor_take_decimal(&version, &in) &&
		span_starts_with(in, " git bundle");
	file_unmap(&file);
	return found;
}

static int check_whole(const struct bundle_header *header, struct vcs_error *err)
{
	if (header->is_filtered)
		return error_set(
			err, VCS_EUNSUPPORTED,
			"it leaves objects out, and ids depend on them all; make one without --filter");
	if (!oid_is_zero(&header->prerequisite))
		return error_set(
			err, VCS_EUNSUPPORTED,
			"it lacks the history up to %s; `git fetch` it into a repository that has that, and convert the repository",
			oid_hex(&header->prerequisite, header->hash).text);
	return 0;
}

static int read_span(size_t *got, void *context, void *data, size_t size,
		     UNUSED struct vcs_error *err)
{
	struct span *in = context;

	*got = MIN_OF(size, in->size);
	memcpy(data, in->data, *got);
	cursor_skip(in, *got);
	return 0;
}

static int store_pack(struct vcs_repo *repo, struct span pack,
		      const struct convert_options *options, struct vcs_error *err)
{
	const struct pack_stream stream = { read_span, &pack, .name = "its pack" };
	const struct incoming_options incoming = { repo, repo->hash, options->threads,
						   options->progress, .input = &stream };
	struct incoming_result result;

	return index_pack_input(&result, (struct pack_paths){ 0 }, &incoming, err);
}

/*
 * A bundle gives HEAD's commit at most, and not its branch. Of the branches that fit, @usual goes
 * first and "master" next, as in git. Returns NULL if none fits.
 */
static const char *guess_branch(const struct ref_list *refs, const char *usual)
{
	const struct ref *head = ref_list_find(refs, "HEAD");
	const char *best = NULL;

	for (size_t i = 0; i < refs->count; i++) {
		const struct ref *ref = &refs->refs[i];

		if (!string_starts_with(ref->name, BRANCH_PREFIX) ||
		    !wire_refname_is_valid(span_of_string(ref->name)) ||
		    (head && !oid_equal(&ref->id, &head->id)))
			continue;
		if (!strcmp(ref->name, usual))
			return ref->name;
		if (!best || !strcmp(ref->name, BRANCH_PREFIX "master"))
			best = ref->name;
	}
	return best;
}

static int add_head(struct ref_list *refs, const struct ref_list *listed,
		    const struct vcs_repo *repo, struct vcs_error *err)
{
	const struct ref *detached = ref_list_find(listed, "HEAD");
	struct ref usual = { 0 };
	int rc = refs_read(&usual, repo, "HEAD", err);
	const char *branch = rc ? NULL : guess_branch(listed, usual.target ? usual.target : "");

	if (branch)
		rc = ref_list_add(refs, &(struct ref){ usual.name, .target = (char *)branch }, err);
	else if (!rc && detached)
		rc = ref_list_add(refs, detached, err);
	ref_release(&usual);
	return rc;
}

static int write_refs(struct convert_report *report, struct vcs_repo *repo,
		      const struct ref_list *listed, struct vcs_error *err)
{
	struct ref_list refs = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < listed->count; i++) {
		struct span name = span_of_string(listed->refs[i].name);

		if (!wire_refname_is_valid(name))
			rc = report_warn(report, err,
					 "the bundle's '%s' is no ref that a conversion can take",
					 peer_text(name).text);
		else if (!span_is(name, "HEAD"))
			rc = ref_list_add(&refs, &listed->refs[i], err);
	}
	if (!rc)
		rc = add_head(&refs, listed, repo, err);
	if (!rc)
		rc = mirror_write_refs(repo, &refs, err);
	ref_list_release(&refs);
	return rc;
}

int bundle_unpack(struct convert_report *report, const char *dir, const char *path,
		  const struct convert_options *options, struct vcs_error *err)
{
	struct bundle_header header = { 0 };
	struct vcs_repo *repo = NULL;
	struct span file = { 0 };
	int rc = file_map(&file, path, err);
	struct span rest = file;

	if (!rc)
		rc = bundle_header_take(&header, &rest, err);
	if (!rc)
		rc = check_whole(&header, err);
	if (!rc)
		rc = repo_create(dir, &(struct repo_layout){ header.hash, .bare = true }, err);
	if (!rc)
		rc = repo_open(&repo, dir, err);
	if (!rc)
		rc = store_pack(repo, rest, options, err);
	if (!rc)
		rc = write_refs(report, repo, &header.refs, err);
	repo_free(repo);
	bundle_header_release(&header);
	file_unmap(&file);
	return rc ? error_wrap(err, rc, "cannot read the bundle %s", path) : 0;
}
