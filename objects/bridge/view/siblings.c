/*
 * A server does not know its own URLs, so it tries every path under its root that a submodule's URL
 * ends in. A wrong guess does no harm: a repository answers only for the commits that it holds.
 */

#include "objects/bridge/view/siblings.h"

#include <stdlib.h>

#include "objects/bridge/view/gitmodules.h"
#include "objects/bridge/view/state.h"
#include "objects/bridge/wire/packet.h"
#include "objects/bridge/wire/url.h"
#include "objects/store/bulk/inventory.h"

/* Whoever can push decides what .gitmodules holds. */
#define MAX_PATHS_TRIED 65536

struct sibling_search {
	struct bridge *bridge;
	struct known_ids *known;
	struct string_list dirs; /* the common directories of the siblings found */
	size_t paths_tried;
	struct oid_list left; /* the commits that still have no ids */
	bool met_other_hash;
};

static int keep_unknown(struct oid_list *out, const struct known_ids *known,
			const struct oid_list *ids, struct vcs_error *err)
{
	struct oid_list kept = { 0 };
	struct map_pair pair;
	int rc = 0;

	for (size_t i = 0; !rc && i < ids->count; i++)
		if (!known_ids_find(&pair, known, &ids->ids[i]))
			rc = oid_list_add(&kept, &ids->ids[i], err);
	free(out->ids);
	*out = kept;
	return rc;
}

/* The cause may tell of the server's files, which are not for every client to know. */
static int pass_over(const struct sibling_search *self, const char *path, int rc)
{
	if (rc == VCS_ENOMEM || rc == VCS_ECANCELLED)
		return rc;
	if (rc)
		bridge_warn(
			self->bridge,
			"passing over the submodule '%s', which the server cannot read; fetch from it to see why",
			peer_text(span_of_string(path)).text);
	return 0;
}

static int try_path(struct sibling_search *self, const char *path, struct vcs_error *err)
{
	const struct served_root *root = &self->bridge->root;
	const struct map_set *maps;
	struct vcs_repo *repo;
	bool enabled = true;
	int rc = served_open_under(&repo, root->dir, path, root->marker, err);

	if (rc == VCS_ENOTFOUND)
		return 0;
	if (!rc && root->switch_key)
		rc = config_get_bool(&enabled, repo->config, root->switch_key, err);
	if (!rc && enabled && strcmp(repo->common_dir, self->bridge->repo->common_dir) != 0 &&
	    !string_list_contains(&self->dirs, repo->common_dir)) {
		rc = repo_maps(&maps, repo, err);
		if (!rc)
			rc = map_set_check(maps, err);
		if (!rc)
			rc = string_list_add(&self->dirs, repo->common_dir, err);
		self->met_other_hash |= !rc && repo->hash != self->bridge->repo->hash;
	}
	repo_free(repo);
	return pass_over(self, path, rc);
}

static int try_url(struct sibling_search *self, const char *text, const char *base,
		   struct vcs_error *err)
{
	char *whole = url_resolve(text, base);
	char *url = whole ? url_rewrite(whole, self->bridge->repo->config) : NULL;
	char *path = url && strstr(url, "://") ? url_decode(span_of_string(url)) : NULL;
	const char *rest = path ? path : url;
	int rc = url ? 0 : error_no_memory(err);

	if (!rc && strlen(rest) >= PATH_MAX)
		rest = "";
	while (!rc && *(rest += strspn(rest, "/:")) && self->paths_tried++ < MAX_PATHS_TRIED) {
		rc = try_path(self, rest, err);
		rest += strcspn(rest, "/:");
	}
	free(whole);
	free(url);
	free(path);
	return rc;
}

/* Finds the submodules of @user's history, as @search describes it. */
static int add_submodules(struct sibling_search *self, const struct vcs_repo *user,
			  const struct gitmodules_search *search, struct vcs_error *err)
{
	const char *dir = user->common_dir;
	const size_t size = strlen(dir) - (string_ends_with(dir, "/.git") ? strlen("/.git") : 0);
	struct string_list urls = { 0 };
	struct path base;
	int rc = path_format(&base, err, "%.*s", (int)size, dir);

	if (!rc)
		rc = gitmodules_list_urls(&urls, search, err);
	for (size_t i = 0; !rc && i < urls.count; i++)
		rc = try_url(self, urls.items[i], base.text, err);
	string_list_release(&urls);
	return rc;
}

/* Commits that have their ids already need nothing from their own submodules. */
static int add_nested(struct sibling_search *self, struct vcs_repo *repo, struct vcs_error *err)
{
	const struct bridge *bridge = self->bridge;
	struct oid_list tips = { 0 };
	struct ref_list refs = { 0 };
	const struct map_set *maps;
	int rc = repo_maps(&maps, repo, err);

	if (!rc)
		rc = refs_list(&refs, repo, err);
	if (!rc)
		rc = ref_list_add_ids(&tips, &refs, err);
	for (size_t i = 0; !rc && repo->hash == self->known->from && i < self->left.count; i++)
		rc = oid_list_add(&tips, &self->left.ids[i], err);
	if (!rc) {
		const struct vcs_hash *other =
			repo->hash == bridge->other ? bridge->repo->hash : bridge->other;
		const struct gitmodules_search search = { repo->odb, &tips,
							  .done = map_set_find(maps, other) };

		rc = add_submodules(self, repo, &search, err);
	}
	ref_list_release(&refs);
	free(tips.ids);
	return rc;
}

static int take_pairs(struct sibling_search *self, struct bridge *sibling, struct vcs_error *err)
{
	const bool from_own = self->known->from == sibling->repo->hash;
	int rc = 0;

	for (size_t i = 0; !rc && i < self->left.count; i++) {
		struct map_pair pair = { self->left.ids[i], .flags = MAP_ABSENT };
		struct vcs_oid other = pair.own, own;

		/* What the sibling only has on trust itself is not stored there. */
		if ((from_own && !bridge_other_id(&other, sibling, &pair.own)) ||
		    !bridge_own_id(&own, sibling, &other))
			continue;
		pair.other = from_own ? other : own;
		rc = known_ids_add(self->known, &pair, err);
	}
	return rc ? rc : keep_unknown(&self->left, self->known, &self->left, err);
}

/* With its own settings, so that the ids are those that its clients get. */
static int ask(struct sibling_search *self, struct vcs_repo *repo, struct vcs_error *err)
{
	struct bridge sibling = { 0 };
	int rc;

	if (repo->hash != self->bridge->repo->hash)
		return 0;
	rc = bridge_open(&sibling, repo, self->bridge->other, NULL, err);
	/* Its submodules are among the list, so it starts no search within this one. */
	sibling.root.dir = NULL;
	if (!rc)
		rc = string_list_add(&sibling.options.submodules, self->bridge->repo->common_dir,
				     err);
	for (size_t i = 0; !rc && i < self->dirs.count; i++)
		if (strcmp(self->dirs.items[i], repo->common_dir) != 0)
			rc = string_list_add(&sibling.options.submodules, self->dirs.items[i], err);
	if (!rc)
		rc = take_pairs(self, &sibling, err);
	if (!rc && self->left.count)
		rc = self->known->from == repo->hash ?
			     bridge_try_derive(&sibling, &self->left, err) :
			     bridge_derive_refs(&sibling, err);
	if (!rc)
		rc = take_pairs(self, &sibling, err);
	bridge_release(&sibling);
	return rc;
}

typedef int sibling_visitor(struct sibling_search *self, struct vcs_repo *repo,
			    struct vcs_error *err);

static int visit_sibling(struct sibling_search *self, size_t index, sibling_visitor *visit,
			 struct vcs_error *err)
{
	const char *dir = self->dirs.items[index];
	struct vcs_repo *repo = NULL;
	int rc = served_open(&repo, dir, false, err);

	if (!rc)
		rc = visit(self, repo, err);
	repo_free(repo);
	return pass_over(self, strrchr(dir, '/') + 1, rc);
}

/* A root may be converted a repository at a time. The rest is translated as by --submodule. */
static int translate_unconverted(struct sibling_search *self, struct job *job,
				 struct vcs_error *err)
{
	const struct convert_options *usual = job->input.options;
	struct convert_options options = *usual;
	int rc;

	options.submodules = self->dirs;
	job->input.options = &options;
	rc = submodule_find_ids(job, self->known, &self->left, err);
	job->input.options = usual;
	if (status_is_damage(rc)) {
		bridge_warn(self->bridge, "passing over a damaged submodule");
		rc = 0;
	}
	return rc ? rc : keep_unknown(&self->left, self->known, &self->left, err);
}

int bridge_find_gitlinks(struct known_ids *known, struct bridge *bridge,
			 const struct gitlink_query *query, struct vcs_error *err)
{
	const bool is_own = odb_hash(query->odb) == bridge->repo->hash;
	const struct gitmodules_search search = {
		query->odb,
		query->tips,
		.bridge = is_own ? NULL : bridge,
		.done = is_own ? bridge_table(bridge, bridge->view) : NULL,
	};
	struct sibling_search self = { bridge, .known = known };
	int rc = keep_unknown(&self.left, known, query->unknown, err);

	if (!rc && self.left.count && bridge->root.dir)
		rc = add_submodules(&self, bridge->repo, &search, err);
	for (size_t i = 0; !rc && i < self.dirs.count; i++)
		rc = visit_sibling(&self, i, add_nested, err);
	for (size_t i = 0; !rc && self.left.count && i < self.dirs.count; i++)
		rc = visit_sibling(&self, i, ask, err);
	if (!rc && self.left.count && self.met_other_hash)
		rc = translate_unconverted(&self, query->job, err);
	if (!rc && self.left.count)
		rc = submodule_find_ids(query->job, known, &self.left, err);
	string_list_release(&self.dirs);
	free(self.left.ids);
	return rc;
}
