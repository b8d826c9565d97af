#include "objects/bridge/client/fetch/submodules.h"

#include <stdlib.h>

#include "objects/bridge/client/fetch/mirror.h"
#include "objects/bridge/client/url.h"
#include "objects/repo/gitmodules.h"
#include "objects/revision/history.h"
#include "objects/revision/revision.h"

/* A server could make up submodules of submodules for ever. */
#define MAX_SUBMODULES 4096

/* Adds those of the @urls that are new to the @queue, as they read from @base. */
static int enqueue(struct string_list *queue, const struct string_list *urls, const char *base,
		   const struct config *config, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < urls->count; i++) {
		char *whole = url_resolve(urls->items[i], base);
		bool is_relative = whole && strcmp(whole, urls->items[i]) != 0;
		/* @base is rewritten already. */
		char *url = !whole	? NULL :
			    is_relative ? strdup(whole) :
					  url_rewrite(whole, config);

		if (!url)
			rc = error_no_memory(err);
		else if (queue->count == MAX_SUBMODULES)
			rc = error_set(err, VCS_ELIMIT,
				       "there are over %d submodules; give their ids with vcs.map",
				       MAX_SUBMODULES);
		else if (!string_list_contains(queue, url))
			rc = string_list_add(queue, url, err);
		free(url);
		free(whole);
	}
	return rc;
}

struct nested_search {
	struct revision_parser parser;
	struct oid_set blobs;
	struct buffer body;
	struct string_list urls;
};

static int search_commit(struct nested_search *search, const struct vcs_oid *commit,
			 struct vcs_error *err)
{
	struct odb_reader *reader = &search->parser.reader;
	struct object_info info;
	struct vcs_oid blob;
	struct path name;
	bool is_new = false;
	int rc = path_format(&name, err, "%s:.gitmodules",
			     oid_hex(commit, search->parser.repo->hash).text);

	if (!rc)
		rc = revision_parse(&blob, &search->parser, name.text, err);
	if (!rc)
		rc = oid_set_add(NULL, &is_new, &search->blobs, &blob, err);
	if (!rc && is_new)
		rc = odb_read_info(&info, reader, &blob, err);
	if (rc || !is_new || info.size > GITMODULES_MAX_SIZE)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	rc = odb_read(&search->body, &info.type, reader, &blob, err);
	return rc ? rc : gitmodules_add_urls(&search->urls, buffer_span(&search->body), err);
}

/* Every commit counts, since a submodule that was removed is named only by the older ones. */
static int search_history(struct nested_search *search, struct vcs_error *err)
{
	struct history *history = NULL;
	struct ref_list refs = { 0 };
	struct vcs_oid id;
	int rc = refs_list(&refs, search->parser.repo, err);

	if (!rc)
		rc = history_open(&history, search->parser.repo, err);
	for (size_t i = 0; !rc && i < refs.count; i++)
		if (!revision_peel(&refs.refs[i].id, &search->parser, VCS_OBJECT_COMMIT, NULL))
			rc = history_add(history, &refs.refs[i].id, false, err);
	while (!rc && !(rc = history_next(&id, history, err)) && !oid_is_zero(&id))
		rc = search_commit(search, &id, err);
	history_free(history);
	ref_list_release(&refs);
	return rc;
}

static int enqueue_nested(struct string_list *queue, const struct remote *remote, const char *dir,
			  struct vcs_error *err)
{
	struct nested_search search = { 0 };
	struct vcs_repo *repo = NULL;
	int rc = repo_open(&repo, dir, err);

	search.parser.repo = repo;
	if (!rc)
		rc = search_history(&search, err);
	if (!rc)
		rc = enqueue(queue, &search.urls, remote->url, remote->config, err);
	revision_parser_release(&search.parser);
	oid_set_release(&search.blobs);
	buffer_release(&search.body);
	string_list_release(&search.urls);
	repo_free(repo);
	return rc;
}

static int fetch_one(struct bridge *bridge, struct string_list *queue, const struct remote *remote,
		     const char *dir, struct vcs_error *err)
{
	struct vcs_error failure = { 0 };
	int rc = remote_mirror(dir, remote, NULL, &failure);

	if (rc == VCS_ENOMEM || rc == VCS_ECANCELLED)
		return error_set(err, rc, "%s", failure.message);
	/* Old commits often name a URL that is gone, and a later one has the same history. */
	if (rc) {
		bridge_warn(bridge, "passing over a submodule: %s", failure.message);
		return 0;
	}
	rc = string_list_add(&bridge->options.submodules, dir, err);
	return rc ? rc : enqueue_nested(queue, remote, dir, err);
}

int submodules_fetch(struct bridge *bridge, const struct remote *remote,
		     const struct string_list *urls, const char *dir, struct vcs_error *err)
{
	struct string_list queue = { 0 };
	struct remote inner = *remote;
	int rc = enqueue(&queue, urls, remote->url, remote->config, err);

	inner.program = NULL;
	inner.from_repository = true;
	for (size_t i = 0; !rc && i < queue.count; i++) {
		struct path mirror;

		inner.name = inner.url = queue.items[i];
		rc = path_format(&mirror, err, "%s/%zu", dir, i);
		if (!rc)
			rc = fetch_one(bridge, &queue, &inner, mirror.text, err);
	}
	string_list_release(&queue);
	return rc;
}
