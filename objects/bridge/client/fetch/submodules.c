#include "objects/bridge/client/fetch/submodules.h"

#include <stdlib.h>

#include "objects/bridge/client/fetch/mirror.h"
#include "objects/bridge/client/url.h"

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

static int fetch_one(struct bridge *bridge, const struct remote *outer, const char *url,
		     const char *dir, struct vcs_error *err)
{
	struct remote remote = *outer;
	struct vcs_error failure = { 0 };
	int rc;

	remote.name = remote.url = url;
	remote.program = NULL;
	remote.from_repository = true;
	rc = remote_mirror(dir, &remote, NULL, &failure);
	if (!rc)
		return string_list_add(&bridge->options.submodules, dir, err);
	if (rc == VCS_ENOMEM || rc == VCS_ECANCELLED)
		return error_set(err, rc, "%s", failure.message);
	/* Old commits often name a URL that is gone, and a later one has the same history. */
	bridge_warn(bridge, "passing over a submodule: %s", failure.message);
	return 0;
}

int submodules_fetch(struct bridge *bridge, const struct remote *remote,
		     const struct string_list *urls, const char *dir, struct vcs_error *err)
{
	struct string_list queue = { 0 };
	int rc = enqueue(&queue, urls, remote->url, remote->config, err);

	for (size_t i = 0; !rc && i < queue.count; i++) {
		struct path mirror;

		rc = path_format(&mirror, err, "%s/%zu", dir, i);
		if (!rc)
			rc = fetch_one(bridge, remote, queue.items[i], mirror.text, err);
	}
	string_list_release(&queue);
	return rc;
}
