#include "objects/bridge/client/fetch/mirror.h"

#include <stdlib.h>

#include "objects/bridge/client/fetch/upstream.h"
#include "objects/convert/copy.h"
#include "objects/convert/ref_choice.h"
#include "objects/repo/create.h"
#include "objects/repo/incoming/incoming.h"
#include "objects/revision/revision.h"

static int store_pack(void *context, const struct pack_stream *pack, struct vcs_error *err)
{
	struct incoming_options *options = context;
	struct incoming_result result = { 0 };

	options->input = pack;
	return index_pack_input(&result, (struct pack_paths){ 0 }, options, err);
}

static int download_refs(struct vcs_repo *repo, struct upstream *upstream,
			 const struct ref_list *refs, struct vcs_error *err)
{
	const struct remote *remote = upstream->remote;
	struct incoming_options options = { repo, repo->hash, .progress = remote->output.progress };
	struct oid_set wants = { 0 };
	const struct download download = { &wants.list, .take_pack = store_pack,
					   .context = &options };
	int rc = config_get_bool(&options.strict, remote->config, "transfer.fsckobjects", err);

	if (!rc)
		rc = config_get_bool(&options.strict, remote->config, "fetch.fsckobjects", err);
	for (size_t i = 0; !rc && i < refs->count; i++)
		if (!oid_is_zero(&refs->refs[i].id))
			rc = oid_set_add(NULL, NULL, &wants, &refs->refs[i].id, err);
	if (!rc && wants.list.count)
		rc = upstream_download(upstream, &download, err);
	oid_set_release(&wants);
	return rc;
}

/* What a tag names is read from the tag, and not taken on trust. Only HEAD stays symbolic. */
static int settle_ref(struct ref *ref, const struct ref_list *refs, struct revision_parser *parser,
		      struct vcs_error *err)
{
	struct vcs_oid peeled = ref->id;
	int rc;

	ref->peeled = (struct vcs_oid){ { 0 } };
	if (ref->target && !strcmp(ref->name, "HEAD") && strcmp(ref->target, "HEAD") != 0 &&
	    (oid_is_zero(&ref->id) || ref_list_find(refs, ref->target))) {
		ref->id = ref->peeled;
		return 0;
	}
	free(ref->target);
	ref->target = NULL;
	rc = revision_peel(&peeled, parser, VCS_OBJECT_NONE, err);
	if (!oid_equal(&peeled, &ref->id))
		ref->peeled = peeled;
	return rc ? error_wrap(err, rc, "%s is incomplete", ref->name) : 0;
}

int mirror_write_refs(struct vcs_repo *repo, struct ref_list *refs, struct vcs_error *err)
{
	struct revision_parser parser = { .repo = repo };
	int rc = 0;

	ref_list_sort(refs);
	for (size_t i = 0; !rc && i < refs->count; i++) {
		if (i && !strcmp(refs->refs[i - 1].name, refs->refs[i].name))
			rc = error_set(err, VCS_ECORRUPT, "the remote lists %s twice",
				       refs->refs[i].name);
		else
			rc = settle_ref(&refs->refs[i], refs, &parser, err);
	}
	revision_parser_release(&parser);
	return rc ? rc : refs_write_initial(repo, refs, err);
}

/* HEAD goes on naming a branch that is left out, as in the remote. */
static void drop_unchosen(struct ref_list *list, const struct convert_options *choice)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		struct ref *ref = &list->refs[i];
		bool is_head = !strcmp(ref->name, "HEAD");

		if (is_head && ref->target && !ref_is_chosen(choice, ref->target))
			ref->id = (struct vcs_oid){ { 0 } };
		if (is_head || ref_is_chosen(choice, ref->name))
			list->refs[kept++] = *ref;
		else
			ref_release(ref);
	}
	list->count = kept;
}

static int mirror(const char *dir, const struct remote *remote, const struct string_list *prefixes,
		  const struct convert_options *choice, struct vcs_error *err)
{
	struct upstream upstream = { 0 };
	struct ref_list refs = { 0 };
	struct vcs_repo *repo = NULL;
	int rc = upstream_open(&upstream, remote, err);

	if (!rc && choice && choice->hash == upstream.hash)
		rc = convert_refuse_same_hash(upstream.connection.shown_url, upstream.hash, err);
	if (!rc)
		rc = upstream_list(&refs, &upstream, prefixes, err);
	if (!rc && choice)
		drop_unchosen(&refs, choice);
	if (!rc)
		rc = repo_create(dir, &(struct repo_layout){ upstream.hash, .bare = true }, err);
	if (!rc)
		rc = repo_open(&repo, dir, err);
	if (!rc)
		rc = download_refs(repo, &upstream, &refs, err);
	rc = upstream_close(&upstream, rc, err);
	if (!rc)
		rc = mirror_write_refs(repo, &refs, err);
	repo_free(repo);
	ref_list_release(&refs);
	return rc;
}

int remote_mirror(const char *dir, const struct remote *remote, const struct string_list *prefixes,
		  struct vcs_error *err)
{
	static const char *const usual[] = { "HEAD", "refs/heads/", "refs/tags/" };
	const struct string_list usual_list = { (char **)usual, .count = ARRAY_SIZE(usual) };

	return mirror(dir, remote, prefixes ? prefixes : &usual_list, NULL, err);
}

int remote_mirror_chosen(const char *dir, const struct remote *remote,
			 const struct convert_options *choice, struct vcs_error *err)
{
	return mirror(dir, remote, &(struct string_list){ 0 }, choice, err);
}
