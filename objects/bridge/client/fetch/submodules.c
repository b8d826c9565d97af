#include "objects/bridge/client/fetch/submodules.h"

#include <stdlib.h>

#include "objects/bridge/client/fetch/mirror.h"
#include "objects/bridge/view/gitmodules.h"
#include "objects/bridge/wire/url.h"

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

static int enqueue_nested(struct string_list *queue, const struct remote *remote, const char *dir,
			  struct vcs_error *err)
{
	struct string_list urls = { 0 };
	struct ref_list refs = { 0 };
	struct oid_list tips = { 0 };
	struct vcs_repo *repo = NULL;
	int rc = repo_open(&repo, dir, err);

	if (!rc)
		rc = refs_list(&refs, repo, err);
	if (!rc)
		rc = ref_list_add_ids(&tips, &refs, err);
	if (!rc)
		rc = gitmodules_list_urls(
			&urls, &(struct gitmodules_search){ repo->odb, .tips = &tips }, err);
	if (!rc)
		rc = enqueue(queue, &urls, remote->url, remote->config, err);
	string_list_release(&urls);
	ref_list_release(&refs);
	free(tips.ids);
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
